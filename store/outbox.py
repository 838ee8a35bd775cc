"""Announcements of queued work. A row lives until its work is taken, so it can be sent again."""

import time
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.states import Role
from factdesk.store.tables import outbox, work_items

BATCH = 200


class Announcement(NamedTuple):
    id: int
    role: Role
    work_id: str
    run_id: str
    input_digest: str


async def add(connection: AsyncConnection, work_id: str, delay: float = 0) -> None:
    await connection.execute(insert(outbox), {"work_id": work_id, "due_at": time.time() + delay})


async def take(connection: AsyncConnection, work_id: str) -> bool:
    """Removes the announcement if it is due. A repeated message cannot cut a back-off short."""
    removed = await connection.execute(
        delete(outbox).where(outbox.c.work_id == work_id, outbox.c.due_at <= time.time())
    )
    return bool(removed.rowcount)


async def withdraw(connection: AsyncConnection, run_id: str) -> None:
    of_run = select(work_items.c.id).where(work_items.c.run_id == run_id)
    await connection.execute(delete(outbox).where(outbox.c.work_id.in_(of_run)))


async def due(connection: AsyncConnection, run_id: str | None = None) -> list[Announcement]:
    item = work_items.c
    query = (
        select(outbox.c.id, item.role, item.id, item.run_id, item.input_digest)
        .join(work_items)
        .where(outbox.c.sent_at.is_(None), outbox.c.due_at <= time.time())
    )
    if run_id:
        query = query.where(item.run_id == run_id)
    rows = await connection.execute(query.order_by(outbox.c.id).limit(BATCH))
    return [Announcement(*row) for row in rows]


async def mark_sent(connection: AsyncConnection, ids: Collection[int]) -> None:
    await connection.execute(update(outbox).where(outbox.c.id.in_(ids)).values(sent_at=time.time()))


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
    await connection.execute(update(outbox).where(outbox.c.id.in_(ids)).values(sent_at=None))
