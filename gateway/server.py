"""The serving process: the HTTP API and the stack behind it, started and stopped together."""

import asyncio
import os
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn

from factdesk.agents.runtime.stack import Stack
from factdesk.agents.settings import Settings
from factdesk.contracts.errors import BadInput
from factdesk.gateway.api.app import build_app
from factdesk.gateway.ownership import Address, Ownership, database_mark
from factdesk.gateway.services.desk import open_desk

WATCH_SECONDS = 0.1
GRACE_SECONDS = 5


class _Http(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Uvicorn would raise the signal again once it has stopped, before the stack has."""
        yield


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error
        raise BadInput(f"cannot listen on {host} port {port}: {cause}") from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


async def serve(
    settings: Settings,
    listener: socket.socket,
    ownership: Ownership,
    on_ready: Callable[[], None],
    *,
    for_guests: bool = False,
) -> None:
    """Until a signal; or `for_guests`, until the last command that uses it has ended."""
    stopping = asyncio.Event()
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopping.set))
    async with open_desk(settings) as desk:
        desk.runs.runtime = stack = Stack(settings, desk.db)
        starting = asyncio.create_task(_start(stack, on_ready))
        watching = asyncio.create_task(_leave_when_deserted(ownership, stopping, for_guests))
        try:
            token = await desk.accounts.local_token()
            http = _Http(
                uvicorn.Config(
                    build_app(desk, stack, stopping),
                    log_config=None,
                    access_log=False,  # stream tokens travel in URLs
                    timeout_graceful_shutdown=GRACE_SECONDS,
                )
            )
            answering = asyncio.create_task(http.serve([listener]))
            ownership.announce(
                Address(url_of(listener), token, os.getpid(), database_mark(settings))
            )
            try:
                await asyncio.wait([starting, watching], return_when=asyncio.FIRST_COMPLETED)
                if starting.done():
                    starting.result()
                    await watching
            finally:
                stopping.set()
                http.should_exit = True
                await answering
        finally:
            starting.cancel()
            watching.cancel()
            await asyncio.wait([starting, watching])
            await stack.stop()


async def _start(stack: Stack, on_ready: Callable[[], None]) -> None:
    await stack.start()
    while not await stack.is_ready():  # noqa: ASYNC110
        await asyncio.sleep(WATCH_SECONDS)
    on_ready()


async def _leave_when_deserted(
    ownership: Ownership, stopping: asyncio.Event, for_guests: bool
) -> None:
    while for_guests and not stopping.is_set():
        if ownership.close_if_deserted():
            return
        await asyncio.sleep(WATCH_SECONDS)
    await stopping.wait()
