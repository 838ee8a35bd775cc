"""Each change of a work item's state, as one transaction with all that follows from it."""

from msgspec.structs import replace
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.ports import SourceLoader
from factdesk.agents.runtime import standalone
from factdesk.agents.runtime.map_snapshots import sketch_after, with_earlier
from factdesk.agents.settings import Settings
from factdesk.bus.client import Bus
from factdesk.bus.relay import relaying
from factdesk.contracts import progress, work
from factdesk.contracts.citing import only_cited
from factdesk.contracts.events import Event, HandoffEvent, MapEvent, StatusEvent
from factdesk.contracts.failures import StoredFailure, failure, of_role
from factdesk.contracts.orders import Directed, Result, Ruled
from factdesk.contracts.roles import CONTRACTS
from factdesk.contracts.states import RunEnding, WorkStatus
from factdesk.store import events, leases, packages, records, rights, runs, sources, work_items
from factdesk.store.database import Database
from factdesk.store.runs import Run
from factdesk.store.values import to_json
from factdesk.store.work_items import WorkItem

FIRST_BACKOFF_SECONDS = 0.5
LONGEST_BACKOFF_SECONDS = 60
UNSHARED = failure("run.unshared")


class Transitions:
    def __init__(
        self,
        db: Database,
        settings: Settings,
        bus: Bus | None = None,
        loader: SourceLoader | None = None,
    ) -> None:
        """With a bus, each change also announces the work that it has made due."""
        self._db, self._settings, self._bus = db, settings, bus
        self._loader = loader or sources.SourceCache(db)

    async def take(self, run_id: str, work_id: str) -> WorkItem | None:
        """Leases the item, unless it is not waiting or one of its sources has been replaced."""
        async with relaying(self._db, self._bus, run_id) as connection:
            if not run_id:
                return await work_items.take(connection, work_id, self._settings.lease_seconds)
            run = await runs.live(connection, run_id)
            item = run and await work_items.take(connection, work_id, self._settings.lease_seconds)
            if not run or not item:
                return None
            await runs.mark_running(connection, run)
            if await sources.changed(connection, item.source_ids):
                await work_items.end(connection, item, "stale_input")
                await _hand_back(connection, run, item, "stale_input")
                return None
            return item

    async def renew(self, item: WorkItem) -> bool:
        async with self._db.write() as connection:
            return await leases.renew(connection, item.lease, self._settings.lease_seconds)

    async def put_back(self, item: WorkItem, delay: float) -> None:
        async with self._db.write() as connection:
            if not item.run_id or await runs.live(connection, item.run_id):
                await work_items.put_back(connection, item, delay)

    async def succeed(
        self, item: WorkItem, result: Result, seconds: float, *, take_turn: bool = False
    ) -> WorkItem | None:
        """With `take_turn`, leases and returns the Supervisor's turn, if this calls for one."""
        if not item.run_id:
            async with relaying(self._db, self._bus, item.run_id) as connection:
                await standalone.succeed(connection, item, result, seconds)
            return None
        sketch = await sketch_after(self._loader, item, result)  # before the lock is taken
        async with relaying(self._db, self._bus, item.run_id) as connection:
            turn = await _record(connection, item, result, seconds, sketch)
            if not (turn and take_turn):
                return None
            return await work_items.take(connection, turn.id, self._settings.lease_seconds)

    async def fail(self, item: WorkItem, error: StoredFailure, *, retry: bool = True) -> None:
        """Tries again after a back-off; the last attempt leaves a dead letter."""
        again = retry and item.attempts < self._settings.attempts
        async with relaying(self._db, self._bus, item.run_id) as connection:
            if not item.run_id:
                delay = backoff(item.attempts) if again else None
                await standalone.fail(connection, item, error, delay)
                return
            run = await runs.live(connection, item.run_id)
            if run is None:
                return
            if again:
                if await work_items.retry(connection, item, error, backoff(item.attempts)):
                    why = of_role("run.trying_again", item.role, detail=error)
                    await events.append(connection, run.id, [StatusEvent("running", str(why), why)])
            elif await work_items.end(connection, item, "dead", error=error):
                if item.role == "supervisor":  # nobody is left to decide what follows
                    why = of_role("run.failed", item.role, detail=error)
                    await runs.end(connection, run, "failed", why)
                else:
                    await _hand_back(connection, run, item, "dead")

    async def sweep(self, only: str | None = None) -> None:
        """Takes work back from actors that died. `only` names the one item to look at."""
        async with self._db.read() as connection:
            expired = await work_items.expired(connection, only)
        for item in expired:
            await self.fail(item, failure("run.cause.actor_lost"))


