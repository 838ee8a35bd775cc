"""Finds what another edition of a law says in the place of a quoted provision."""

import numpy as np

from factdesk.agents.reading.keywords import best_rows
from factdesk.agents.reading.library import Spot
from factdesk.agents.reading.query import Query, weigh

MOST_PROVISIONS = 3
PASSAGES_TRIED = 4
MIN_LIKENESS = 0.45  # of the two statements' terms; articles are renumbered, so numbers cannot tell


async def counterparts(query: Query, quoted: list[Spot]) -> list[Spot]:
    library, found = query.library, []
    for spot in quoted[:MOST_PROVISIONS]:
        for other in query.scope.other_editions.get(spot.document, ()):
            weights = await weigh(spot.statement.in_full, library.keywords)
            scores = await library.keywords.scores(weights)
            scores *= np.equal(library.collection.layout.documents, other)
            rows = await library.spots(best_rows(scores, PASSAGES_TRIED))
            alike = {each: _likeness(spot, each) for spots in rows.values() for each in spots}
            if max(alike.values(), default=0) >= MIN_LIKENESS:
                found.append(max(alike, key=alike.__getitem__))
    return found


def _likeness(one: Spot, other: Spot) -> float:
    return 2 * len(one.terms & other.terms) / (len(one.terms) + len(other.terms) or 1)
