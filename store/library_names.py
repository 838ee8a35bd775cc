"""A library's name is only a label."""

from sqlalchemy import update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.store.tables import libraries


async def rename(connection: AsyncConnection, library_id: str, name: str) -> None:
    await connection.execute(update(libraries).where(libraries.c.id == library_id), {"name": name})
