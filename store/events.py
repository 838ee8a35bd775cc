"""The event log. Ids are given in the transaction that causes the events, so there is no gap."""

import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

import msgspec
from sqlalchemy import insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.events import Event, SectionDeltaEvent
from factdesk.store.tables import events, runs
from factdesk.store.values import to_json

PAGE = 500


class StoredEvent(NamedTuple):
    id: int
    type: str
    data: str  # JSON


async def append(connection: AsyncConnection, run_id: str, new: Sequence[Event]) -> None:
    if not new:
        return
    result = await connection.execute(
        update(runs)
        .where(runs.c.id == run_id)
        .values(last_event_id=runs.c.last_event_id + len(new))
        .returning(runs.c.last_event_id)
    )
    first, now = result.scalar_one() - len(new) + 1, time.time()
    await connection.execute(
        insert(events),
        [
            {"run_id": run_id, "id": id_, "type": e.type, "data": to_json(e), "created_at": now}
            for id_, e in enumerate(new, first)
        ],
    )


async def after(connection: AsyncConnection, run_id: str, last_id: int) -> list[StoredEvent]:
    rows = await connection.execute(
        select(events.c.id, events.c.type, events.c.data)
        .where(events.c.run_id == run_id, events.c.id > last_id)
        .order_by(events.c.id)
        .limit(PAGE)
    )
    return [StoredEvent(*row) for row in rows]


async def next_attempt(connection: AsyncConnection, run_id: str, section_id: str) -> int:
    rows = await connection.scalars(
        select(events.c.data).where(events.c.run_id == run_id, events.c.type == "section_delta")
    )
    deltas = (msgspec.json.decode(row, type=SectionDeltaEvent) for row in rows)
    return 1 + max((d.attempt for d in deltas if d.section_id == section_id), default=0)


async def last_ids(connection: AsyncConnection, run_ids: Collection[str]) -> dict[str, int]:
    rows = await connection.execute(
        select(runs.c.id, runs.c.last_event_id).where(runs.c.id.in_(run_ids))
    )
    return {row.id: row.last_event_id for row in rows}
