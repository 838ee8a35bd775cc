"""The serving process: the HTTP API and the stack behind it, started and stopped together."""

import asyncio
import os
import signal
import socket
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

import uvicorn

from factdesk.agents.runtime.logs import log_as_json
from factdesk.agents.runtime.stack import Stack
from factdesk.agents.settings import Settings
from factdesk.contracts.errors import BadInput, TryLater
from factdesk.gateway.api.app import build_app
from factdesk.gateway.ownership import Address, Ownership, database_mark
from factdesk.gateway.services.desk import Desk, open_desk
from factdesk.store import users
from factdesk.store.fleet import gateways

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
    if settings.log_format == "json":
        log_as_json("gateway")
    stopping = asyncio.Event()
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopping.set))
    async with open_desk(settings) as desk, _local_token(desk, ownership) as token:
        desk.runs.runtime = stack = Stack(settings, desk.db)
        starting = asyncio.create_task(_start(stack, on_ready))
        watching = asyncio.create_task(_leave_when_deserted(ownership, stopping, for_guests))
        try:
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
            await desk.db.checkpoint()


@asynccontextmanager
async def _local_token(desk: Desk, ownership: Ownership) -> AsyncIterator[str]:
    """Gateways that share a database each void only their own data folder's."""
    if not desk.settings.database_url:
        yield await desk.accounts.local_token()
        return
    user = await desk.accounts.local_user()
    async with desk.db.write() as connection:
        if ownership.left_behind:
            await gateways.void_token(connection, ownership.left_behind.token)
        token = await users.issue_token(connection, user, "local")
    try:
        yield token
    finally:
        with suppress(TryLater):  # its only copy goes with `server.json`
            async with desk.db.write() as connection:
                await gateways.void_token(connection, token)


async def _start(stack: Stack, on_ready: Callable[[], None]) -> None:
    await stack.start()
    await stack.wait_until_ready()
    on_ready()


async def _leave_when_deserted(
    ownership: Ownership, stopping: asyncio.Event, for_guests: bool
) -> None:
    while for_guests and not stopping.is_set():
        if ownership.close_if_deserted():
            return
        await asyncio.sleep(WATCH_SECONDS)
    await stopping.wait()
