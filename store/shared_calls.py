"""Lets the attempts of a run make each call once between them: a search, a fetch, a model's step.

A call is held under its work item's lease, so it needs no heartbeat of its own. When that attempt
fails or its actor dies, the call is free for the next one who wants it.
"""

from typing import Literal

from sqlalchemy import ColumnElement, and_, exists, literal_column, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.values import Value
from factdesk.store import leases, locks
from factdesk.store.gathering.tables import shared_calls
from factdesk.store.leases import Lease, LeaseLost
from factdesk.store.upserts import upsert

# Spelled out: inside ON CONFLICT, SQLAlchemy would join the table anew instead of correlating it.
_ALIVE = exists().where(
    leases.holds(literal_column("errands.work_id"), literal_column("errands.lease"))
)


class SharedCall(Value, frozen=True):
    state: Literal["free", "taken", "held", "done"]  # "taken": just now, by whoever asked
    work_id: str = ""
    outcome: str = ""


async def look(connection: AsyncConnection, run_id: str, key: str) -> SharedCall:
    query = select(shared_calls.c.work_id, shared_calls.c.outcome, _ALIVE.label("alive"))
    row = (await connection.execute(query.where(_is(run_id, key)))).first()
    if row and row.outcome is not None:
        return SharedCall("done", row.work_id, row.outcome)
    return SharedCall("held", row.work_id) if row and row.alive else SharedCall("free")


async def take(connection: AsyncConnection, run_id: str, lease: Lease, key: str) -> SharedCall:
    """One conditional write picks the winner."""
    # So that the statement begins after a rival's has committed, and sees that rival's lease.
    await locks.hold(connection, "errand", [f"{run_id}/{key}"])
    ours = {"work_id": lease.work_id, "lease": lease.token}
    row = upsert(connection, shared_calls).values(run_id=run_id, key=key, **ours)
    taking = row.on_conflict_do_update(
        index_elements=["run_id", "key"],
        set_=ours,
        where=shared_calls.c.outcome.is_(None) & ~_ALIVE,
    )
    if await connection.scalar(taking.returning(shared_calls.c.key)):
        return SharedCall("taken", lease.work_id)
    return await look(connection, run_id, key)


async def finish(
    connection: AsyncConnection, run_id: str, lease: Lease, key: str, outcome: str
) -> None:
    """An attempt that has lost its lease, as when the run is cancelled, leaves nothing."""
    held = update(shared_calls).where(_is(run_id, key), shared_calls.c.lease == lease.token, _ALIVE)
    if (await connection.execute(held.values(outcome=outcome))).rowcount != 1:
        raise LeaseLost


def _is(run_id: str, key: str) -> ColumnElement[bool]:
    return and_(shared_calls.c.run_id == run_id, shared_calls.c.key == key)
