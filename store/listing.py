"""Lists of records."""

from sqlalchemy import tuple_
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.people import User
from factdesk.store.records import RECORDS, Record, record_of
from factdesk.store.tables import records
from factdesk.store.users import may_see_records_of


async def page(
    connection: AsyncConnection, user: User, limit: int, after: tuple[float, str] | None
) -> tuple[list[Record], tuple[float, str] | None]:
    """Newest first, with the position from which the next page goes on."""
    query = RECORDS.where(
        may_see_records_of(user, records.c.owner_id), records.c.kind == "research"
    )
    if after:
        query = query.where(tuple_(records.c.created_at, records.c.id) < after)
    query = query.order_by(records.c.created_at.desc(), records.c.id.desc()).limit(limit + 1)
    rows = (await connection.execute(query)).all()
    last = rows[limit - 1] if len(rows) > limit else None
    return [record_of(row) for row in rows[:limit]], (last.created_at, last.id) if last else None
