"""The loop that every role's actor runs: take a hand-off, do the work, commit, pass it on."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypeVar

import msgspec
from sqlalchemy.exc import SQLAlchemyError

from factdesk.agents.ports import Handler, SourceLoader
from factdesk.agents.runtime import logs
from factdesk.agents.runtime.handlers import input_for
from factdesk.agents.runtime.job import LeasedJob
from factdesk.agents.runtime.tracing import Tracing, trace_id
from factdesk.agents.runtime.transitions import Transitions
from factdesk.agents.settings import Settings
from factdesk.bus.client import Bus, BusDown, Delivery
from factdesk.contracts.errors import BadInput, FactdeskError, SetupNeeded, TryLater
from factdesk.contracts.failures import Failure, failure
from factdesk.contracts.fleet import Pool
from factdesk.contracts.orders import Result
from factdesk.contracts.roles import CONTRACTS, enforce
from factdesk.contracts.states import Role
from factdesk.contracts.values import one_line
from factdesk.store.database import Database
from factdesk.store.faults import Unavailable
from factdesk.store.leases import LeaseLost
from factdesk.store.work_items import WorkItem

log = logging.getLogger(__name__)

T = TypeVar("T")

OUTAGE_PAUSE_SECONDS = 0.25
PATIENCE_SECONDS = 60  # how long a result is held for a database that is away
PUT_BACK_SECONDS = 1
RENEWALS_PER_LEASE = 5
ERROR_CHARACTERS = 1000


class _TooNew(FactdeskError):
    """The run's history holds something that a later version wrote."""


def items_at_once(settings: Settings, pool: Pool) -> int:
    """How many one replica works on."""
    return settings.supervisor_reviews if pool == "story_reviewer" else settings.items_at_once


