"""A loopback port that leads to another, and can be cut as a network is: without a word.

A killed server's connections are reset, which a client notices at once. Here the kernel drops the
packets instead, so nothing is acknowledged and nothing is refused. It needs Linux, but not root.
"""

import asyncio
import ctypes
import socket
import struct
import sys
import threading
from contextlib import suppress

import pytest

from tests.fleet.processes import free_port

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="a cut needs socket filters")

SO_ATTACH_FILTER, SO_DETACH_FILTER = 26, 27
# Classic BPF, over the TCP header.
_DROP, _PASS = (0x06, 0, 0, 0), (0x06, 0, 0, 0xFFFF)
_LOAD_FLAGS, _SKIP_IF_SYN_OR_RESET = (0x30, 0, 0, 13), (0x45, 1, 0, 0x06)
# Otherwise a later connection that happens to get a dead one's port would never open.
_ONLY_A_NEW_START = (_LOAD_FLAGS, _SKIP_IF_SYN_OR_RESET, _DROP, _PASS)


def _filter(end, *steps):
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    end.setsockopt(socket.SOL_SOCKET, SO_ATTACH_FILTER, program)


class Wire:
    def __init__(self, far_port):
        self.port, self._far_port = free_port(), far_port
        self._listener = socket.create_server(("127.0.0.1", self.port), backlog=512)
        self._listener.setblocking(False)
        self._carrying, self._severed, self._is_cut = {}, [], False
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        self._do(self._open())
        return self

    def __exit__(self, *_):
        self._do(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def through(self, url):
        return url.replace(f"127.0.0.1:{self._far_port}", f"127.0.0.1:{self.port}")

    def cut(self):
        self._do(self._cut())

    def mend(self):
        """New connections get through. The old ones stay dead, as after a failover."""
        self._is_cut = False
        self._listener.setsockopt(socket.SOL_SOCKET, SO_DETACH_FILTER, 0)

    def _do(self, work):
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _open(self):
        self._accepting = asyncio.create_task(self._accept())

    async def _accept(self):
        while True:
            near, _ = await self._loop.sock_accept(self._listener)
            if self._is_cut:  # it came just before
                self._sever(near)
            else:
                far = socket.socket()
                far.setblocking(False)
                task = asyncio.create_task(self._carry(near, far))
                self._carrying[task] = (near, far)

    async def _carry(self, near, far):
        with suppress(OSError, ExceptionGroup):
            await self._loop.sock_connect(far, ("127.0.0.1", self._far_port))
            async with asyncio.TaskGroup() as both:
                both.create_task(self._pump(near, far))
                both.create_task(self._pump(far, near))
        for end in self._carrying.pop(asyncio.current_task(), ()):
            end.close()

    async def _pump(self, source, target):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := await self._loop.sock_recv(source, 65536):
            await self._loop.sock_sendall(target, data)
        target.shutdown(socket.SHUT_WR)

    async def _cut(self):
        self._is_cut = True
        _filter(self._listener, _DROP)
        carrying, self._carrying = self._carrying, {}
        for task, ends in carrying.items():
            task.cancel()
            for end in ends:
                self._sever(end)
        await asyncio.gather(*carrying, return_exceptions=True)

    def _sever(self, end):
        _filter(end, *_ONLY_A_NEW_START)
        self._severed.append(end)  # closing it would tell the other end

    async def _close(self):
        self._accepting.cancel()
        await asyncio.gather(self._accepting, self._cut(), return_exceptions=True)
        for end in (self._listener, *self._severed):
            end.close()
