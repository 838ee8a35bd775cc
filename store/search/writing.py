"""Changes to the index. Each runs inside the caller's write transaction."""

import secrets
from collections.abc import Mapping, Sequence

import msgspec
import numpy as np
from numpy.typing import NDArray
from sqlalchemy import bindparam, delete, func, insert, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.passages import Excerpt, Passage
from factdesk.store import locks
from factdesk.store.search import terms
from factdesk.store.search.tables import scoped, search_terms
from factdesk.store.search.tables import search_libraries as libraries
from factdesk.store.search.tables import search_passages as stored
from factdesk.store.search.tables import search_sources as sources

VECTOR_SCALE = 127  # unit vectors are stored as bytes

# Built once: for a short document, building them costs as much as running them.
_ADD_SOURCE = insert(sources).returning(sources.c.key)
_ADD_PASSAGES = insert(stored).returning(stored.c.id)
_REVISE = (
    update(libraries)
    .where(libraries.c.library_id == bindparam("wanted"))
    .values(revision=libraries.c.revision + 1)
    .returning(libraries.c.key)
)


async def add(
    connection: AsyncConnection, library_id: str, source_id: str, passages: Sequence[Passage]
) -> None:
    """Makes a source searchable by keyword. Its vectors follow in the background."""
    if not passages:
        return
    library = await _revise(connection, library_id)
    origin = msgspec.msgpack.encode(passages[0].origin)
    source = await connection.scalar(
        _ADD_SOURCE,
        {"source_id": source_id, "library": library, "origin": origin},
    )
    rows = [
        {
            "library": library,
            "source": source,
            "length": passage.terms.count(" ") + 1,
            "embedded_by": "",
            "excerpt": msgspec.msgpack.encode(passage.excerpt),
        }
        for passage in passages
    ]
    # Ids rise in the order of insertion, whatever the order they are returned in.
    ids = sorted(await connection.scalars(_ADD_PASSAGES, rows))
    assert source is not None
    await terms.add(
        connection,
        source,
        [
            {"rowid": id_, "title": _own(library, p.title_terms), "body": _own(library, p.terms)}
            for id_, p in zip(ids, passages, strict=True)
        ],
    )


async def lock(connection: AsyncConnection) -> None:
    """Before changing passages that are there already, which may be of several libraries."""
    await locks.hold(connection, "passages")


async def remove(connection: AsyncConnection, source_id: str, only_from: str = "") -> None:
    """From the index of every library, or of the one named."""
    await lock(connection)
    query = select(sources.c.key, sources.c.library).where(sources.c.source_id == source_id)
    if only_from:
        query = query.join(libraries).where(libraries.c.library_id == only_from)
    found = await connection.execute(query)
    for source, library in found.all():
        ids = select(stored.c.id).where(stored.c.source == source)
        await connection.execute(delete(search_terms).where(search_terms.c.rowid.in_(ids)))
        await connection.execute(delete(stored).where(stored.c.source == source))
        await connection.execute(delete(sources).where(sources.c.key == source))
        await connection.execute(
            update(libraries)
            .where(libraries.c.key == library)
            .values(revision=libraries.c.revision + 1)
        )


async def pending(connection: AsyncConnection, library_id: str) -> int:
    """How many of the library's documents still await their vectors."""
    count = await connection.scalar(
        select(func.count(stored.c.source.distinct()))
        .join(libraries, libraries.c.key == stored.c.library)
        .where(libraries.c.library_id == library_id, stored.c.embedded_by == "")
    )
    return count or 0


async def without_vectors(
    connection: AsyncConnection, model: str, limit: int
) -> dict[int, Excerpt]:
    """Passages that `model` has not embedded: new ones first, then those of another model.

    They are of the library with the fewest such, so a short note never waits behind a book.
    """
    others = or_(stored.c.embedded_by < model, stored.c.embedded_by > model)
    for wanted in (stored.c.embedded_by == "", others):
        waiting = select(stored.c.library).where(wanted).group_by(stored.c.library)
        library = await connection.scalar(waiting.order_by(func.count(), stored.c.library).limit(1))
        rows = await connection.execute(
            select(stored.c.id, stored.c.excerpt)
            .where(wanted, stored.c.library == library)
            .order_by(stored.c.id)
            .limit(limit)
        )
        if found := {id_: msgspec.msgpack.decode(body, type=Excerpt) for id_, body in rows}:
            return found
    return {}


async def put_vectors(
    connection: AsyncConnection, model: str, vectors: Mapping[int, NDArray[np.float32]]
) -> None:
    """A passage that was removed meanwhile is passed over: ids are never used twice."""
    await lock(connection)
    for id_, rows in vectors.items():
        packed = np.rint(rows * VECTOR_SCALE).astype(np.int8).tobytes()
        await connection.execute(
            update(stored).where(stored.c.id == id_).values(embedded_by=model, vectors=packed)
        )
    await connection.execute(
        update(libraries)
        .where(libraries.c.key.in_(select(stored.c.library).where(stored.c.id.in_(vectors))))
        .values(vector_revision=libraries.c.vector_revision + 1)
    )


def first_revisions() -> dict[str, int]:
    """At random: after a restore a key is given again, and readers remember the old library's."""
    return {"revision": secrets.randbits(48), "vector_revision": secrets.randbits(48)}


async def _revise(connection: AsyncConnection, library_id: str) -> int:
    await locks.hold(connection, "library", [library_id])
    key = await connection.scalar(_REVISE, {"wanted": library_id})
    if key is None:
        key = await connection.scalar(
            insert(libraries).returning(libraries.c.key),
            {"library_id": library_id, **first_revisions()},
        )
    assert key is not None
    return int(key)


def _own(library: int, terms: str) -> str:
    return " ".join(scoped(library, term) for term in terms.split())
