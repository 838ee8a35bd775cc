"""BM25 over a collection's passages, with the statistics of those libraries alone."""

import math
from collections.abc import Collection as Group
from collections.abc import Iterable, Mapping

import numpy as np

from factdesk.store.search.index import Collection, Numbers, Weights

SATURATION = 1.2
LENGTH_SHARE = 0.6
TITLE_WEIGHT = 1.5  # a term in the title counts as this many in the text


class Keywords:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        lengths = collection.layout.lengths
        self._damping = SATURATION * (1 - LENGTH_SHARE + LENGTH_SHARE * lengths / lengths.mean())

    def rarity(self, passages: int) -> float:
        """Inverse document frequency, from 1 for what occurs nowhere down towards 0."""
        size = len(self._collection) + 1
        return math.log((size + 1) / (passages + 0.5)) / math.log((size + 1) / 0.5)

    async def rows_with(self, terms: Iterable[str], *, in_title: bool = False) -> Numbers:
        """The passages that hold every one of the terms."""
        rows: Numbers | None = None
        for term in terms:
            found = await self._collection.postings(term)
            own = found.rows[found.in_title > 0] if in_title else found.rows
            rows = own if rows is None else np.intersect1d(rows, own, assume_unique=True)
            if not len(rows):
                break
        return np.empty(0, np.int64) if rows is None else rows

    async def scores(self, weights: Mapping[str, float]) -> Weights:
        total = np.zeros(len(self._collection), np.float32)
        for term, weight in weights.items():
            found = await self._collection.postings(term)
            count = found.in_body + TITLE_WEIGHT * found.in_title
            total[found.rows] += weight * count / (count + self._damping[found.rows])
        return total

    async def shares(self, weights: Mapping[str, float]) -> Weights:
        """For each passage, the sum of the weights of the terms that it holds at all."""
        total = np.zeros(len(self._collection), np.float32)
        for term, weight in weights.items():
            total[(await self._collection.postings(term)).rows] += weight
        return total


def held(weights: Mapping[str, float], terms: Group[str]) -> float:
    return sum(weight for term, weight in weights.items() if term in terms)


def best_rows(scores: Weights, limit: int) -> list[int]:
    rows = np.flatnonzero(scores > 0)
    if len(rows) > limit:
        rows = rows[scores[rows] >= np.partition(scores[rows], -limit)[-limit]]
    return [int(row) for row in rows[np.argsort(-scores[rows], kind="stable")[:limit]]]
