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
from sqlalchemy import ColumnElement, Text, cast, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.passages import Excerpt, Origin
from factdesk.contracts.sources import Source
from factdesk.store import sources as snapshots
from factdesk.store.database import Database
from factdesk.store.search import backlog, terms
from factdesk.store.search.tables import scoped
from factdesk.store.search.tables import search_libraries as libraries
from factdesk.store.search.tables import search_passages as stored
from factdesk.store.search.tables import search_sources as sources
from factdesk.store.search.vectors import Block, Vectors
from factdesk.store.search.vectors import Numbers as Numbers
from factdesk.store.search.vectors import Weights as Weights
from factdesk.store.tables import documents as files
from factdesk.store.tables import sources as versions

REMEMBERED_COLLECTIONS = 4
REMEMBERED_POSTINGS = 4_000_000  # of each collection, at 24 bytes each
POSTINGS_A_TERM = 25  # what remembering a term costs beside its postings
EXCERPTS_AT_ONCE = 8192
MOST_PUT_FIRST = 200  # documents


@dataclass(frozen=True)
class Postings:
    """The passages that hold one term."""

    rows: Numbers
    in_body: Numbers  # how often, for each of `rows`
    in_title: Numbers


class _RecentPostings:
    """Common terms take longest to read, and most questions have some of them."""

    def __init__(self) -> None:
        self._terms: OrderedDict[str, Postings] = OrderedDict()
        self._size = 0

    def get(self, term: str) -> Postings | None:
        if (found := self._terms.get(term)) is not None:
            self._terms.move_to_end(term)
        return found

    def put(self, term: str, postings: Postings) -> None:
        if term not in self._terms:
            self._terms[term] = postings
            self._size += len(postings.rows) + POSTINGS_A_TERM
        while self._size > REMEMBERED_POSTINGS:
            self._size -= len(self._terms.popitem(last=False)[1].rows) + POSTINGS_A_TERM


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
    postings: _RecentPostings = field(default_factory=_RecentPostings, repr=False)
    vectors: dict[str, Vectors] = field(default_factory=dict, repr=False)  # by model
    # As of some vector revisions, the ids of the passages that each model has embedded.
    embedded: tuple[dict[int, int], dict[str, Numbers]] | None = field(default=None, repr=False)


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
            self._postings[term] = self.layout.postings.get(term) or await self._read(term)
            self.layout.postings.put(term, self._postings[term])
        return self._postings[term]

    async def _read(self, term: str) -> Postings:
        places = _numbers(
            [await terms.places(self._connection, scoped(key, term)) for key in self._libraries]
        )
        ids, which, counts = np.unique(places // 2, return_inverse=True, return_counts=True)
        in_title = np.bincount(which, places % 2, len(ids)).astype(np.int64)
        return Postings(np.searchsorted(self.layout.ids, ids), counts - in_title, in_title)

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

    async def embedders(self) -> dict[str, Numbers]:
        """By model, the ids of the passages that have its vectors."""
        if self.layout.embedded and self.layout.embedded[0] == self._libraries:
            return self.layout.embedded[1]
        found = await self._connection.execute(
            select(stored.c.embedded_by, _listed(stored.c.id))
            .where(stored.c.library.in_(self._libraries), stored.c.embedded_by > "")
            .group_by(stored.c.embedded_by)
        )
        ids = {model: np.sort(_numbers([listed])) for model, listed in found}
        self.layout.embedded = self._libraries, ids
        self.layout.vectors = {m: each for m, each in self.layout.vectors.items() if m in ids}
        return ids

    async def vectors(self, model: str, width: int) -> list[Block]:
        if (ids := (await self.embedders()).get(model)) is None:
            return []
        vectors = self.layout.vectors.setdefault(model, Vectors())
        await vectors.extend(self._connection, ids, width)
        return list(vectors.blocks)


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
            for other in [
                each for each in self._layouts if dict(each).keys() == dict(version).keys()
            ]:
                del self._layouts[other]  # the same libraries before a change
            self._layouts[version] = layout
            while len(self._layouts) > REMEMBERED_COLLECTIONS:
                self._layouts.popitem(last=False)
            yield Collection(connection, {key: vectors for key, _, vectors in rows}, layout)

    async def embed_first(self, source_ids: Sequence[str]) -> None:
        """Of the documents that await their vectors, these are wanted."""
        if source_ids:
            async with self._db.write() as connection:
                await backlog.put_first(connection, source_ids[:MOST_PUT_FIRST])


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
        select(*map(_listed, (stored.c.id, stored.c.source, stored.c.length))).where(
            stored.c.library.in_(keys)
        )
    )
    table = np.array([_numbers([listed]) for listed in passages.one()])
    ids, source_keys, lengths = np.ascontiguousarray(table[:, np.argsort(table[0])])
    return Layout(
        source_ids=[row.source_id for row in documents],
        document_ids=[row.document_id or row.source_id for row in documents],
        names=[row.name or "" for row in documents],
        origins=[msgspec.msgpack.decode(row.origin, type=Origin) for row in documents],
        ids=ids,
        documents=np.searchsorted([row.key for row in documents], source_keys),
        lengths=lengths,
    )


def _listed(column: ColumnElement[int]) -> ColumnElement[str]:
    """One string is far quicker to fetch than a row for each number."""
    return func.aggregate_strings(cast(column, Text), " ")


def _numbers(lists: Iterable[str | None]) -> Numbers:
    return np.fromstring(" ".join(filter(None, lists)), np.int64, sep=" ")
