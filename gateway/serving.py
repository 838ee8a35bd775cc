"""The desk, the stack and the HTTP API of a serving process, started and stopped together."""

import asyncio
import os
import select
import socket
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from msgspec.structs import replace

from factdesk.agents.runtime.services import Services
from factdesk.agents.runtime.stack import Stack
from factdesk.agents.settings import Settings
from factdesk.contracts.errors import TryLater
from factdesk.gateway.ownership import Address, Ownership, database_mark
from factdesk.gateway.services.desk import Desk, open_desk
from factdesk.store import users
from factdesk.store.fleet import gateways

GUESTS_SECONDS = 1  # between looks for a guest that has gone, or for a first HTTP client
HTTP_AFTER_SECONDS = 60  # the API's own chores, such as pruning, then begin


@dataclass(frozen=True)
class Serving:
    settings: Settings
    listener: socket.socket
    url: str
    ownership: Ownership
    on_open: Callable[[Desk], Awaitable[None]]
    on_ready: Callable[[], None]
    # Only in a server that a command started for itself. Set when that command ends.
    starter_left: asyncio.Event | None

    async def run(self, services: Services, stopping: asyncio.Event) -> None:
        async with open_desk(self.settings) as desk, self._local_token(desk) as token:
            await self.on_open(desk)
            desk.runs.runtime = stack = Stack(self.settings, desk.db)
            mark, nats = database_mark(self.settings), services.embedded_nats_url
            address = Address(self.url, token, os.getpid(), mark, nats, ready=False)
            self.ownership.announce(address)
            answering = asyncio.create_task(self._answer(desk, stack, stopping))
            others = [
                asyncio.create_task(self._start(stack, services, address, stopping)),
                asyncio.create_task(self._until_deserted(stopping)),
            ]
            try:
                tasks = [answering, *others]
                for ended in (await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED))[0]:
                    ended.result()
            finally:
                stopping.set()
                for task in others:
                    task.cancel()
                await asyncio.wait(tasks)
                await stack.stop()
                await services.stop()
                await desk.db.checkpoint()

    async def _start(
        self, stack: Stack, services: Services, address: Address, stopping: asyncio.Event
    ) -> None:
        await stack.start(services)
        await stack.wait_until_ready()
        self.ownership.announce(replace(address, nats=services.embedded_nats_url, ready=True))
        self.on_ready()
        await stopping.wait()

    async def _answer(self, desk: Desk, stack: Stack, stopping: asyncio.Event) -> None:
        """Commands do without HTTP, which would cost their server a second and 100 MB."""
        deadline = time.monotonic() + (HTTP_AFTER_SECONDS if self.starter_left else 0)
        while time.monotonic() < deadline and not select.select([self.listener], [], [], 0)[0]:
            if await _is_set_within(stopping, GUESTS_SECONDS):
                return
        from factdesk.gateway.api.http import answer

        await answer(desk, stack, self.listener, stopping)

    async def _until_deserted(self, stopping: asyncio.Event) -> None:
        if not self.starter_left:
            await stopping.wait()
            return
        while not self.ownership.close_if_deserted():
            await _is_set_within(self.starter_left, GUESTS_SECONDS)
            self.starter_left.clear()

    @asynccontextmanager
    async def _local_token(self, desk: Desk) -> AsyncIterator[str]:
        """Gateways that share a database each void only their own data folder's."""
        if not desk.settings.database_url:
            yield await desk.accounts.local_token()
            return
        user = await desk.accounts.local_user()
        async with desk.db.write() as connection:
            if self.ownership.left_behind:
                await gateways.void_token(connection, self.ownership.left_behind.token)
            token = await users.issue_token(connection, user, "local")
        try:
            yield token
        finally:
            with suppress(TryLater):  # its only copy goes with `server.json`
                async with desk.db.write() as connection:
                    await gateways.void_token(connection, token)


async def _is_set_within(event: asyncio.Event, seconds: float) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()
