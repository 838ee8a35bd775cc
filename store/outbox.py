"""Announcements of queued work. A row lives until its work is taken, so it can be sent again."""

import time
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from sqlalchemy import (
    ColumnElement,
    Executable,
    Integer,
    bindparam,
    case,
    delete,
    func,
    insert,
    or_,
    select,
    update,
)
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.states import Role
from factdesk.store.tables import outbox, records, runs, work_items

BATCH = 200

# Every hand-off runs these, and building a statement costs more than running it.
_ADD = insert(outbox)
_TAKE = delete(outbox).where(
    outbox.c.work_id == bindparam("work"), outbox.c.due_at <= bindparam("now")
)
# A row that another writer holds is being sent, taken or withdrawn.
_UNLOCKED = (
    select(outbox.c.id)
    .where(outbox.c.id.in_(bindparam("ids")))
    .correlate(None)
    .with_for_update(skip_locked=True)
)
_CLAIM = (
    update(outbox)
    .where(outbox.c.id.in_(_UNLOCKED.where(outbox.c.sent_at.is_(None))))
    .returning(outbox.c.id)
)


class Announcement(NamedTuple):
    id: int
    role: Role
    work_id: str
    run_id: str  # empty for a map's or a story review's item
    input_digest: str


async def add(connection: AsyncConnection, work_id: str, delay: float = 0) -> None:
    await connection.execute(_ADD, {"work_id": work_id, "due_at": time.time() + delay})


async def take(connection: AsyncConnection, work_id: str) -> bool:
    """Removes the announcement if it is due. A repeated message cannot cut a back-off short."""
    removed = await connection.execute(_TAKE, {"work": work_id, "now": time.time()})
    return bool(removed.rowcount)


async def withdraw(connection: AsyncConnection, items: ColumnElement[bool]) -> None:
    theirs = outbox.c.work_id.in_(select(work_items.c.id).where(items))
    await connection.execute(delete(outbox).where(theirs))


async def due(
    connection: AsyncConnection, beside_run: str | None = None, share: int = BATCH
) -> list[Announcement]:
    """Returns what to send now: every owner's, or that of the owner whose run is named.

    An owner has at most `share` announcements on a role's queue, and the rest wait here. So the
    queue, which is first come, first served, gives owners turns. Of one owner's runs, those that
    somebody sits waiting for come first, and then the oldest.
    """
    values = {"now": time.time(), "share": share, "run": beside_run}
    rows = await connection.execute(_due(of_one_owner=bool(beside_run)), values)
    return [Announcement(*row) for row in rows]


@cache
def _due(*, of_one_owner: bool) -> Executable:
    item, unsent = work_items.c, outbox.c.sent_at.is_(None)
    awaited = or_(runs.c.kind.in_(("plan", "check")), records.c.kind == "answer")
    place = func.row_number().over(
        partition_by=(item.role, func.coalesce(records.c.owner_id, item.owner_id)),
        order_by=(case((~unsent, 0), (awaited, 1), else_=2), runs.c.created_at, outbox.c.id),
    )
    waiting = (
        select(outbox.c.id, item.role, outbox.c.work_id, item.input_digest)
        .add_columns(func.coalesce(item.run_id, "").label("run_id"))
        .add_columns(outbox.c.sent_at, place.label("place"))
        .select_from(
            outbox.join(work_items)
            .outerjoin(runs)
            .outerjoin(records, records.c.id == runs.c.record_id)
        )
        .where(outbox.c.due_at <= bindparam("now"))
    )
    if of_one_owner:
        owner = select(records.c.owner_id).join(runs).where(runs.c.id == bindparam("run"))
        waiting = waiting.where(records.c.owner_id == owner.correlate(None).scalar_subquery())
    line = waiting.subquery().c
    return (
        select(line.id, line.role, line.work_id, line.run_id, line.input_digest)
        .where(line.sent_at.is_(None), line.place <= bindparam("share", type_=Integer))
        .order_by(line.place, line.id)
        .limit(BATCH)
    )


async def claim(connection: AsyncConnection, ids: Collection[int]) -> set[int]:
    """Marks them as sent. Returns those that nobody else has marked, for the caller to send."""
    return set(await connection.scalars(_CLAIM, {"ids": list(ids), "sent_at": time.time()}))


async def unanswered(connection: AsyncConnection, seconds: float) -> list[tuple[int, Role, float]]:
    """Id, role and age of each announcement that was sent longer ago than this."""
    now = time.time()
    rows = await connection.execute(
        select(outbox.c.id, work_items.c.role, outbox.c.sent_at)
        .join(work_items)
        .where(outbox.c.sent_at < now - seconds)
    )
    return [(id_, role, now - sent_at) for id_, role, sent_at in rows]


async def send_again(connection: AsyncConnection, ids: Collection[int]) -> None:
    unmarked = update(outbox).where(outbox.c.id.in_(_UNLOCKED)).values(sent_at=None)
    await connection.execute(unmarked, {"ids": list(ids)})
