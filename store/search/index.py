"""Reading the index.

Passages are numbered from 0 within a `Collection`, so that a search can score them all as arrays.
Postings are read term by term as bound values: no text of a user's is ever parsed as a query.
"""

from collections import OrderedDict
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

import msgspec
import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.passages import Excerpt, Origin
from factdesk.contracts.sources import Source
from factdesk.store import sources as snapshots
from factdesk.store.database import Database
from factdesk.store.search import terms
from factdesk.store.search.tables import scoped
from factdesk.store.search.tables import search_libraries as libraries
from factdesk.store.search.tables import search_passages as stored
from factdesk.store.search.tables import search_sources as sources
from factdesk.store.search.writing import VECTOR_SCALE
from factdesk.store.tables import documents as files
from factdesk.store.tables import sources as versions

Numbers = NDArray[np.int64]
Weights = NDArray[np.float32]

REMEMBERED_COLLECTIONS = 4
VECTOR_ROWS_AT_ONCE = 8192
EXCERPTS_AT_ONCE = 8192


@dataclass(frozen=True)
class Postings:
    """The passages that hold one term."""

    rows: Numbers
    in_body: Numbers  # how often, for each of `rows`
    in_title: Numbers


@dataclass(frozen=True)
class _Vectors:
    version: object
    rows: Numbers  # the passages that have vectors
    starts: Numbers  # where each one's statements begin in `matrix`
    matrix: NDArray[np.int8]


@dataclass(eq=False)
class Layout:
    """What is kept in memory of some libraries for as long as they are unchanged."""

    source_ids: list[str]
    document_ids: list[str]  # which a new version keeps
    names: list[str]  # of their files
    origins: list[Origin]
    ids: Numbers  # this and the rest have one entry for each passage
    documents: Numbers  # places in `source_ids` and `origins`
    lengths: Numbers
    vectors: _Vectors | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Likeness:
    """How close in meaning each statement is to one query."""

    best: Weights  # for each passage, of its closest statement; 0 where it has no vectors
    embedded: NDArray[np.bool_]
    _starts: Numbers
    _cosines: Weights

    def of(self, row: int, statement: int) -> float:
        return float(self._cosines[self._starts[row] + statement]) if self.embedded[row] else 0.0


