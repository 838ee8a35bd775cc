"""What is left of a purge: who did it, when and why. It holds ids and digests, never words."""

import time
from typing import Literal

import msgspec
from sqlalchemy import insert, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.values import Value
from factdesk.store.admin_tables import purged_sources, tombstones
from factdesk.store.values import to_json


class Resealed(Value, frozen=True):
    """A package version that was rewritten. Earlier decisions and exports name `before`."""

    record_id: str
    version: int
    before: str
    after: str


class Tombstone(Value, frozen=True):
    id: str  # of the document or the record
    kind: Literal["document", "record"]
    owner_id: str
    person: str
    time: str
    reason: str
    source_ids: tuple[str, ...] = ()
    resealed: tuple[Resealed, ...] = ()


async def add(connection: AsyncConnection, tombstone: Tombstone) -> None:
    row = {"id": tombstone.id, "tombstone": to_json(tombstone), "created_at": time.time()}
    await connection.execute(insert(tombstones), row)
    if rows := [{"id": id_, "tombstone_id": tombstone.id} for id_ in tombstone.source_ids]:
        await connection.execute(insert(purged_sources), rows)


async def of(connection: AsyncConnection, id_: str) -> Tombstone | None:
    """Finds a tombstone by the id of a record, of a document, or of one of its versions."""
    by_source = select(purged_sources.c.tombstone_id).where(purged_sources.c.id == id_)
    stored = await connection.scalar(
        select(tombstones.c.tombstone).where(
            or_(tombstones.c.id == id_, tombstones.c.id.in_(by_source))
        )
    )
    return msgspec.json.decode(stored, type=Tombstone) if stored else None


async def newest_first(connection: AsyncConnection) -> list[Tombstone]:
    query = select(tombstones.c.tombstone).order_by(tombstones.c.created_at.desc())
    return [msgspec.json.decode(row, type=Tombstone) for row in await connection.scalars(query)]
