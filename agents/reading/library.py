"""The documents of one task, open for reading."""

import asyncio
import math
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from factdesk.agents.reading.context import Contexts, contexts_of
from factdesk.agents.reading.keywords import Keywords
from factdesk.agents.reading.likeness import Likeness
from factdesk.agents.text.terms import search_terms
from factdesk.contracts.context import Context
from factdesk.contracts.passages import Origin, Statement
from factdesk.contracts.sources import Source
from factdesk.store.search.index import Collection, Layout

OPEN_CHARACTERS = 5_000_000  # of the documents that are kept open between searches


@dataclass(frozen=True)
class Opened:
    source: Source
    contexts: Contexts


@dataclass(frozen=True)
class Spot:
    """One statement, and where it is."""

    row: int  # its passage
    at: int  # its place there
    document: int
    statement: Statement = field(compare=False)
    origin: Origin = field(compare=False)
    heading: str = field(compare=False, default="")  # none beside an article, which needs none

    @cached_property
    def terms(self) -> frozenset[str]:
        return terms_of(self.statement.in_full)

    @property
    def span(self) -> tuple[int, int]:
        return self.statement.start, self.statement.end


@lru_cache(maxsize=16_384)
def terms_of(text: str) -> frozenset[str]:
    return frozenset(search_terms(text))


# A layout is dropped when its libraries change, and what was opened from it goes with it.
_OPEN: WeakKeyDictionary[Layout, OrderedDict[int, Opened]] = WeakKeyDictionary()


class Library:
    """Statements come from the index, so of a chosen passage nothing else can be found."""

    def __init__(self, collection: Collection, *, embeds_the_rest: bool = False) -> None:
        self.collection = collection
        self.embeds_the_rest = embeds_the_rest  # a search does not go without any passage's vector
        self.origins = collection.layout.origins
        self._open = _OPEN.setdefault(collection.layout, OrderedDict())
        self._spots: dict[int, list[Spot]] = {}
        self.likenesses: dict[str, Likeness | None] = {}  # by the text of the query

    def __len__(self) -> int:
        """How many passages it has."""
        return len(self.collection)

    @cached_property
    def keywords(self) -> Keywords:
        return Keywords(self.collection)

    @cached_property
    def sizes(self) -> list[int]:
        """The number of passages in each document."""
        counts = np.bincount(self.collection.layout.documents, minlength=len(self.origins))
        return [int(count) for count in counts]

    async def open(self, document: int) -> Opened:
        if (opened := self._open.pop(document, None)) is None:
            source = await self.collection.source(document)
            contexts = await asyncio.to_thread(contexts_of, source.card.name, source.document)
            opened = Opened(source, contexts)
            size = sum(len(each.source.document.text) for each in (opened, *self._open.values()))
            while size > OPEN_CHARACTERS and self._open:
                size -= len(self._open.popitem(last=False)[1].source.document.text)
        self._open[document] = opened
        return opened

    async def context(self, spot: Spot) -> Context:
        return (await self.open(spot.document)).contexts.at(*spot.span)

    async def spots(self, rows: Iterable[int]) -> dict[int, list[Spot]]:
        rows = list(rows)
        new = await self.collection.excerpts(row for row in rows if row not in self._spots)
        for row, excerpt in new.items():
            document = int(self.collection.layout.documents[row])
            heading = "" if excerpt.article else excerpt.heading
            self._spots[row] = [
                Spot(row, at, document, statement, self.origins[document], heading)
                for at, statement in enumerate(excerpt.statements)
            ]
        return {row: self._spots[row] for row in rows}

    async def read(self, document: int, *, passages: int | None = None) -> list[Spot]:
        """Its statements, in order: of all its passages, or of so many at even steps."""
        rows = np.flatnonzero(self.collection.layout.documents == document).tolist()
        rows = rows[:: math.ceil(len(rows) / passages) or 1] if passages else rows
        return [spot for spots in (await self.spots(rows)).values() for spot in spots]
