"""The loop that every role's actor runs: take a hand-off, do the work, commit, pass it on."""

import asyncio
import logging
import time
from contextlib import suppress

from sqlalchemy.exc import SQLAlchemyError

from factdesk.agents.ports import Handler
from factdesk.agents.runtime.handlers import input_for
from factdesk.agents.runtime.job import LeasedJob
from factdesk.agents.runtime.transitions import Transitions
from factdesk.agents.settings import Settings
from factdesk.bus.client import Bus, BusDown, Delivery
from factdesk.bus.relay import relay
from factdesk.contracts.errors import BadInput, FactdeskError, SetupNeeded
from factdesk.contracts.orders import Result
from factdesk.contracts.roles import enforce
from factdesk.contracts.states import Role
from factdesk.store.database import Database
from factdesk.store.work_items import WorkItem

log = logging.getLogger(__name__)

ITEMS_AT_ONCE = 6  # roles mostly wait, for a model or the database
OUTAGE_PAUSE_SECONDS = 0.25
RENEWALS_PER_LEASE = 5
ERROR_CHARACTERS = 1000


class Worker:
    def __init__(
        self, role: Role, handler: Handler, db: Database, bus: Bus, settings: Settings
    ) -> None:
        self._role, self._handler, self._db, self._bus = role, handler, db, bus
        self._settings = settings
        self._transitions = Transitions(db, settings)

    async def run(self) -> None:
        free = asyncio.Semaphore(ITEMS_AT_ONCE)
        async with asyncio.TaskGroup() as working:
            while True:
                await free.acquire()
                task = working.create_task(self._serve(await self._next()))
                task.add_done_callback(lambda _: free.release())

    async def _next(self) -> Delivery:
        while True:
            try:
                if delivery := await self._bus.receive(self._role):
                    return delivery
            except BusDown:
                await asyncio.sleep(OUTAGE_PAUSE_SECONDS)

    async def _serve(self, delivery: Delivery) -> None:
        handoff = delivery.handoff
        try:
            item = await self._transitions.take(handoff.run_id, handoff.work_id)
            await delivery.acknowledge()
            if item:
                await self.carry_out(item)
            with suppress(BusDown):  # it stays in the outbox, and housekeeping sends it
                await relay(self._db, self._bus, handoff.run_id)
        except Exception:
            # Nothing was committed, so redelivery or the lease's expiry brings the item back.
            log.exception("run %s: could not record work %s", handoff.run_id, handoff.work_id)

    async def carry_out(self, item: WorkItem) -> None:
        started = time.monotonic()
        working = asyncio.create_task(self._work(item))
        try:
            if await self._hold_lease(item, working):
                await self._transitions.succeed(item, working.result(), time.monotonic() - started)
        except Exception as error:
            log.exception("run %s: %s failed, attempt %d", item.run_id, item.step, item.attempts)
            hopeless = isinstance(error, BadInput | SetupNeeded)
            await self._transitions.fail(item, _describe(error), retry=not hopeless)
        finally:
            working.cancel()

    async def _work(self, item: WorkItem) -> Result:
        request = await input_for(item, self._db)
        result = await self._handler(request, LeasedJob(self._db, item))
        enforce(self._role, request, result)
        return result

    async def _hold_lease(self, item: WorkItem, working: "asyncio.Task[Result]") -> bool:
        """Until the work ends. False if the lease is lost first, as when the run is cancelled."""
        deadline = time.monotonic() + self._settings.step_seconds
        pause = self._settings.lease_seconds / RENEWALS_PER_LEASE
        while not (await asyncio.wait([working], timeout=pause))[0]:
            if time.monotonic() > deadline:
                raise FactdeskError(f"it took longer than {self._settings.step_seconds:g} s")
            if not await self._transitions.renew(item):
                return False
        return True


def _describe(error: Exception) -> str:
    if isinstance(error, SQLAlchemyError):  # its own text holds the statement and its values
        text = f"database error: {getattr(error, 'orig', type(error).__name__)}"
    elif isinstance(error, FactdeskError):
        text = str(error)
    else:
        text = f"{type(error).__name__}: {error}"
    return " ".join(text.split())[:ERROR_CHARACTERS]
