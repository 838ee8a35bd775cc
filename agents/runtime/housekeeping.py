"""What keeps runs moving whatever has died, and the indexing that fills the time between them.

Every gateway does all of it, by conditional writes, except what only the leader need do.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from factdesk.agents.models.client import Engine, Models
from factdesk.agents.reading import embed_next
from factdesk.agents.runtime.replica_manager import ReplicaManager
from factdesk.agents.runtime.transitions import Transitions
from factdesk.agents.settings import Settings
from factdesk.bus.client import Bus, BusDown
from factdesk.bus.relay import recover, relay
from factdesk.contracts.errors import TryLater
from factdesk.store import runs
from factdesk.store.database import Database
from factdesk.store.faults import Unavailable
from factdesk.store.fleet import tallies
from factdesk.store.story import schedule

log = logging.getLogger(__name__)

RELAY_SECONDS = 0.2
AFTER_NUDGE_SECONDS = (0.005, 0.02, 0.05)  # its transaction has yet to commit
SWEEP_SECONDS = 1
ATTEND_SECONDS = 1
FOLD_SECONDS = 60
INDEX_SECONDS = 0.25
LONGEST_INDEX_PAUSE_SECONDS = 30
OUTAGE_PAUSE_SECONDS = 0.5
AFTER_ERROR_SECONDS = 5


class Housekeeping:
    def __init__(
        self,
        db: Database,
        bus: Bus,
        engine: Engine,
        settings: Settings,
        replica_manager: ReplicaManager,
    ) -> None:
        self._db, self._bus, self._engine, self._replica_manager = db, bus, engine, replica_manager
        self._settings, self._transitions = settings, Transitions(db, settings)
        self._wanted = asyncio.Event()
        self._sweep_from = 0.0
        self._bus_trouble = ""
        self.bus_is_ready = False

    def nudge(self) -> None:
        """Work is being queued: relay it as soon as it is committed."""
        self._wanted.set()

    async def run(self) -> None:
        chores = (
            self._attend,
            self._relay,
            self._sweep,
            self._mend,
            self._index,
            self._fold,
            self._start_reviews,
        )
        await asyncio.gather(*map(self._forever, (*chores, self._bus.stay_connected)))

    async def _attend(self) -> None:
        await self._replica_manager.attend(self.bus_is_ready)
        await asyncio.sleep(ATTEND_SECONDS)

    async def _relay(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(RELAY_SECONDS):
                await self._wanted.wait()
        pauses = AFTER_NUDGE_SECONDS if self._wanted.is_set() else (0,)
        self._wanted.clear()
        with suppress(BusDown):  # the work waits in the outbox
            for pause in pauses:
                await asyncio.sleep(pause)
                if await relay(self._db, self._bus):
                    break

    async def _sweep(self) -> None:
        if time.monotonic() >= self._sweep_from:
            await self._transitions.sweep()
        await asyncio.sleep(SWEEP_SECONDS)

    async def _mend(self) -> None:
        try:
            await self._bus.prepare()
            self.bus_is_ready, self._bus_trouble = True, ""
            await recover(self._db, self._bus)
        except BusDown as error:
            has_tried = self.bus_is_ready or self._bus.is_up or self._bus.last_error
            if has_tried and str(error) != self._bus_trouble:
                self._bus_trouble = str(error)
                log.warning("%s; runs wait until it is back", error)
            self.bus_is_ready = False
        await asyncio.sleep(SWEEP_SECONDS if self.bus_is_ready else RELAY_SECONDS)

    async def _index(self) -> None:
        """Runs come first, as both want the same cores; but a busy server must not starve it."""
        deadline = time.monotonic() + LONGEST_INDEX_PAUSE_SECONDS
        while await self._is_busy() and time.monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(INDEX_SECONDS)
        if not (
            self._replica_manager.is_leader and await embed_next(self._db, Models(self._engine))
        ):
            await asyncio.sleep(INDEX_SECONDS)

    async def _is_busy(self) -> bool:
        async with self._db.read() as connection:
            return await runs.any_live(connection)

    async def _fold(self) -> None:
        await asyncio.sleep(FOLD_SECONDS)
        if self._replica_manager.is_leader:
            async with self._db.write() as connection:
                await tallies.fold(connection)

    async def _start_reviews(self) -> None:
        await schedule.order_due(self._db)
        await asyncio.sleep(self._settings.supervisor_poll_seconds)

    async def _forever(self, chore: Callable[[], Awaitable[None]]) -> None:
        is_waiting = False
        while True:
            try:
                await chore()
                is_waiting = False
            except TryLater as error:
                if isinstance(error, Unavailable):
                    # Nobody could renew a lease meanwhile; their holders get the time to do so.
                    self._sweep_from = time.monotonic() + self._settings.lease_seconds
                if not is_waiting:
                    log.warning("housekeeping (%s) waits: %s", chore.__name__.strip("_"), error)
                is_waiting = True
                await asyncio.sleep(OUTAGE_PAUSE_SECONDS)
            except Exception:
                log.exception("housekeeping failed, and will try again")
                await asyncio.sleep(AFTER_ERROR_SECONDS)