def backoff(attempts: int) -> float:
    return min(FIRST_BACKOFF_SECONDS * 2.0 ** (attempts - 1), LONGEST_BACKOFF_SECONDS)


async def _record(
    connection: AsyncConnection,
    item: WorkItem,
    result: Result,
    seconds: float,
    sketch: list[MapEvent],
) -> WorkItem | None:
    """Returns the Supervisor's turn, if one is now queued.

    A result whose sources were replaced meanwhile is kept, and has no effect.
    """
    run = await runs.live(connection, item.run_id)
    if run and await _has_lost_its_rights(connection, run, item):
        await runs.end(connection, run, "cancelled", UNSHARED)
        return None
    source_ids = sorted({*item.source_ids, *_sources_in(result)})
    stale = await sources.changed(connection, source_ids)
    status: WorkStatus = "stale_input" if stale else "done"
    if not run or not await work_items.end(
        connection,
        item,
        status,
        result=_to_keep(result),
        source_ids=source_ids,
        seconds=seconds,
    ):
        return None
    if stale:
        return await _hand_back(connection, run, item, status)
    if isinstance(result, Directed):
        await _carry_out(connection, run, result, sketch)
    elif isinstance(result, Ruled):
        await runs.end(connection, run, "completed", show=True)
    else:
        told = await _merge(connection, run, item, result)
        if isinstance(result, work.Found):
            sketch = await with_earlier(connection, run.id, sketch)
        await events.append(connection, run.id, [*told, *sketch])
        return await _hand_back(connection, run, item, status)
    return None


async def _has_lost_its_rights(connection: AsyncConnection, run: Run, item: WorkItem) -> bool:
    """Asked when a step that reads libraries has ended, since sharing may end while it reads."""
    if not isinstance(item.request, work.PlanRequest | work.SearchRequest):
        return False
    owner_id = (await records.get(connection, run.brief.record_id)).owner_id
    return bool(await rights.closed_libraries(connection, owner_id, item.request.task.library_ids))


def _sources_in(result: Result) -> list[str]:
    if isinstance(result, Directed):
        return list(result.source_ids)
    return [card.id for card in getattr(result, "sources", ())]


def _to_keep(result: Result) -> Result:
    """Orders become work items and content becomes a package, so neither is stored twice."""
    return replace(result, orders=(), content=None) if isinstance(result, Directed) else result


async def _hand_back(
    connection: AsyncConnection, run: Run, item: WorkItem, status: WorkStatus
) -> WorkItem | None:
    """The join: the last open item to end, however it ends, calls the Supervisor."""
    receiver = CONTRACTS[item.role].hands_to or "supervisor"
    handoff = HandoffEvent(item.id, item.role, receiver, item.step, item.subject, status)
    await events.append(connection, run.id, [handoff])
    if await work_items.any_open(connection, run.id):
        return None
    return await runs.call_supervisor(connection, run.id)


async def _carry_out(
    connection: AsyncConnection, run: Run, directed: Directed, sketch: list[MapEvent]
) -> None:
    told: list[Event] = []
    if directed.hold:
        await records.change(connection, run.brief.record_id, held=to_json(directed.content))
        told.append(StatusEvent("running", "the outline awaits approval"))
    elif directed.content:
        package = await packages.add(connection, only_cited(directed.content))
        told += [StatusEvent("running", f"package version {package.version}"), *sketch]
    for order in directed.orders:
        item = await work_items.enqueue(connection, run.id, order)
        told.append(
            HandoffEvent(item.id, "supervisor", item.role, item.step, item.subject, "queued")
        )
    await events.append(connection, run.id, told)
    if not directed.orders:
        ending: RunEnding = "failed" if directed.error else "completed"
        await runs.end(connection, run, ending, directed.error or None)


async def _merge(
    connection: AsyncConnection, run: Run, item: WorkItem, result: Result
) -> list[Event]:
    """Puts on the record what belongs there, and returns the events that tell of the result."""
    record_id = run.brief.record_id
    match item.request, result:
        case _, work.Planned(plan=plan):
            await records.set_plan(connection, record_id, plan)
            return [progress.plan_event(plan, ())]
        case _, work.Found() as found:
            told = progress.source_events(item.subject, found)
            if followed := run.brief.plan or (await records.get(connection, record_id)).plan:
                searched = await work_items.subjects_done(connection, run.id, item.step)
                if run.brief.reads_together:
                    searched = {need.id for need in followed.sub_questions}
                told.append(progress.plan_event(followed, searched))
            return told
        case _, work.Written(sections=sections):
            return [
                progress.section_event(s, await events.next_attempt(connection, run.id, s.id))
                for s in sections
            ]
        case work.CheckRequest(draft=draft), work.Checked() as checked:
            return progress.checked_events(draft, checked)
    return []
