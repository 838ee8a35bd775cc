"""Users' own templates, kept as the TOML that they wrote."""

import time

from sqlalchemy import Column, Double, ForeignKey, Table, Text, delete, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.store import locks
from factdesk.store.tables import metadata

templates = Table(
    "templates",
    metadata,
    Column("user_id", Text, ForeignKey("users.id", ondelete="CASCADE"), primary_key=True),
    Column("name", Text, primary_key=True),
    Column("source", Text, nullable=False),
    Column("updated_at", Double, nullable=False),
)


async def source_of(connection: AsyncConnection, user_id: str, name: str) -> str | None:
    """Returns a user's template as TOML, or None. No user can take a built-in template's name."""
    source: str | None = await connection.scalar(
        select(templates.c.source).where(templates.c.user_id == user_id, templates.c.name == name)
    )
    return source


async def owned(connection: AsyncConnection, user_id: str) -> dict[str, str]:
    """Returns the TOML of each of the user's templates, by name."""
    await locks.hold(connection, "templates", [user_id])
    query = select(templates.c.name, templates.c.source).where(templates.c.user_id == user_id)
    return dict((await connection.execute(query.order_by(templates.c.name))).all())


async def save(connection: AsyncConnection, user_id: str, name: str, source: str) -> None:
    await remove(connection, user_id, name)
    await connection.execute(
        insert(templates).values(user_id=user_id, name=name, source=source, updated_at=time.time())
    )


async def remove(connection: AsyncConnection, user_id: str, name: str) -> bool:
    await locks.hold(connection, "templates", [user_id])
    removed = await connection.execute(
        delete(templates).where(templates.c.user_id == user_id, templates.c.name == name)
    )
    return removed.rowcount == 1
