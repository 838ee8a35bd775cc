"""Lets the Searchers of a run do each thing once between them.

An errand is held under its work item's lease. So it needs no heartbeat of its own: when that
attempt fails or its actor dies, the errand is free for the next one who wants it.
"""

from typing import Literal

from sqlalchemy import ColumnElement, and_, delete, exists, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import WrongState
from factdesk.contracts.values import Value
from factdesk.store import runs
from factdesk.store.gathering.tables import errands
from factdesk.store.tables import work_items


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
    lease = await connection.scalar(select(work_items.c.lease).where(_leased(work_id)))
    if lease is None:
        raise _lost()
    return Holder(run_id, work_id, lease)


async def look(connection: AsyncConnection, run_id: str, key: str) -> Errand:
    alive = exists().where(_leased(errands.c.work_id), work_items.c.lease == errands.c.lease)
    query = select(errands.c.work_id, errands.c.outcome, alive.label("alive"))
    row = (await connection.execute(query.where(_is(run_id, key)))).first()
    if row and row.outcome is not None:
        return Errand("done", row.work_id, row.outcome)
    return Errand("held", row.work_id) if row and row.alive else Errand("free")


async def take(connection: AsyncConnection, by: Holder, key: str) -> Errand:
    await _hold_run(connection, by)
    errand = await look(connection, by.run_id, key)
    if errand.state != "free":
        return errand
    await connection.execute(delete(errands).where(_is(by.run_id, key)))
    await connection.execute(
        insert(errands), {"run_id": by.run_id, "key": key, "work_id": by.work_id, "lease": by.lease}
    )
    return Errand("taken", by.work_id)


async def finish(connection: AsyncConnection, by: Holder, key: str, outcome: str) -> None:
    await _hold_run(connection, by)
    await connection.execute(update(errands).where(_is(by.run_id, key)).values(outcome=outcome))


async def _hold_run(connection: AsyncConnection, by: Holder) -> None:
    """The run's lock puts its Searchers in line. One that has lost its lease writes nothing."""
    live = await runs.live(connection, by.run_id)
    if not live or await holder(connection, by.run_id, by.work_id) != by:
        raise _lost()


def _leased(work_id: object) -> ColumnElement[bool]:
    return and_(work_items.c.id == work_id, work_items.c.status == "leased")


def _is(run_id: str, key: str) -> ColumnElement[bool]:
    return and_(errands.c.run_id == run_id, errands.c.key == key)


def _lost() -> WrongState:
    return WrongState("this search has been stopped, or given to another attempt")
