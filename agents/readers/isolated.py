"""Reading in worker processes, so that no file can stall, exhaust or crash the caller."""

import asyncio
import contextlib
import os
import signal
import sys
import time
from collections.abc import Awaitable, Callable, Sequence

import msgspec
import psutil

from factdesk.agents.readers import worker
from factdesk.agents.readers.limits import (
    MAX_MEMORY_BYTES,
    MAX_SECONDS,
    MAX_SECONDS_WITH_OCR,
    MEGABYTE,
    check_size,
)
from factdesk.agents.readers.page_request import PageRequest
from factdesk.agents.readers.registry import SLOW_SUFFIXES
from factdesk.contracts.documents import Document
from factdesk.contracts.errors import TryLater, Unreadable
from factdesk.contracts.failures import failure

# -P: a user's own `html.py` or `csv.py` in the working folder must not be imported.
_COMMAND = (sys.executable, "-P", "-m", worker.__name__)
_WATCH_SECONDS = 0.1
_IDLE_MEMORY_BYTES = 400 * MEGABYTE  # a worker that has grown past this is not kept
_IDLE_SECONDS = 10.0  # nor are any, once no file has come for so long
_SMALL_TEXT_BYTES = 256 * 1024
_PICTURE_SECONDS = 30.0
_MOST_PICTURES_WAITING = 32
_DECODER = msgspec.msgpack.Decoder(worker.Reply)


class _WorkerDied(Exception):
    pass


