"""Runs the app on a socket."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from factdesk.agents.runtime.stack import Stack
from factdesk.gateway.api.app import build_app
from factdesk.gateway.services.desk import Desk

GRACE_SECONDS = 5


class _Http(uvicorn.Server):
    stopping: "asyncio.Task[object]"

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Uvicorn would raise the signal again once it has stopped, before the stack has."""
        yield

    async def main_loop(self) -> None:
        """Its own wakes ten times a second, to see whether it should stop and to set the date."""
        while not await self.on_tick(0):
            await asyncio.wait([self.stopping], timeout=1)
            self.should_exit |= self.stopping.done()


async def answer(
    desk: Desk, stack: Stack, listener: socket.socket, stopping: asyncio.Event
) -> None:
    """Until `stopping` is set."""
    http = _Http(
        uvicorn.Config(
            build_app(desk, stack, stopping),
            log_config=None,
            access_log=False,  # stream tokens travel in URLs
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
    )
    http.stopping = asyncio.create_task(stopping.wait())
    await http.serve([listener])
