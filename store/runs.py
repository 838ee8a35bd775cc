"""How a run begins and ends, and what that does to its record."""

import time
from collections.abc import Mapping
from typing import Any

import msgspec
from sqlalchemy import Row, bindparam, exists, insert, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import NotFound, WrongState
from factdesk.contracts.events import DoneEvent, Event, SourceEvent, StatusEvent
from factdesk.contracts.failures import StoredFailure, from_column, in_english, to_column
from factdesk.contracts.orders import Brief, Order, Revision, Turn
from factdesk.contracts.progress import plan_event
from factdesk.contracts.states import LIVE_RUN, RunEnding, RunStatus, record_status_after
from factdesk.contracts.usage import Meter
from factdesk.contracts.values import Value
from factdesk.store import events, packages, records, tables, usage, work_items
from factdesk.store.fleet import tallies
from factdesk.store.tables import runs
from factdesk.store.values import to_json

_RUNS = select(runs.c.brief, runs.c.status, runs.c.error, runs.c.last_event_id)
# Every hand-off runs these, and building a statement costs more than running it.
_ONE = _RUNS.where(runs.c.id == bindparam("run"))
_LIVE = _ONE.where(runs.c.status.in_(LIVE_RUN)).with_for_update()
_REVISION = select(runs.c.revision).where(runs.c.id == bindparam("run"))


class Run(Value, frozen=True):
    brief: Brief
    status: RunStatus
    error: str | None
    last_event_id: int

    @property
    def id(self) -> str:
        return self.brief.run_id

    @property
    def is_live(self) -> bool:
        return self.status in LIVE_RUN


async def begin(
    connection: AsyncConnection,
    brief: Brief,
    limits: Mapping[Meter, int],
    revision: Revision | None = None,
) -> None:
    try:
        await connection.execute(
            insert(runs).values(
                id=brief.run_id,
                record_id=brief.record_id,
                kind=brief.kind,
                status="queued",
                brief=to_json(brief),
                revision=to_json(revision) if revision else None,
                created_at=time.time(),
            )
        )
    except IntegrityError:  # the index that allows one live run picks the winner of a race
        raise WrongState("this record is already running", code="already_running") from None
    await usage.grant(connection, brief.run_id, limits)
    if brief.kind != "plan":
        await records.change(
            connection,
            brief.record_id,
            status="running",
            latest_run_id=brief.run_id,
            questions=None,
        )
    opening: list[Event] = [StatusEvent("queued")]
    if brief.plan:
        opening.append(plan_event(brief.plan, set()))
    opening += map(SourceEvent.of, brief.shortfalls)
    await events.append(connection, brief.run_id, opening)
    await call_supervisor(connection, brief.run_id)


async def call_supervisor(connection: AsyncConnection, run_id: str) -> work_items.WorkItem:
    turn = Turn(await work_items.count(connection, run_id, "supervise"))
    return await work_items.enqueue(connection, run_id, Order(f"turn/{turn.number}", turn))


async def get(connection: AsyncConnection, run_id: str) -> Run:
    row = (await connection.execute(_ONE, {"run": run_id})).first()
    if row is None:
        raise NotFound(f"there is no run {run_id}")
    return _run(row)


async def live(connection: AsyncConnection, run_id: str) -> Run | None:
    """The run, unless it has ended; locked, so that the last of a join sees all the others."""
    row = (await connection.execute(_LIVE, {"run": run_id})).first()
    return _run(row) if row else None


def _run(row: Row[*tuple[Any, ...]]) -> Run:
    return Run(
        msgspec.json.decode(row.brief, type=Brief),
        row.status,
        in_english(from_column(row.error))[0],
        row.last_event_id,
    )


async def mark_running(connection: AsyncConnection, run: Run) -> None:
    if run.status == "queued":
        await connection.execute(update(runs).where(runs.c.id == run.id).values(status="running"))
        await events.append(connection, run.id, [StatusEvent("running")])


async def end(
    connection: AsyncConnection,
    run: Run,
    ending: RunEnding,
    error: StoredFailure | None = None,
    *,
    show: bool = False,
) -> None:
    """Ends a run. With `show`, its last package becomes the one that the record stands on."""
    await work_items.cancel_open(connection, run.id)
    ended = await connection.execute(
        update(runs)
        .where(runs.c.id == run.id)
        .values(status=ending, error=to_column(error), ended_at=time.time())
        .returning(runs.c.ended_at - runs.c.created_at)
    )
    await tallies.add(connection, "run", run.brief.kind, ending, max(ended.scalar_one(), 0))
    if run.brief.kind != "plan":
        await _settle_record(connection, run, ending, to_column(error), show)
    record = await records.get(connection, run.brief.record_id)
    await events.append(
        connection, run.id, [DoneEvent(ending, record.review_state, *in_english(error))]
    )


async def _settle_record(
    connection: AsyncConnection, run: Run, ending: RunEnding, error: str | None, show: bool
) -> None:
    """A run that is cut short keeps what it made, but never displaces an earlier report."""
    record = await records.get(connection, run.brief.record_id)
    had_report = record.package_version is not None
    newest = await packages.newest(connection, record.id)
    if newest and (show or not had_report):
        await packages.show(connection, newest)
    if show:
        await records.change(connection, record.id, held=None)
    status = record_status_after(
        run.brief.kind, ending, had_report=had_report, outline_held=record.outline_held and not show
    )
    last_error = {} if ending == "cancelled" else {"last_error": error}
    await records.change(connection, record.id, status=status, **last_error)


async def owner_of(connection: AsyncConnection, run_id: str) -> str:
    query = select(tables.records.c.owner_id).join(runs).where(runs.c.id == run_id)
    owner_id: str = (await connection.execute(query)).scalar_one()
    return owner_id


async def revision_of(connection: AsyncConnection, run_id: str) -> Revision | None:
    stored = await connection.scalar(_REVISION, {"run": run_id})
    return msgspec.json.decode(stored, type=Revision) if stored else None


async def of_record(connection: AsyncConnection, record_id: str) -> list[Run]:
    query = _RUNS.where(runs.c.record_id == record_id).order_by(runs.c.created_at)
    return [_run(row) for row in await connection.execute(query)]


async def any_live(connection: AsyncConnection) -> bool:
    return bool(await connection.scalar(select(exists().where(runs.c.status.in_(LIVE_RUN)))))
