"""The start of a serving process. NATS and Ray come first, and the rest loads while they start."""

import asyncio
import os
import signal
import socket
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from factdesk.agents.runtime.logs import log_as_json
from factdesk.agents.runtime.services import Services
from factdesk.agents.settings import Settings
from factdesk.contracts.errors import BadInput
from factdesk.gateway.ownership import Ownership

if TYPE_CHECKING:
    from factdesk.gateway.services.desk import Desk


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
    services: Services,
    listener: socket.socket,
    ownership: Ownership,
    on_open: "Callable[[Desk], Awaitable[None]]",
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
    try:
        if not services.cluster.address:  # an outside Ray may be away, and HTTP must not wait
            await services.start()
        from factdesk.gateway.serving import Serving

        left = _when_input_ends() if for_guests else None
        serving = Serving(settings, listener, url_of(listener), ownership, on_open, on_ready, left)
        await serving.run(services, stopping)
    finally:
        await services.stop()


def _when_input_ends() -> asyncio.Event:
    """The command that started this server holds the other end."""
    ended, loop = asyncio.Event(), asyncio.get_running_loop()

    def wait() -> None:
        while os.read(0, 1024):
            pass
        with suppress(RuntimeError):  # the server has ended first
            loop.call_soon_threadsafe(ended.set)

    threading.Thread(target=wait, daemon=True).start()
    return ended
