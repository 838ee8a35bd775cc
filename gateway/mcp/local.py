"""The roles and the models, for a door that runs beside the server and not in it."""

import asyncio
import time

from factdesk.agents.models.client import Engine
from factdesk.agents.models.engine import LocalEngine
from factdesk.contracts.people import User
from factdesk.gateway.server_session import ServerSession
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.listing import Listing
from factdesk.store.listing import Filters

IDLE_SECONDS = 600  # an editor keeps this door open all day, and the server holds gigabytes
WATCH_SECONDS = 1


class LocalHost:
    is_local = True

    def __init__(self, desk: Desk, user: User) -> None:
        self._desk, self._user = desk, user
        self._visit: asyncio.Task[None] | None = None
        self._needed_at = 0.0
        self._engine = LocalEngine(desk.settings)

    def need_roles(self) -> None:
        """Joins or starts the server without waiting. A failure is raised at the next need."""
        self._needed_at = time.monotonic()
        if self._visit and self._visit.done():
            ended, self._visit = self._visit, None
            ended.result()
        self._visit = self._visit or asyncio.create_task(self._stay())

    def engine(self) -> Engine:
        """In this process, as for `factdesk check`: a check needs no Ray."""
        return self._engine

    async def aclose(self) -> None:
        if self._visit:
            self._visit.cancel()
            await asyncio.wait([self._visit])

    async def _stay(self) -> None:
        guest = ServerSession(self._desk.settings)
        with guest.visiting():
            await guest.wait_until_ready()
            while await self._is_needed():
                guest.ensure_served()
                await asyncio.sleep(WATCH_SECONDS)

    async def _is_needed(self) -> bool:
        if time.monotonic() - self._needed_at < IDLE_SECONDS:
            return True
        running = Filters(statuses=("running",), mine=True)
        return bool((await Listing(self._desk.db).page(self._user, 1, None, running))[0])
