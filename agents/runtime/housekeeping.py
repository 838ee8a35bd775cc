"""What keeps runs moving whatever has died, and the indexing that fills the time between them.

Every gateway does all of it, by conditional writes, except what only the leader need do.
While work is open, each chore has its pace. When none is, they sleep until something is committed.
"""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from factdesk.agents.models.client import Engine
from factdesk.agents.reading.embedding import embed_next_allowed
from factdesk.agents.runtime.replica_manager import ReplicaManager
from factdesk.agents.runtime.transitions import Transitions
from factdesk.agents.settings import Settings
from factdesk.bus.client import Bus, BusDown
from factdesk.bus.relay import recover, relay
from factdesk.bus.signals import hear_of_commits, tell_of_commits
from factdesk.contracts.errors import TryLater
from factdesk.store import runs, work_items
from factdesk.store.changes import Watch
from factdesk.store.database import Database
from factdesk.store.faults import Unavailable
from factdesk.store.fleet import tallies
from factdesk.store.story import schedule

log = logging.getLogger(__name__)

RELAY_SECONDS = 0.2
BACKED_OFF_SECONDS = 0.5  # where every commit is heard of, only a retry falls due unannounced
RELAYS_APART_SECONDS = 0.01
IDLE_SECONDS = 5  # in case word of a commit was lost; a gateway must also report itself this often
SELDOM_SECONDS = 30
SWEEP_SECONDS = 1
ATTEND_SECONDS = 1
FOLD_SECONDS = 60
INDEX_SECONDS = 0.5
INDEXES_APART_SECONDS = 0.1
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
        # Actors relay what they commit themselves, so theirs wake no chore.
        self._relaying, self._attending, self._indexing, self._scheduling = (
            db.changes.watch("here", "outside") for _ in range(4)
        )
        self._sweeping, self._mending = Watch(), Watch()
        # A command elsewhere needs only the database, so it cannot be relied on to send word.
        self._may_sleep = not (settings.database_url or settings.nats_url)
        self._is_busy = True
        self._sweep_from = 0.0
        self._bus_trouble = ""
        self.bus_is_ready = False
        bus.on_change = self._doubt_the_bus
        hear_of_commits(db, bus)

    async def run(self) -> None:
        chores = (self._attend, self._relay, self._sweep, self._mend, self._index, self._fold)
        others = (self._start_reviews, self._tell, self._bus.stay_connected)
        await asyncio.gather(*map(self._forever, (*chores, *others)))

    async def _rest(self, watch: Watch, seconds: float, when_idle: float) -> None:
        await watch.wait(when_idle if self._may_sleep and not self._is_busy else seconds)

    async def _tell(self) -> None:
        await tell_of_commits(self._db, self._bus, "outside")

    async def _attend(self) -> None:
        await self._replica_manager.attend(self.bus_is_ready)
        await asyncio.sleep(ATTEND_SECONDS)
        if self._may_sleep and self._replica_manager.is_settled and not self._is_busy:
            await self._attending.wait(IDLE_SECONDS - ATTEND_SECONDS)

    async def _relay(self) -> None:
        async with self._db.read() as connection:
            was_busy, self._is_busy = self._is_busy, await work_items.any_open(connection)
        if self._is_busy and self.bus_is_ready:
            with suppress(BusDown):  # the work waits in the outbox
                await relay(self._db, self._bus)
        if self._is_busy and not was_busy:
            for watch in (self._sweeping, self._mending, self._attending):
                watch.wake()
        await asyncio.sleep(RELAYS_APART_SECONDS)
        pace = BACKED_OFF_SECONDS if self._may_sleep else RELAY_SECONDS
        await self._rest(self._relaying, pace, IDLE_SECONDS)

    async def _sweep(self) -> None:
        if self._is_busy and time.monotonic() >= self._sweep_from:
            await self._transitions.sweep()
        await self._rest(self._sweeping, SWEEP_SECONDS, SELDOM_SECONDS)

    def _doubt_the_bus(self) -> None:
        self.bus_is_ready = False  # a server that comes back may have lost its files
        self._mending.wake()

    async def _mend(self) -> None:
        try:
            await self._bus.prepare()
            if not self.bus_is_ready:
                self._relaying.wake()
                self._attending.wake()
            self.bus_is_ready, self._bus_trouble = True, ""
            if self._is_busy:
                await recover(self._db, self._bus)
        except BusDown as error:
            has_tried = self.bus_is_ready or self._bus.is_up or self._bus.last_error
            if has_tried and str(error) != self._bus_trouble:
                self._bus_trouble = str(error)
                log.warning("%s; runs wait until it is back", error)
            self.bus_is_ready = False
            await self._mending.wait(RELAY_SECONDS)
        else:
            await self._rest(self._mending, SWEEP_SECONDS, SELDOM_SECONDS)

    async def _index(self) -> None:
        """Runs come first, as both want the same cores; but a busy server must not starve it."""
        deadline = time.monotonic() + LONGEST_INDEX_PAUSE_SECONDS
        while await self._has_runs() and time.monotonic() < deadline:  # noqa: ASYNC110
            await asyncio.sleep(INDEX_SECONDS)
        leads = self._replica_manager.is_leader
        if not (leads and await embed_next_allowed(self._db, self._engine, self._settings)):
            await asyncio.sleep(INDEXES_APART_SECONDS)
            await self._rest(self._indexing, INDEX_SECONDS, SELDOM_SECONDS)

    async def _has_runs(self) -> bool:
        async with self._db.read() as connection:
            return await runs.any_live(connection)

    async def _fold(self) -> None:
        await asyncio.sleep(FOLD_SECONDS)
        if self._replica_manager.is_leader:
            async with self._db.write(quietly=True) as connection:
                await tallies.fold(connection)

    async def _start_reviews(self) -> None:
        next_at = await schedule.order_due(self._db)
        await asyncio.sleep(self._settings.supervisor_poll_seconds)
        if self._may_sleep:  # but not for long: this clock stops while a laptop is shut
            left = next_at - time.time() if next_at else FOLD_SECONDS
            await self._scheduling.wait(min(left, FOLD_SECONDS))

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