class IsolatedReader:
    """Use it from one event loop. Workers start when needed and are kept for the next file.

    One of the `workers` is held back for small text files, so they never wait for slow ones.
    """

    def __init__(
        self,
        *,
        workers: int = 4,
        seconds: float | None = None,
        memory_bytes: int = MAX_MEMORY_BYTES,
        command: Sequence[str] = _COMMAND,
    ) -> None:
        self._seconds, self._memory_bytes, self._command = seconds, memory_bytes, command
        self._any_slots = asyncio.Semaphore(workers)
        self._slow_slots = asyncio.Semaphore(max(workers - 1, 1))
        self._picture_slot, self._pictures_waiting = asyncio.Semaphore(1), 0
        self._running: set[asyncio.subprocess.Process] = set()
        self._idle: list[asyncio.subprocess.Process] = []
        self._retiring: asyncio.TimerHandle | None = None
        self._ending: set[asyncio.Task[object]] = set()
        self._closed = False

    async def read(self, name: str, data: bytes) -> Document:
        """As `read_document`. The time limit starts when a worker takes the file."""
        check_size(len(data))
        quick = len(data) <= _SMALL_TEXT_BYTES and name.lower().endswith((".md", ".txt", ".csv"))
        async with contextlib.nullcontext() if quick else self._slow_slots, self._any_slots:
            reply = await self._reply(name, data)
        assert reply.outcome is not None
        return reply.outcome

    async def picture(self, content: Callable[[], Awaitable[bytes]], page: PageRequest) -> bytes:
        """A page of a PDF, or a figure. One at a time, and the file is fetched at its turn."""
        if self._pictures_waiting >= _MOST_PICTURES_WAITING:
            raise TryLater("many pages are being drawn; try again in a moment")
        self._pictures_waiting += 1
        try:
            async with self._picture_slot:
                data = await content()
                async with self._any_slots:
                    return (await self._reply("", data, msgspec.msgpack.encode(page))).picture
        finally:
            self._pictures_waiting -= 1

    async def _reply(self, name: str, data: bytes, page: bytes = b"") -> worker.Reply:
        try:
            reply = await self._attempt(name, data, page)
        except _WorkerDied:
            # Once more, since the worker may have died of something else while it was idle.
            try:
                reply = await self._attempt(name, data, page)
            except _WorkerDied as error:
                raise Unreadable(failure("file.crashed"), code="reader_crashed") from error
        if reply.refusal:
            raise Unreadable(reply.refusal.message, code=reply.refusal.code)
        return reply

    async def aclose(self) -> None:
        """Ends every worker. Reads that are under way or waiting raise `TryLater`."""
        self._closed = True
        self._idle.clear()
        for process in list(self._running):
            self._end(process)
        await asyncio.gather(*self._ending)

    async def _attempt(self, name: str, data: bytes, page: bytes) -> worker.Reply:
        process = await self._take()
        try:
            reply = await self._ask(process, name, data, page)
        except BaseException:  # cancellation too: the worker is still busy with this file
            self._end(process)
            raise
        if process in self._running:
            self._idle.append(process)
            if self._retiring:
                self._retiring.cancel()
            self._retiring = asyncio.get_running_loop().call_later(
                _IDLE_SECONDS, self._end_the_idle
            )
        return reply

    def _end_the_idle(self) -> None:
        while self._idle:
            self._end(self._idle.pop())

    async def _take(self) -> asyncio.subprocess.Process:
        self._check_open()
        while self._idle:
            process = self._idle.pop()
            if process.returncode is None:
                return process
            self._end(process)
        process = await asyncio.create_subprocess_exec(
            *self._command,
            str(os.getpid()),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            start_new_session=True,
        )
        self._running.add(process)
        return process

    async def _ask(
        self, process: asyncio.subprocess.Process, name: str, data: bytes, page: bytes
    ) -> worker.Reply:
        self._check_open()
        exchange = asyncio.ensure_future(_exchange(process, name, data, page))
        may_be_scan = name.lower().endswith(SLOW_SUFFIXES)
        seconds = self._seconds or (MAX_SECONDS_WITH_OCR if may_be_scan else MAX_SECONDS)
        seconds = min(seconds, _PICTURE_SECONDS) if page else seconds
        started = time.monotonic()
        memory = 0
        try:
            while not (await asyncio.wait([exchange], timeout=_WATCH_SECONDS))[0]:
                memory = _memory_of(process.pid)
                self._check_limits(memory, time.monotonic() - started, seconds)
            reply = exchange.result()
        except (asyncio.IncompleteReadError, ConnectionError) as error:
            self._check_open()
            raise _WorkerDied from error
        finally:
            if not exchange.cancel():
                exchange.exception()  # seen, even if this call was cancelled at the same moment
        if memory > _IDLE_MEMORY_BYTES:
            self._end(process)
        return reply

    def _check_limits(self, memory: int, spent: float, seconds: float) -> None:
        if memory > self._memory_bytes:
            raise Unreadable(
                failure("file.memory_limit", limit=self._memory_bytes // MEGABYTE),
                code="memory_limit",
            )
        if spent > seconds:
            raise Unreadable(
                failure("file.time_limit", seconds=seconds),
                code="time_limit",
            )

    def _check_open(self) -> None:
        if self._closed:
            raise TryLater("the reader is shutting down")

    def _end(self, process: asyncio.subprocess.Process) -> None:
        if process not in self._running:
            return
        self._running.remove(process)
        with contextlib.suppress(ProcessLookupError, PermissionError):  # it has ended already
            if sys.platform == "win32":
                process.kill()
            else:
                os.killpg(process.pid, signal.SIGKILL)
        ending: asyncio.Task[object] = asyncio.ensure_future(_reap(process))
        self._ending.add(ending)
        ending.add_done_callback(self._ending.discard)


async def _exchange(
    process: asyncio.subprocess.Process, name: str, data: bytes, page: bytes
) -> worker.Reply:
    assert process.stdin and process.stdout
    encoded = name.encode(errors="replace")
    # No drain: if the worker dies half way, it is the reply's end of file that says so.
    process.stdin.write(
        worker.REQUEST_HEAD.pack(len(encoded), len(page), len(data)) + encoded + page + data
    )
    (length,) = worker.REPLY_HEAD.unpack(await process.stdout.readexactly(worker.REPLY_HEAD.size))
    return _DECODER.decode(await process.stdout.readexactly(length))


async def _reap(process: asyncio.subprocess.Process) -> None:
    assert process.stdin
    process.stdin.close()
    await process.wait()


def _memory_of(pid: int) -> int:
    try:
        process = psutil.Process(pid)
        return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)])
    except psutil.NoSuchProcess:  # one ended while it was measured; the next look will do
        return 0
