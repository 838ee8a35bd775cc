"""BM25 over a collection's passages, with the statistics of those libraries alone."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from factdesk.store.search.index import Collection, Weights

SATURATION = 1.2
LENGTH_SHARE = 0.6
TITLE_WEIGHT = 1.5  # a term in the title counts as this many in the text


class Keywords:
    def __init__(self, collection: Collection) -> None:
        self._collection = collection
        lengths = collection.layout.lengths
        self._damping = SATURATION * (1 - LENGTH_SHARE + LENGTH_SHARE * lengths / lengths.mean())

    async def rarity(self, terms: Iterable[str]) -> dict[str, float]:
        """Inverse document frequency. A term that occurs nowhere is the rarest."""
        size = len(self._collection)
        weights = {}
        for term in dict.fromkeys(terms):
            seen = len((await self._collection.postings(term)).rows)
            weights[term] = math.log(1 + (size - seen + 0.5) / (seen + 0.5))
        return weights

    async def scores(self, weights: Mapping[str, float]) -> Weights:
        total = np.zeros(len(self._collection), np.float32)
        for term, weight in weights.items():
            found = await self._collection.postings(term)
            count = found.in_body + TITLE_WEIGHT * found.in_title
            total[found.rows] += weight * count / (count + self._damping[found.rows])
        return total


def overlap(weights: Mapping[str, float], terms: Iterable[str]) -> float:
    """The share of a query's weight that some terms hold."""
    return sum(weights.get(term, 0) for term in Counter(terms)) / (sum(weights.values()) or 1)


def best_rows(scores: Weights, limit: int) -> list[int]:
    rows = np.flatnonzero(scores > 0)
    return [int(row) for row in rows[np.argsort(-scores[rows], kind="stable")[:limit]]]
