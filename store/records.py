"""Records: a task, and all that has come of it."""

import time
from typing import Any

import msgspec
from sqlalchemy import Row, Select, case, insert, select, tuple_, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import NotFound
from factdesk.contracts.gate import ReviewState
from factdesk.contracts.people import User
from factdesk.contracts.states import RecordStatus, RunStatus
from factdesk.contracts.task import Plan, Task
from factdesk.contracts.values import Value, one_line
from factdesk.store.tables import records, runs
from factdesk.store.users import may_see_records_of
from factdesk.store.values import iso_time, new_id, to_json

TITLE_CHARACTERS = 120


class RunSummary(Value, frozen=True):
    id: str
    status: RunStatus
    error: str | None


class Record(Value, frozen=True):
    id: str
    owner_id: str
    title: str
    status: RecordStatus
    review_state: ReviewState | None
    summary: str
    task: Task
    plan: Plan | None
    version_no: int
    parent_record_id: str | None
    root_record_id: str
    package_version: int | None
    last_error: str | None
    latest_run: RunSummary | None
    created_at: str
    updated_at: str


_RECORDS = select(
    records, runs.c.status.label("run_status"), runs.c.error.label("run_error")
).outerjoin(runs, runs.c.id == records.c.latest_run_id)


async def create(connection: AsyncConnection, owner: User, task: Task) -> str:
    record_id, now = new_id("rec"), time.time()
    title = one_line(task.question)
    if len(title) > TITLE_CHARACTERS:
        title = title[: TITLE_CHARACTERS - 1] + "…"
    await connection.execute(
        insert(records).values(
            id=record_id,
            owner_id=owner.id,
            title=title,
            status="draft",
            task=to_json(task),
            version_no=1,
            root_record_id=record_id,
            created_at=now,
            updated_at=now,
        )
    )
    return record_id


async def change(connection: AsyncConnection, record_id: str, **values: object) -> None:
    await connection.execute(
        update(records).where(records.c.id == record_id).values(updated_at=time.time(), **values)
    )


async def set_plan(connection: AsyncConnection, record_id: str, plan: Plan) -> None:
    """A record that is running or has a report keeps its status."""
    keeps = records.c.status.in_(("running", "completed"))
    status = case((keeps, records.c.status), else_="planned")
    await change(connection, record_id, plan=to_json(plan), status=status)


async def get(connection: AsyncConnection, record_id: str) -> Record:
    """For the runtime, which acts for no user."""
    return await _one(connection, _RECORDS, record_id)


async def visible(
    connection: AsyncConnection, user: User, record_id: str, *, lock: bool = False
) -> Record:
    """`lock` holds off other writers of this record until the transaction ends."""
    query = _RECORDS.where(may_see_records_of(user, records.c.owner_id))
    return await _one(connection, query.with_for_update(of=records) if lock else query, record_id)


async def page(
    connection: AsyncConnection, user: User, limit: int, after: tuple[float, str] | None
) -> tuple[list[Record], tuple[float, str] | None]:
    """Newest first, with the position from which the next page goes on."""
    query = _RECORDS.where(may_see_records_of(user, records.c.owner_id))
    if after:
        query = query.where(tuple_(records.c.created_at, records.c.id) < after)
    query = query.order_by(records.c.created_at.desc(), records.c.id.desc()).limit(limit + 1)
    rows = (await connection.execute(query)).all()
    last = rows[limit - 1] if len(rows) > limit else None
    return [_record(row) for row in rows[:limit]], (last.created_at, last.id) if last else None


async def _one(connection: AsyncConnection, query: Select[Any], record_id: str) -> Record:
    row = (await connection.execute(query.where(records.c.id == record_id))).first()
    if row is None:
        raise NotFound(f"there is no record {record_id}")
    return _record(row)


def _record(row: Row[Any]) -> Record:
    plan = msgspec.json.decode(row.plan, type=Plan) if row.plan else None
    run = RunSummary(row.latest_run_id, row.run_status, row.run_error) if row.run_status else None
    return Record(
        id=row.id,
        owner_id=row.owner_id,
        title=row.title,
        status=row.status,
        review_state=row.review_state,
        summary=row.summary or (plan and plan.summary) or row.status,
        task=msgspec.json.decode(row.task, type=Task),
        plan=plan,
        version_no=row.version_no,
        parent_record_id=row.parent_record_id,
        root_record_id=row.root_record_id,
        package_version=row.package_version,
        last_error=row.last_error,
        latest_run=run,
        created_at=iso_time(row.created_at),
        updated_at=iso_time(row.updated_at),
    )
