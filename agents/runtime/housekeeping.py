"""What keeps runs moving whatever has died, and the indexing that fills the time between them."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from factdesk.agents.runtime.transitions import Transitions
from factdesk.agents.settings import Settings
from factdesk.agents.tools.indexing import embed_next
from factdesk.agents.tools.models.client import Engine, Models
from factdesk.bus.client import Bus, BusDown
from factdesk.bus.relay import recover, relay
from factdesk.store import runs
from factdesk.store.database import Database

log = logging.getLogger(__name__)

RELAY_SECONDS = 0.2
SWEEP_SECONDS = 1
INDEX_SECONDS = 0.25
LONGEST_INDEX_PAUSE_SECONDS = 30
AFTER_ERROR_SECONDS = 5


class Housekeeping:
    def __init__(self, db: Database, bus: Bus, engine: Engine, settings: Settings) -> None:
        self._db, self._bus, self._engine = db, bus, engine
        self._transitions = Transitions(db, settings)
        self._wanted = asyncio.Event()
        self.bus_is_ready = False

    def nudge(self) -> None:
        """Work is being queued: relay it as soon as it is committed."""
        self._wanted.set()

    async def run(self) -> None:
        await asyncio.gather(
            _forever(self._relay), _forever(self._mend), _forever(self._index), self._bus.connect()
        )

    async def _relay(self) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._wanted.wait(), RELAY_SECONDS)
        if self._wanted.is_set():
            self._wanted.clear()
            async with self._db.write():  # lets the transaction that nudged commit first
                pass
        with suppress(BusDown):  # the work waits in the outbox
            await relay(self._db, self._bus)

    async def _mend(self) -> None:
        await self._transitions.sweep()
        try:
            await self._bus.prepare()
            await recover(self._db, self._bus)
        except BusDown as error:
            if self.bus_is_ready:
                log.warning("%s; runs wait until it is back", error)
            self.bus_is_ready = False
        else:
            self.bus_is_ready = True
        await asyncio.sleep(SWEEP_SECONDS if self.bus_is_ready else RELAY_SECONDS)

    async def _index(self) -> None:
        """Runs come first, as both want the same cores; but a busy server must not starve it."""
        deadline = time.monotonic() + LONGEST_INDEX_PAUSE_SECONDS
        while await self._is_busy() and time.monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(INDEX_SECONDS)
        if not await embed_next(self._db, Models(self._engine)):
            await asyncio.sleep(INDEX_SECONDS)

    async def _is_busy(self) -> bool:
        async with self._db.read() as connection:
            return await runs.any_live(connection)


async def _forever(chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await chore()
        except Exception:
            log.exception("housekeeping failed, and will try again")
            await asyncio.sleep(AFTER_ERROR_SECONDS)
