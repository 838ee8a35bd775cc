"""The event log. Ids are given in the transaction that causes the events, so there is no gap."""

import time
from collections.abc import Collection, Sequence
from typing import NamedTuple

import msgspec
from sqlalchemy import bindparam, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.events import Event, SectionDeltaEvent
from factdesk.store.tables import events, runs
from factdesk.store.values import to_json

PAGE = 500

# Every hand-off runs these, and building a statement costs more than running it.
_COUNT_ON = (
    update(runs)
    .where(runs.c.id == bindparam("run"))
    .values(last_event_id=runs.c.last_event_id + bindparam("added"))
    .returning(runs.c.last_event_id)
)
_ADD = insert(events)
_AFTER = (
    select(events.c.id, events.c.type, events.c.data)
    .where(events.c.run_id == bindparam("run"), events.c.id > bindparam("last"))
    .order_by(events.c.id)
    .limit(PAGE)
)
_LAST_IDS = select(runs.c.id, runs.c.last_event_id).where(runs.c.id.in_(bindparam("runs")))


class StoredEvent(NamedTuple):
    id: int
    type: str
    data: str  # JSON


async def append(connection: AsyncConnection, run_id: str, new: Sequence[Event]) -> None:
    if not new:
        return
    result = await connection.execute(_COUNT_ON, {"run": run_id, "added": len(new)})
    first, now = result.scalar_one() - len(new) + 1, time.time()
    await connection.execute(
        _ADD,
        [
            {"run_id": run_id, "id": id_, "type": e.type, "data": to_json(e), "created_at": now}
            for id_, e in enumerate(new, first)
        ],
    )


async def after(connection: AsyncConnection, run_id: str, last_id: int) -> list[StoredEvent]:
    rows = await connection.execute(_AFTER, {"run": run_id, "last": last_id})
    return [StoredEvent(*row) for row in rows]


async def next_attempt(connection: AsyncConnection, run_id: str, section_id: str) -> int:
    rows = await connection.scalars(
        select(events.c.data).where(events.c.run_id == run_id, events.c.type == "section_delta")
    )
    deltas = (msgspec.json.decode(row, type=SectionDeltaEvent) for row in rows)
    return 1 + max((d.attempt for d in deltas if d.section_id == section_id), default=0)


async def last_ids(connection: AsyncConnection, run_ids: Collection[str]) -> dict[str, int]:
    rows = await connection.execute(_LAST_IDS, {"runs": list(run_ids)})
    return {row.id: row.last_event_id for row in rows}
