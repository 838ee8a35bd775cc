"""Changes to the index. Each runs inside the caller's write transaction."""

import secrets
from collections.abc import Sequence

import msgspec
from sqlalchemy import bindparam, delete, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.passages import Passage
from factdesk.store import locks
from factdesk.store.search import terms
from factdesk.store.search.tables import scoped, search_terms
from factdesk.store.search.tables import search_libraries as libraries
from factdesk.store.search.tables import search_passages as stored
from factdesk.store.search.tables import search_sources as sources

# Built once: for a short document, building them costs as much as running them.
_ADD_SOURCE = insert(sources).returning(sources.c.key)
_ADD_PASSAGES = insert(stored).returning(stored.c.id)
_REVISE = (
    update(libraries)
    .where(libraries.c.library_id == bindparam("wanted"))
    .values(revision=libraries.c.revision + 1, waiting=libraries.c.waiting + bindparam("terms"))
    .returning(libraries.c.key)
)


async def add(
    connection: AsyncConnection, library_id: str, source_id: str, passages: Sequence[Passage]
) -> None:
    """Makes a source searchable by keyword. Its vectors follow in the background."""
    if not passages:
        return
    lengths = [passage.terms.count(" ") + 1 for passage in passages]
    library = await _revise(connection, library_id, sum(lengths))
    origin = msgspec.msgpack.encode(passages[0].origin)
    source = await connection.scalar(
        _ADD_SOURCE,
        {"source_id": source_id, "library": library, "origin": origin},
    )
    rows = [
        {
            "library": library,
            "source": source,
            "length": length,
            "embedded_by": "",
            "excerpt": msgspec.msgpack.encode(passage.excerpt),
        }
        for passage, length in zip(passages, lengths, strict=True)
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


def first_revisions() -> dict[str, int]:
    """At random: after a restore a key is given again, and readers remember the old library's."""
    return {"revision": secrets.randbits(48), "vector_revision": secrets.randbits(48)}


async def _revise(connection: AsyncConnection, library_id: str, terms: int) -> int:
    await locks.hold(connection, "library", [library_id])
    key = await connection.scalar(_REVISE, {"wanted": library_id, "terms": terms})
    if key is None:
        key = await connection.scalar(
            insert(libraries).returning(libraries.c.key),
            {"library_id": library_id, "waiting": terms, **first_revisions()},
        )
    assert key is not None
    return int(key)


def _own(library: int, terms: str) -> str:
    return " ".join(scoped(library, term) for term in terms.split())
