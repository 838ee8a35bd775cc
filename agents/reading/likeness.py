"""How close in meaning passages and statements are to one query."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from factdesk.agents.models.calibration import Scale
from factdesk.agents.models.client import Models
from factdesk.agents.reading.embedding import content_of
from factdesk.store.search.index import Collection, Weights
from factdesk.store.search.vectors import Block

if TYPE_CHECKING:
    from factdesk.agents.reading.library import Spot

FEW_PASSAGES = 100  # a second or two of embedding


class Likeness:
    """Passages have their vectors in the index. A statement is embedded when a search needs it."""

    def __init__(
        self, collection: Collection, models: Models, query: Weights, scale: Scale
    ) -> None:
        self._scale = scale  # every cosine here is on the default model's
        self.best = np.zeros(len(collection), np.float32)  # of each passage; 0 without a vector
        self.embedded = np.zeros(len(collection), np.bool_)
        self._ids, self._models, self._query = collection.layout.ids, models, query
        self._own: dict[tuple[int, int], float] = {}
        # Where a passage was stored with a vector for each statement, its place in `_stored`.
        self._starts = np.full(len(collection), -1, np.int32)
        self._stored = np.empty(0, np.float32)

    def of(self, row: int, statement: int) -> float:
        """Its passage's, until the statement itself is known."""
        if (start := self._starts[row]) >= 0:
            return float(self._stored[start + statement])
        return self._own.get((row, statement), float(self.best[row]))

    def knows(self, spot: "Spot") -> bool:
        return (spot.row, spot.at) in self._own or self._starts[spot.row] >= 0

    async def embed(self, spots: Iterable["Spot"]) -> None:
        if new := [spot for spot in dict.fromkeys(spots) if not self.knows(spot)]:
            vectors = await self._models.embed("embed", [spot.statement.in_full for spot in new])
            places = ((spot.row, spot.at) for spot in new)
            self._own.update(zip(places, self._scale(vectors @ self._query).tolist(), strict=True))

    async def complete(self, collection: Collection) -> None:
        """Embeds the passages that have no vector yet. Storing them is left to the indexing."""
        if excerpts := await collection.excerpts(np.flatnonzero(~self.embedded).tolist()):
            vectors = await self._models.embed("embed", list(map(content_of, excerpts.values())))
            self.best[list(excerpts)] = self._scale(vectors @ self._query)
            self.embedded[:] = True

    def compare(self, blocks: Sequence[Block], query: Weights) -> None:
        stored, size = [self._stored], len(self._stored)
        for block in blocks:
            cosines, rows = self._scale(block.cosines(query)), np.searchsorted(self._ids, block.ids)
            self.embedded[rows], self._starts[rows] = True, -1
            if len(cosines) == len(rows):
                self.best[rows] = cosines
                continue
            self.best[rows] = np.maximum.reduceat(cosines, block.starts[:-1])
            self._starts[rows] = np.where(np.diff(block.starts) > 1, size + block.starts[:-1], -1)
            stored.append(cosines)
            size += len(cosines)
        self._stored = np.concatenate(stored)


async def lacks_few_vectors(collection: Collection, models: Models) -> bool:
    embedded = (await collection.embedders()).get(models.name_of("embed"), ())
    return len(collection) - len(embedded) <= FEW_PASSAGES


async def likeness_to(
    text: str, collection: Collection, models: Models, *, complete: bool = False
) -> Likeness | None:
    """None while nothing has a vector, so that a first question does not wait for the embedder."""
    if not (complete or await collection.embedders()):
        return None
    query = (await models.embed("embed", [text], as_query=True))[0]
    likeness = Likeness(collection, models, query, await models.cosine_scale("embed"))
    blocks = await collection.vectors(models.name_of("embed"), len(query))
    await asyncio.to_thread(likeness.compare, blocks, query)
    if complete:
        await likeness.complete(collection)
    return likeness
