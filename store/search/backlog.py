"""The passages that await their vectors: which go next, and how long the rest will take.

Work is counted in terms, which is what a passage's `length` is.
"""

import time
from collections.abc import Collection, Mapping
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, bindparam, func, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.passages import Excerpt
from factdesk.contracts.values import Value
from factdesk.store.search import writing
from factdesk.store.search.tables import search_libraries as libraries
from factdesk.store.search.tables import search_passages as stored
from factdesk.store.search.tables import search_sources as sources
from factdesk.store.search.vectors import packed

SMOOTHING = 0.15  # the share of the speed that the latest batch decides
OUTLIER = 4  # a speed this many times too slow was measured while the model loaded

_PUT = update(stored).where(stored.c.id == bindparam("passage"))


class Backlog(NamedTuple):
    key: int
    library_id: str
    embedder: str
    waiting: int


class Progress(Value, frozen=True):
    pending: int = 0  # documents
    done: float = 1.0  # the share of the text that has its vectors
    seconds_left: float | None = 0.0  # None until a speed has been measured


async def backlogs(connection: AsyncConnection, unless_embedded_by: str | None) -> list[Backlog]:
    """The smallest first, so that a short note never waits behind a book. None lists them all."""
    query = select(*(libraries.c[name] for name in Backlog._fields))
    if unless_embedded_by is not None:
        query = query.where(
            or_(libraries.c.waiting > 0, libraries.c.embedder != unless_embedded_by)
        )
    found = await connection.execute(query.order_by(libraries.c.waiting, libraries.c.key))
    return [Backlog(*row) for row in found]


async def next_passages(
    connection: AsyncConnection, library: int, model: str, limit: int
) -> dict[int, Excerpt]:
    """Of the documents last asked about, else new ones, else those that another model embedded."""
    is_stale = stored.c.embedded_by != model
    waits = select(stored.c.id).where(stored.c.source == sources.c.key, is_stale).exists()
    asked = await connection.scalar(
        select(sources.c.key)
        .where(sources.c.library == library, sources.c.asked_at.is_not(None), waits)
        .order_by(sources.c.asked_at.desc(), sources.c.key)
        .limit(1)
    )
    excerpts = select(stored.c.id, stored.c.excerpt).limit(limit)
    own = excerpts.where(stored.c.library == library)
    queries = [own.where(stored.c.embedded_by == "").order_by(stored.c.id), own.where(is_stale)]
    if asked is not None:
        queries = [excerpts.where(stored.c.source == asked, is_stale).order_by(stored.c.id)]
    for query in queries:
        rows = await connection.execute(query)
        if found := {id_: msgspec.msgpack.decode(body, type=Excerpt) for id_, body in rows}:
            return found
    return {}


async def put_first(connection: AsyncConnection, source_ids: Collection[str]) -> None:
    await writing.lock(connection)
    await connection.execute(
        update(sources).where(sources.c.source_id.in_(source_ids)).values(asked_at=time.time())
    )


async def put_vectors(
    connection: AsyncConnection,
    library: int,
    model: str,
    vectors: Mapping[int, NDArray[np.float32]],
    seconds: float = 0,
) -> None:
    """Also makes `model` the library's embedder. Ids are never used twice, so a passage that was
    removed meanwhile is passed over."""
    await writing.lock(connection)
    its = update(libraries).where(libraries.c.key == library)
    # Holding the row first keeps an upload from slipping past the count below.
    revised = its.values(vector_revision=libraries.c.vector_revision + 1)
    found = await connection.execute(
        revised.returning(libraries.c.embedder, libraries.c.seconds_a_term)
    )
    embedder, speed = found.first() or ("", None)
    speed = speed if embedder == model else None
    if vectors:
        rows = [
            {"passage": id_, "embedded_by": model, "vectors": packed(vector)}
            for id_, vector in vectors.items()
        ]
        await connection.execute(_PUT, rows)
        speed = _smoothed(
            speed, seconds / max(await _terms(connection, stored.c.id.in_(vectors)), 1)
        )
    waiting = await _terms(connection, stored.c.library == library, stored.c.embedded_by != model)
    await connection.execute(its.values(embedder=model, waiting=waiting, seconds_a_term=speed))
    if not waiting:
        asked = (sources.c.library == library) & sources.c.asked_at.is_not(None)
        await connection.execute(update(sources).where(asked).values(asked_at=None))


async def progress(
    connection: AsyncConnection, library_id: str, needed: Collection[str] | None = None
) -> Progress:
    """Of the library, or of its `needed` sources."""
    found = await connection.execute(select(libraries).where(libraries.c.library_id == library_id))
    if (library := found.first()) is None or not library.waiting:
        return Progress()
    is_stale = stored.c.embedded_by == ""
    if library.embedder:
        is_stale = stored.c.embedded_by != library.embedder
    counted = (
        select(
            stored.c.source,
            func.sum(stored.c.length).label("terms"),
            func.sum(stored.c.length).filter(is_stale).label("waiting"),
        )
        .where(stored.c.library == library.key)
        .group_by(stored.c.source)
        .subquery()
    )
    query = select(sources.c.source_id, counted.c.terms, counted.c.waiting)
    found = await connection.execute(query.join(counted, counted.c.source == sources.c.key))
    documents = [row for row in found if needed is None or row.source_id in needed]
    if not (waiting := [int(row.waiting) for row in documents if row.waiting]):
        return Progress()
    speed = library.seconds_a_term or await connection.scalar(
        select(func.min(libraries.c.seconds_a_term))
    )
    ahead = await connection.scalar(
        select(func.sum(libraries.c.waiting)).where(libraries.c.waiting < library.waiting)
    )
    done = 1 - sum(waiting) / sum(int(row.terms) for row in documents)
    seconds = None if speed is None else round(speed * (sum(waiting) + int(ahead or 0)), 1)
    return Progress(len(waiting), int(done * 1000) / 1000, seconds)


async def _terms(connection: AsyncConnection, *which: ColumnElement[bool]) -> int:
    return int(await connection.scalar(select(func.sum(stored.c.length)).where(*which)) or 0)


def _smoothed(known: float | None, latest: float) -> float:
    if known is None or known > OUTLIER * latest:
        return latest
    return known + SMOOTHING * (min(latest, OUTLIER * known) - known)
