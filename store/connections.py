"""The models and search services that an admin added while the server ran, keys included."""

import time
from typing import Literal, NamedTuple

from sqlalchemy import Column, Double, Table, Text, delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.store import locks
from factdesk.store.tables import metadata

ConnectionKind = Literal["model", "service", "knowledge_base"]

connections = Table(
    "connections",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("settings", Text, nullable=False),
    Column("created_at", Double, nullable=False),
)


class StoredConnection(NamedTuple):
    kind: ConnectionKind
    name: str
    settings: str  # JSON

    def __repr__(self) -> str:
        return f"Stored({self.kind}, {self.name})"


async def listed(connection: AsyncConnection) -> list[StoredConnection]:
    """Returns the connections, oldest first. A writer holds them until its transaction ends."""
    await locks.hold(connection, "origin", ["connections"])
    query = select(connections.c.kind, connections.c.name, connections.c.settings)
    return [
        StoredConnection(*row) for row in await connection.execute(query.order_by("created_at"))
    ]


async def add(connection: AsyncConnection, new: StoredConnection) -> None:
    await connection.execute(insert(connections), {**new._asdict(), "created_at": time.time()})


async def change(connection: AsyncConnection, new: StoredConnection) -> None:
    query = update(connections).filter_by(kind=new.kind, name=new.name)
    await connection.execute(query.values(settings=new.settings))


async def remove(connection: AsyncConnection, old: StoredConnection) -> None:
    await connection.execute(delete(connections).filter_by(kind=old.kind, name=old.name))
