"""Work items that belong to a user and to no run. Their subject is a map's or a review's id."""

from typing import NamedTuple

import msgspec
from sqlalchemy import ColumnElement, and_, delete, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.orders import Order, Result, StoredRequest
from factdesk.contracts.standalone import MapRequest
from factdesk.contracts.states import OPEN_WORK, Role, WorkStatus
from factdesk.contracts.values import digest_of
from factdesk.store import locks, work_items
from factdesk.store.tables import work_items as table

_item = table.c
IS_STANDALONE = _item.run_id.is_(None)
_ENDED = and_(IS_STANDALONE, _item.status.not_in(OPEN_WORK))


class ItemState(NamedTuple):
    id: str
    status: WorkStatus
    result: Result | None


async def order(
    connection: AsyncConnection, owner_id: str, subject: str, request: StoredRequest
) -> str:
    ordered = Order(digest_of(request), request, subject)
    return (await work_items.enqueue(connection, "", ordered, owner_id)).id


async def queued_for(connection: AsyncConnection, request: MapRequest) -> str | None:
    """An item that has not begun will read its input as it is now, so a caller may share it."""
    same = (IS_STANDALONE, _item.key == digest_of(request), _item.status == "queued")
    found: str | None = await connection.scalar(select(_item.id).where(*same).limit(1))
    return found


async def get(connection: AsyncConnection, work_id: str) -> ItemState | None:
    return await _first(connection, _item.id == work_id)


async def open_of(connection: AsyncConnection, role: Role, owner_id: str) -> ItemState | None:
    return await _first(connection, is_open(role, owner_id))


def is_open(role: Role, owner_id: ColumnElement[str] | str) -> ColumnElement[bool]:
    return and_(_item.status.in_(OPEN_WORK), _item.role == role, _item.owner_id == owner_id)


async def cancel(connection: AsyncConnection, work_id: str) -> None:
    await work_items.cancel(connection, _item.id == work_id)


async def cancel_about(connection: AsyncConnection, subject: str) -> None:
    await work_items.cancel(connection, IS_STANDALONE & (_item.subject == subject))


async def forget(connection: AsyncConnection, subject: str | None = None) -> None:
    """Deletes ended items, whose requests and errors may hold words that are being removed."""
    about = [_item.subject == subject] if subject else []
    await connection.execute(delete(table).where(_ENDED, *about))


async def prune(connection: AsyncConnection, ordered_before: float) -> int:
    """Deletes ended items that nobody waits for any more. Dead letters stay."""
    old = (_ENDED, _item.status != "dead", _item.created_at < ordered_before)
    return await locks.sweep(connection, table, *old)


async def _first(connection: AsyncConnection, which: ColumnElement[bool]) -> ItemState | None:
    query = select(_item.id, _item.status, _item.result).where(which).limit(1)
    if (row := (await connection.execute(query)).first()) is None:
        return None
    result = msgspec.json.decode(row.result, type=Result) if row.result else None
    return ItemState(row.id, row.status, result)
