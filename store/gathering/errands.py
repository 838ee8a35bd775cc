"""Lets the Searchers of a run do each thing once between them.

An errand is held under its work item's lease. So it needs no heartbeat of its own: when that
attempt fails or its actor dies, the errand is free for the next one who wants it.
"""

from typing import Literal

from sqlalchemy import ColumnElement, and_, exists, literal_column, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.values import Value
from factdesk.store import leases, locks
from factdesk.store.gathering.tables import errands
from factdesk.store.gathering.upserts import upsert
from factdesk.store.leases import LeaseLost
from factdesk.store.tables import work_items

# Spelled out: inside ON CONFLICT, SQLAlchemy would join the table anew instead of correlating it.
_ALIVE = exists().where(
    leases.holds(literal_column("errands.work_id"), literal_column("errands.lease"))
)


class Holder(Value, frozen=True):
    """One attempt at one work item."""

    run_id: str
    work_id: str
    lease: str


class Errand(Value, frozen=True):
    state: Literal["free", "taken", "held", "done"]  # "taken": just now, by whoever asked
    work_id: str = ""
    outcome: str = ""


async def holder(connection: AsyncConnection, run_id: str, work_id: str) -> Holder:
    mine = select(work_items.c.lease).where(
        work_items.c.id == work_id, work_items.c.status == "leased"
    )
    if (lease := await connection.scalar(mine)) is None:
        raise LeaseLost
    return Holder(run_id, work_id, lease)


async def look(connection: AsyncConnection, run_id: str, key: str) -> Errand:
    query = select(errands.c.work_id, errands.c.outcome, _ALIVE.label("alive"))
    row = (await connection.execute(query.where(_is(run_id, key)))).first()
    if row and row.outcome is not None:
        return Errand("done", row.work_id, row.outcome)
    return Errand("held", row.work_id) if row and row.alive else Errand("free")


async def take(connection: AsyncConnection, by: Holder, key: str) -> Errand:
    """One conditional write picks the winner."""
    # So that the statement begins after a rival's has committed, and sees that rival's lease.
    await locks.hold(connection, "errand", [f"{by.run_id}/{key}"])
    ours = {"work_id": by.work_id, "lease": by.lease}
    row = upsert(connection, errands).values(run_id=by.run_id, key=key, **ours)
    taking = row.on_conflict_do_update(
        index_elements=["run_id", "key"], set_=ours, where=errands.c.outcome.is_(None) & ~_ALIVE
    )
    if await connection.scalar(taking.returning(errands.c.key)):
        return Errand("taken", by.work_id)
    return await look(connection, by.run_id, key)


async def finish(connection: AsyncConnection, by: Holder, key: str, outcome: str) -> None:
    """An attempt that has lost its lease, as when the run is cancelled, leaves nothing."""
    held = update(errands).where(_is(by.run_id, key), errands.c.lease == by.lease, _ALIVE)
    if (await connection.execute(held.values(outcome=outcome))).rowcount != 1:
        raise LeaseLost


def _is(run_id: str, key: str) -> ColumnElement[bool]:
    return and_(errands.c.run_id == run_id, errands.c.key == key)