class Worker:
    def __init__(
        self,
        role: Role,
        handler: Handler,
        db: Database,
        bus: Bus | None,
        settings: Settings,
        supervisor: "Worker | None" = None,
        loader: SourceLoader | None = None,
    ) -> None:
        """With no bus, it can only `carry_out` what its caller has leased.

        A `supervisor` in this process is handed its turns directly, already leased.
        The handler's `loader` has the sources from which the run's map is drawn.
        """
        self._supervisor = supervisor
        self._role, self._handler, self._db, self._bus = role, handler, db, bus
        self._settings = settings
        self._transitions = Transitions(db, settings, bus, loader)
        self._tracing = Tracing(settings)
        self._serving: set[asyncio.Task[None]] = set()
        self.is_leaving = False

    @property
    def busy(self) -> int:
        return len(self._serving)

    def leave(self) -> None:
        """`run` takes nothing more, and returns once the items in hand are finished."""
        self.is_leaving = True

    async def run(self) -> None:
        """Asks for one item at a time, and only with room for it: NATS serves askers in turn."""
        async with asyncio.TaskGroup() as working:
            while not self.is_leaving:
                if self.busy >= items_at_once(self._settings, self._role):
                    await asyncio.wait(self._serving, return_when=asyncio.FIRST_COMPLETED)
                elif delivery := await self._next():
                    task = working.create_task(self._serve(delivery))
                    self._serving.add(task)
                    task.add_done_callback(self._serving.discard)
        await asyncio.to_thread(self._tracing.close)

    async def _next(self) -> Delivery | None:
        assert self._bus
        try:
            return await self._bus.receive(self._role)
        except BusDown:
            await self._bus.pause(OUTAGE_PAUSE_SECONDS)
            return None

    async def _serve(self, delivery: Delivery) -> None:
        run_id, work_id = delivery.handoff.run_id, delivery.handoff.work_id
        traced = {"trace_id": trace_id(run_id or work_id)} if self._settings.traces_url else {}
        with logs.about(run_id=run_id, work_id=work_id, **traced):
            try:
                item = await self._take(delivery)
                turn = item and await self.carry_out(item)
                if turn and self._supervisor:
                    with logs.about(work_id=turn.id):
                        await self._supervisor.carry_out(turn)
            except Exception:
                # Nothing was committed, so redelivery or the lease's expiry brings the item back.
                log.exception("run %s: could not record work %s", run_id, work_id)

    async def _take(self, delivery: Delivery) -> WorkItem | None:
        run_id, work_id = delivery.handoff.run_id, delivery.handoff.work_id
        try:
            item = await _patiently(lambda: self._transitions.take(run_id, work_id))
        except msgspec.ValidationError as error:
            log.warning("run %s: left work %s for a later version: %s", run_id, work_id, error)
            await delivery.leave_for_another()
            return None
        await delivery.acknowledge()
        return item

    async def carry_out(self, item: WorkItem) -> WorkItem | None:
        """Returns the Supervisor's next turn, if it has leased that."""
        turn, takes = None, self._supervisor is not None
        started = time.monotonic()
        with self._tracing.step(item), logs.about(step=item.step, attempt=item.attempts):
            working = asyncio.create_task(self._work(item))
            try:
                if await self._hold_lease(item, working):
                    result, seconds = working.result(), time.monotonic() - started
                    turn = await _patiently(
                        lambda: self._transitions.succeed(item, result, seconds, take_turn=takes)
                    )
                    log.info("%s: %s took %.2f s", item.about, item.step, seconds)
            except LeaseLost:
                log.info("%s: %s was stopped", item.about, item.step)
            except Exception as error:  # noqa: BLE001  # whatever it is, it is the step's outcome
                working.cancel()
                self._tracing.failed(error)
                await self._give_up(item, error)
            finally:
                working.cancel()
        return turn

    async def _give_up(self, item: WorkItem, error: Exception) -> None:
        """An outage or an upgrade is not the item's fault, and for a while costs it no attempt."""
        if isinstance(error, Unavailable | _TooNew) and item.age < self._settings.step_seconds:
            log.warning("%s: %s was put back: %s", item.about, item.step, error)
            await _patiently(lambda: self._transitions.put_back(item, PUT_BACK_SECONDS))
            return
        log.error("%s: %s failed, attempt %d", item.about, item.step, item.attempts, exc_info=error)
        retry = not isinstance(error, BadInput | SetupNeeded)
        await _patiently(lambda: self._transitions.fail(item, _describe(error), retry=retry))

    async def _work(self, item: WorkItem) -> Result:
        try:
            request = await input_for(item, self._db)
        except msgspec.ValidationError as error:
            raise _TooNew(f"this version cannot read the run's steps: {error}") from error
        result = await self._handler(request, LeasedJob(self._db, item))
        enforce(self._role, request, result)
        return result

    async def _hold_lease(self, item: WorkItem, working: "asyncio.Task[Result]") -> bool:
        """Until the work ends. False if the lease is lost first, as when the run is cancelled."""
        deadline = time.monotonic() + self._settings.step_seconds
        pause = self._settings.lease_seconds / RENEWALS_PER_LEASE
        while not (await asyncio.wait([working], timeout=pause))[0]:
            if time.monotonic() > deadline and not CONTRACTS[self._role].times_itself:
                raise FactdeskError(
                    failure("run.cause.too_slow", seconds=self._settings.step_seconds)
                )
            with suppress(TryLater):  # while the database is away, nobody can take it either
                if not await self._transitions.renew(item):
                    return False
        return True


async def _patiently(write: Callable[[], Awaitable[T]]) -> T:
    """Safe even if a commit's answer was lost, since each of these writes is conditional."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return await write()
        except TryLater:
            if time.monotonic() > deadline:
                raise
        await asyncio.sleep(OUTAGE_PAUSE_SECONDS)


def _describe(error: Exception) -> Failure:
    if isinstance(error, SQLAlchemyError):  # its own text holds the statement and its values
        message = _clipped(getattr(error, "orig", type(error).__name__))
        return failure("run.cause.database", message=message)
    if isinstance(error, FactdeskError):
        coded = error.failure if isinstance(error.failure, Failure) else None
        return coded or failure("run.cause.told", message=_clipped(error))
    return failure("run.cause.unexpected", kind=type(error).__name__, message=_clipped(error))


def _clipped(message: object) -> str:
    return one_line(str(message))[:ERROR_CHARACTERS]
