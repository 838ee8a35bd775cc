"""Documents and passages chosen one by one: a user's basket, and a record's own selection."""

import time

from sqlalchemy import delete, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.task import Material
from factdesk.store import locks
from factdesk.store.libraries import RECORD_ORIGIN
from factdesk.store.search.tables import search_libraries, search_sources
from factdesk.store.tables import basket, libraries
from factdesk.store.values import new_id


async def in_basket(connection: AsyncConnection, user_id: str) -> dict[str, Material]:
    await locks.hold(connection, "basket", [user_id])
    rows = await connection.execute(
        select(basket).where(basket.c.user_id == user_id).order_by(basket.c.created_at)
    )
    return {row.id: Material(row.source_id, row.span_start, row.span_end) for row in rows}


async def put_in_basket(connection: AsyncConnection, user_id: str, material: Material) -> str:
    item_id = new_id("bsk")
    await connection.execute(
        insert(basket).values(
            id=item_id,
            user_id=user_id,
            source_id=material.source_id,
            span_start=material.start,
            span_end=material.end,
            created_at=time.time(),
        )
    )
    return item_id


async def empty_basket(
    connection: AsyncConnection, user_id: str, item_id: str | None = None
) -> int:
    query = delete(basket).where(basket.c.user_id == user_id)
    removed = await connection.execute(query.where(basket.c.id == item_id) if item_id else query)
    return removed.rowcount


async def selection_of(connection: AsyncConnection, owner_id: str, record_id: str) -> str:
    """A library with no documents of its own: its index points at other libraries' snapshots."""
    await locks.hold(connection, "origin", [RECORD_ORIGIN + record_id])
    own = {"owner_id": owner_id, "origin": RECORD_ORIGIN + record_id}
    if known := await connection.scalar(select(libraries.c.id).filter_by(**own)):
        return str(known)
    library_id = new_id("lib")
    await connection.execute(
        insert(libraries).values(id=library_id, name="", created_at=time.time(), **own)
    )
    return library_id


async def indexed_in(connection: AsyncConnection, library_id: str) -> set[str]:
    await locks.hold(connection, "library", [library_id])
    query = select(search_sources.c.source_id).join(search_libraries)
    return set(await connection.scalars(query.where(search_libraries.c.library_id == library_id)))
