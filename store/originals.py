"""The files that sources were read from. They lie in the database, so every copy of it has them."""

import hashlib
from collections.abc import Collection

from sqlalchemy import (
    Column,
    Integer,
    LargeBinary,
    Table,
    Text,
    delete,
    exists,
    insert,
    select,
    update,
)
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import NotFound
from factdesk.contracts.people import User
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.values import Value
from factdesk.store.rights import may_read
from factdesk.store.tables import belongs, documents, libraries, metadata, record_sources, sources

PART_BYTES = 1024 * 1024  # a row stays small, so that a backup or a move can go row by row

originals = Table(
    "originals",
    metadata,
    belongs("source_id", "sources", key=True),
    Column("digest", Text, nullable=False),
    Column("size", Integer, nullable=False),
    Column("reader", Integer, nullable=False),  # the version that read it last
)

# The versions of a document share a file; two documents never do, so each can be erased alone.
original_parts = Table(
    "original_parts",
    metadata,
    belongs("document_id", "documents", key=True),
    Column("digest", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)


class Original(Value, frozen=True):
    document_id: str
    digest: str
    size: int


class Outdated(Value, frozen=True):
    library_id: str
    name: str
    source_id: str
    original: Original


_ORIGINAL = sources.c.document_id, originals.c.digest, originals.c.size
_IS_UNNEEDED = ~sources.c.current & ~exists().where(record_sources.c.source_id == sources.c.id)


async def keep(connection: AsyncConnection, card: SourceCard, data: bytes, reader: int) -> None:
    """A file that was only saved anew takes the place of the one before."""
    digest, document_id = hashlib.sha256(data).hexdigest(), card.document_id
    await connection.execute(delete(originals).where(originals.c.source_id == card.id))
    await connection.execute(
        insert(originals),
        {"source_id": card.id, "digest": digest, "size": len(data), "reader": reader},
    )
    parts = original_parts.c
    is_kept = exists().where(parts.document_id == document_id, parts.digest == digest)
    if not await connection.scalar(select(is_kept)):
        for position, at in enumerate(range(0, len(data), PART_BYTES)):
            row = {"document_id": document_id, "digest": digest, "position": position}
            await connection.execute(
                insert(original_parts), row | {"data": data[at : at + PART_BYTES]}
            )


async def pass_on(connection: AsyncConnection, old_id: str, new_id: str) -> None:
    """Gives a version's file to its successor, which differs only in what it may be used for."""
    found = await connection.execute(select(originals).where(originals.c.source_id == old_id))
    if row := found.mappings().first():
        await connection.execute(insert(originals), {**row, "source_id": new_id})


async def for_user(
    connection: AsyncConnection, user: User, source_id: str, *, as_file: bool
) -> Original | None:
    """Whoever may read the current version may see its pages. Only its owner gets an earlier one,
    or the file itself if part of it was not read: that part may be hidden for a reason."""
    is_open = sources.c.current & sources.c.skipped.is_(None) if as_file else sources.c.current
    found = await connection.execute(
        select(*_ORIGINAL)
        .select_from(originals.join(sources).join(documents).join(libraries))
        .where(sources.c.id == source_id, may_read(user, source_id))
        .where((libraries.c.owner_id == user.id) | is_open)
    )
    return Original(*row) if (row := found.first()) else None


async def of_source(connection: AsyncConnection, source_id: str) -> Original | None:
    """Whoever it belongs to: for a figure that goes with a quote which its reader may see."""
    query = select(*_ORIGINAL).select_from(originals.join(sources)).where(sources.c.id == source_id)
    return Original(*row) if (row := (await connection.execute(query)).first()) else None


async def content(connection: AsyncConnection, original: Original) -> bytes:
    parts = original_parts.c
    found = await connection.scalars(
        select(parts.data)
        .where(parts.document_id == original.document_id, parts.digest == original.digest)
        .order_by(parts.position)
    )
    if len(data := b"".join(found)) != original.size:
        raise NotFound("the file is no longer kept")
    return data


async def outdated(connection: AsyncConnection, reader: int, limit: int) -> list[Outdated]:
    """Current versions that an earlier reader made."""
    rows = await connection.execute(
        select(documents.c.library_id, documents.c.name, sources.c.id, *_ORIGINAL)
        .select_from(originals.join(sources).join(documents))
        .where(sources.c.current, originals.c.reader < reader)
        .limit(limit)
    )
    return [Outdated(row[0], row[1], row[2], Original(*row[3:])) for row in rows]


async def note_read(connection: AsyncConnection, source_id: str, reader: int) -> None:
    await connection.execute(
        update(originals).where(originals.c.source_id == source_id).values(reader=reader)
    )


async def with_unneeded(connection: AsyncConnection, limit: int) -> list[str]:
    query = select(sources.c.document_id).join(originals).where(_IS_UNNEEDED)
    return list(await connection.scalars(query.distinct().limit(limit)))


async def drop_unneeded(connection: AsyncConnection, document_ids: Collection[str]) -> None:
    """The files of replaced and withdrawn versions, unless a record rests on them."""
    unneeded = select(sources.c.id).where(sources.c.document_id.in_(document_ids), _IS_UNNEEDED)
    await connection.execute(delete(originals).where(originals.c.source_id.in_(unneeded)))
    parts = original_parts.c
    is_used = exists().where(
        originals.c.source_id == sources.c.id,
        sources.c.document_id == parts.document_id,
        originals.c.digest == parts.digest,
    )
    await connection.execute(
        delete(original_parts).where(parts.document_id.in_(document_ids), ~is_used)
    )


async def erase(connection: AsyncConnection, document_id: str) -> None:
    versions = select(sources.c.id).where(sources.c.document_id == document_id)
    await connection.execute(delete(originals).where(originals.c.source_id.in_(versions)))
    await connection.execute(
        delete(original_parts).where(original_parts.c.document_id == document_id)
    )
