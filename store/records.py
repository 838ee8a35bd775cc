"""Records: a task, and all that has come of it."""

import time
from collections.abc import Sequence
from typing import Any

import msgspec
from sqlalchemy import Row, Select, case, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import NotFound
from factdesk.contracts.failures import Failure, from_column, in_english
from factdesk.contracts.gate import ReviewState
from factdesk.contracts.package import Content
from factdesk.contracts.people import User
from factdesk.contracts.states import LIVE_RUN, RecordStatus, RunStatus
from factdesk.contracts.summary import status_phrase
from factdesk.contracts.task import Boundary, Clarification, Plan, Task
from factdesk.contracts.values import Value, one_line, shortened
from factdesk.store import locks, rights
from factdesk.store.tables import records, runs
from factdesk.store.users import may_see_records_of
from factdesk.store.values import iso_time, new_id, to_json

TITLE_CHARACTERS = 200


class RunSummary(Value, frozen=True):
    id: str
    status: RunStatus
    error: str | None
    failure: Failure | None = None  # the error's code and values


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
    last_failure: Failure | None
    latest_run: RunSummary | None
    questions: tuple[Clarification, ...]
    outline_held: bool
    archived: bool
    session_id: str | None
    created_at: str
    updated_at: str
    returned: bool = False  # an editor has sent its present revision back to the author


RECORDS = select(
    *(column for column in records.c if column is not records.c.held),
    records.c.held.is_not(None).label("outline_held"),
    runs.c.status.label("run_status"),
    runs.c.error.label("run_error"),
).outerjoin(runs, runs.c.id == records.c.latest_run_id)


async def create(connection: AsyncConnection, owner_id: str, task: Task, **values: object) -> str:
    """`values` replace those of a first version."""
    record_id, now = new_id("rec"), time.time()
    first = {
        "id": record_id,
        "owner_id": owner_id,
        "kind": "research",
        "status": "draft",
        "asked": "[]",
        "version_no": 1,
        "root_record_id": record_id,
        "created_at": now,
        "updated_at": now,
    }
    await connection.execute(insert(records), first | task_columns(task) | values)
    return record_id


def task_columns(task: Task) -> dict[str, object]:
    """The task, and the parts of it that lists show and filter by."""
    return {
        "task": to_json(task),
        "title": title_of(task.topic) or title_of(task.question),
        "question": one_line(task.question),
        "mode": task.mode,
        "template": task.template,
    }


def title_of(text: str) -> str:
    return shortened(one_line(text), TITLE_CHARACTERS)


async def change(connection: AsyncConnection, record_id: str, **values: object) -> None:
    await connection.execute(
        update(records).where(records.c.id == record_id).values(updated_at=time.time(), **values)
    )


async def set_plan(connection: AsyncConnection, record_id: str, plan: Plan) -> None:
    """A record that is running or has a report keeps its status."""
    keeps = records.c.status.in_(("running", "completed"))
    status = case((keeps, records.c.status), else_="planned")
    await change(
        connection, record_id, plan=to_json(plan), status=status, questions=None, held=None
    )


async def asked(connection: AsyncConnection, record_id: str) -> list[list[Boundary]]:
    stored = await connection.scalar(select(records.c.asked).where(records.c.id == record_id))
    return msgspec.json.decode(stored or "[]", type=list[list[Boundary]])


async def ask(
    connection: AsyncConnection,
    record_id: str,
    questions: Sequence[Clarification],
    earlier: Sequence[Sequence[Boundary]],
) -> None:
    rounds = to_json([*earlier, [question.id for question in questions]])
    await change(
        connection, record_id, status="clarifying", questions=to_json(questions), asked=rounds
    )


async def held(connection: AsyncConnection, record_id: str) -> Content | None:
    stored = await connection.scalar(select(records.c.held).where(records.c.id == record_id))
    return msgspec.json.decode(stored, type=Content) if stored else None


