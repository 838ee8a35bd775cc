"""The one lease: an attempt holds a work item under a token, until a time that it keeps renewing.

Whatever an attempt writes, it writes under its lease: a step's result, a page fetched for a run, a
built map, a batch of a story review. So an attempt that was cancelled or replaced leaves nothing.
"""

import secrets
import time
from typing import Any

from sqlalchemy import ColumnElement, Row, and_, bindparam, exists, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import WrongState
from factdesk.contracts.values import Value
from factdesk.store.tables import work_items

_item = work_items.c


def holds(
    work_id: ColumnElement[str] | str, token: ColumnElement[str] | str
) -> ColumnElement[bool]:
    """A lease holds past its time, until it is swept: its holder may merely be slow."""
    return and_(_item.id == work_id, _item.status == "leased", _item.lease == token)


# Every hand-off runs these, and building a statement costs more than running it.
_TAKE = (
    update(work_items)
    .where(_item.id == bindparam("work"), _item.status == "queued")
    .values(status="leased", attempts=_item.attempts + 1)
    .returning(work_items)
)
_CHANGE = update(work_items).where(holds(bindparam("work"), bindparam("token")))


class Lease(Value, frozen=True):
    work_id: str
    token: str


class LeaseLost(WrongState):
    code = "lease_lost"

    def __init__(self) -> None:
        super().__init__("this work has been stopped, or given to another attempt")


async def take(connection: AsyncConnection, work_id: str, seconds: float) -> Row[Any] | None:
    """The item's row, or None if the item is not queued."""
    values = {"work": work_id, "lease": secrets.token_hex(8), "lease_until": time.time() + seconds}
    return (await connection.execute(_TAKE, values)).first()


async def renew(connection: AsyncConnection, lease: Lease, seconds: float) -> bool:
    return await change(connection, lease, lease_until=time.time() + seconds)


async def change(connection: AsyncConnection, lease: Lease, **values: object) -> bool:
    """Writes to the item's row. False if the lease is lost."""
    held = {"work": lease.work_id, "token": lease.token}
    return (await connection.execute(_CHANGE, held | values)).rowcount == 1


async def is_held(connection: AsyncConnection, lease: Lease) -> bool:
    return bool(await connection.scalar(select(exists().where(holds(lease.work_id, lease.token)))))


async def require(connection: AsyncConnection, lease: Lease) -> None:
    """Raises LeaseLost. Otherwise nobody can take the lease away until the transaction ends."""
    held = select(_item.id).where(holds(lease.work_id, lease.token))
    if await connection.scalar(held.with_for_update()) is None:
        raise LeaseLost


def has_expired() -> ColumnElement[bool]:
    return and_(_item.status == "leased", _item.lease_until < time.time())


def is_running() -> ColumnElement[bool]:
    return and_(_item.status == "leased", _item.lease_until >= time.time())