class Collection:
    """The passages of some libraries, as they were when it was opened."""

    def __init__(
        self, connection: AsyncConnection, vector_revisions: dict[int, int], layout: Layout
    ) -> None:
        self.layout = layout
        self._connection = connection
        self._libraries = vector_revisions
        self._postings: dict[str, Postings] = {}
        self._excerpts: dict[int, Excerpt] = {}

    def __len__(self) -> int:
        return len(self.layout.ids)

    def origin(self, row: int) -> Origin:
        return self.layout.origins[int(self.layout.documents[row])]

    def source_id(self, row: int) -> str:
        return self.layout.source_ids[int(self.layout.documents[row])]

    async def source(self, document: int) -> Source:
        return await snapshots.get(self._connection, self.layout.source_ids[document])

    async def postings(self, term: str) -> Postings:
        if term not in self._postings:
            lists = [
                await terms.places(self._connection, scoped(library, term))
                for library in self._libraries
            ]
            places = np.fromstring(" ".join(filter(None, lists)), np.int64, sep=" ")
            ids, which, counts = np.unique(places // 2, return_inverse=True, return_counts=True)
            in_title = np.bincount(which, places % 2, len(ids)).astype(np.int64)
            rows = np.searchsorted(self.layout.ids, ids)
            self._postings[term] = Postings(rows, counts - in_title, in_title)
        return self._postings[term]

    async def excerpts(self, rows: Iterable[int]) -> dict[int, Excerpt]:
        rows = list(rows)
        new = {int(self.layout.ids[row]): row for row in rows if row not in self._excerpts}
        for at in range(0, len(new), EXCERPTS_AT_ONCE):
            some = list(new)[at : at + EXCERPTS_AT_ONCE]
            found = await self._connection.execute(
                select(stored.c.id, stored.c.excerpt).where(stored.c.id.in_(some))
            )
            for id_, body in found:
                self._excerpts[new[id_]] = msgspec.msgpack.decode(body, type=Excerpt)
        return {row: self._excerpts[row] for row in rows}

    async def has_vectors(self, model: str) -> bool:
        embedded = stored.c.library.in_(self._libraries) & (stored.c.embedded_by == model)
        return bool(await self._connection.scalar(select(stored.c.id).where(embedded).limit(1)))

    async def likeness(self, model: str, query: Weights) -> Likeness:
        vectors = await self._vectors(model, len(query))
        cosines = np.empty(len(vectors.matrix), np.float32)
        for at in range(0, len(cosines), VECTOR_ROWS_AT_ONCE):
            part = slice(at, at + VECTOR_ROWS_AT_ONCE)
            cosines[part] = np.einsum("ij,j", vectors.matrix[part], query / VECTOR_SCALE)
        best, starts = np.zeros(len(self), np.float32), np.full(len(self), -1)
        if len(cosines):
            best[vectors.rows] = np.maximum.reduceat(cosines, vectors.starts)
            starts[vectors.rows] = vectors.starts
        return Likeness(best, starts >= 0, starts, cosines)

    async def _vectors(self, model: str, width: int) -> _Vectors:
        version = (model, self._libraries)
        if self.layout.vectors is None or self.layout.vectors.version != version:
            found = await self._connection.execute(
                select(stored.c.id, stored.c.vectors).where(
                    stored.c.library.in_(self._libraries), stored.c.embedded_by == model
                )
            )
            packed = {row.id: row.vectors for row in found}
            sizes = np.array([len(blob) // width for blob in packed.values()], np.int64)
            self.layout.vectors = _Vectors(
                version,
                rows=np.searchsorted(self.layout.ids, np.array(list(packed), np.int64)),
                starts=np.cumsum(sizes) - sizes,
                matrix=np.frombuffer(b"".join(packed.values()), np.int8).reshape(-1, width),
            )
        return self.layout.vectors


class SearchIndex:
    """Keep one for as long as the database is open: it remembers recent libraries' layouts."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._layouts: OrderedDict[tuple[tuple[int, int], ...], Layout] = OrderedDict()

    @asynccontextmanager
    async def open(self, library_ids: Sequence[str]) -> AsyncIterator[Collection]:
        """One read transaction, so that an upload meanwhile does not shift what is read."""
        async with self._db.read() as connection:
            found = await connection.execute(
                select(libraries.c.key, libraries.c.revision, libraries.c.vector_revision)
                .where(libraries.c.library_id.in_(library_ids))
                .order_by(libraries.c.key)
            )
            rows = found.all()
            version = tuple((key, revision) for key, revision, _ in rows)
            layout = self._layouts.pop(version, None) or await _lay_out(connection, version)
            self._layouts[version] = layout
            while len(self._layouts) > REMEMBERED_COLLECTIONS:
                self._layouts.popitem(last=False)
            yield Collection(connection, {key: vectors for key, _, vectors in rows}, layout)


async def _lay_out(connection: AsyncConnection, version: tuple[tuple[int, int], ...]) -> Layout:
    keys = [key for key, _ in version]
    documents = (
        await connection.execute(
            select(sources.c.key, sources.c.source_id, sources.c.origin, versions.c.document_id)
            .outerjoin(versions, versions.c.id == sources.c.source_id)
            .where(sources.c.library.in_(keys))
            .add_columns(files.c.name)
            .outerjoin(files, files.c.id == versions.c.document_id)
            .order_by(sources.c.key)
        )
    ).all()
    passages = await connection.execute(
        select(stored.c.id, stored.c.source, stored.c.length).where(stored.c.library.in_(keys))
    )
    table = sorted(map(tuple, passages))
    ids, source_keys, lengths = np.array(table, np.int64).reshape(-1, 3).T.copy()
    return Layout(
        source_ids=[row.source_id for row in documents],
        document_ids=[row.document_id or row.source_id for row in documents],
        names=[row.name or "" for row in documents],
        origins=[msgspec.msgpack.decode(row.origin, type=Origin) for row in documents],
        ids=ids,
        documents=np.searchsorted([row.key for row in documents], source_keys),
        lengths=lengths,
    )