async def last_version_no(connection: AsyncConnection, root_record_id: str) -> int:
    await locks.hold(connection, "versions", [root_record_id])
    query = select(func.max(records.c.version_no)).where(records.c.root_record_id == root_record_id)
    return await connection.scalar(query) or 0


async def awaiting(
    connection: AsyncConnection, user: User, today: str, limit: int, cursor: str | None
) -> tuple[list[Record], str | None]:
    """The user's inbox, and the cursor of its next page."""
    position = records.c.inbox_from + "~" + records.c.id
    query = RECORDS.add_columns(position.label("position")).where(
        may_see_records_of(user, records.c.owner_id),
        records.c.kind == "research",
        records.c.status != "running",
        records.c.archived_at.is_(None),
        records.c.inbox_from <= today,
        position > (cursor or ""),
    )
    rows = (await connection.execute(query.order_by(position).limit(limit + 1))).all()
    more = rows[limit - 1].position if len(rows) > limit else None
    return [record_of(row) for row in rows[:limit]], more


async def get(connection: AsyncConnection, record_id: str) -> Record:
    """Returns a record with no check of rights, for the runtime, which acts for no user."""
    return await _one(connection, RECORDS, record_id)


async def visible(
    connection: AsyncConnection, user: User, record_id: str, *, lock: bool = False
) -> Record:
    """`lock` holds off other writers of this record until the transaction ends."""
    query = RECORDS.where(may_see_records_of(user, records.c.owner_id))
    if lock:
        await hold(connection, record_id)
    record = await _one(connection, query, record_id)
    if await rights.answer_is_withheld(connection, user, record_id):
        raise NotFound(f"there is no record {record_id}")
    return record


async def hold(connection: AsyncConnection, record_id: str) -> None:
    """Actors lock a run and then change its record, so its runs are locked first here too.

    The name comes before both, and keeps another run from beginning in between.
    """
    if locks.are_needed(connection):
        await locks.hold(connection, "record", [record_id])
        live = select(runs.c.id).where(runs.c.record_id == record_id, runs.c.status.in_(LIVE_RUN))
        await connection.execute(live.order_by(runs.c.id).with_for_update())
        itself = select(records.c.id).where(records.c.id == record_id)
        await connection.execute(itself.with_for_update(key_share=True))


async def _one(connection: AsyncConnection, query: Select[Any], record_id: str) -> Record:
    row = (await connection.execute(query.where(records.c.id == record_id))).first()
    if row is None:
        raise NotFound(f"there is no record {record_id}")
    return record_of(row)


def record_of(row: Row[Any]) -> Record:
    task = msgspec.json.decode(row.task, type=Task)
    plan = msgspec.json.decode(row.plan, type=Plan) if row.plan else None
    why = in_english(from_column(row.run_error))
    run = RunSummary(row.latest_run_id, row.run_status, *why) if row.run_status else None
    last_error, last_failure = in_english(from_column(row.last_error))
    return Record(
        id=row.id,
        owner_id=row.owner_id,
        title=row.title,
        status=row.status,
        review_state=row.review_state,
        summary=row.summary or (plan and plan.summary) or status_phrase(row.status, task),
        task=task,
        plan=plan,
        version_no=row.version_no,
        parent_record_id=row.parent_record_id,
        root_record_id=row.root_record_id,
        package_version=row.package_version,
        last_error=last_error,
        last_failure=last_failure,
        latest_run=run,
        questions=msgspec.json.decode(row.questions or "[]", type=tuple[Clarification, ...]),
        outline_held=row.outline_held,
        archived=row.archived_at is not None,
        session_id=row.session_id,
        created_at=iso_time(row.created_at),
        updated_at=iso_time(row.updated_at),
        # Nothing else takes an unsigned report out of the inbox with no date to come back on.
        returned=row.inbox_from is None and row.review_state not in (None, "ready_for_integration"),
    )
