"""Finds what another version of a law says in the place of a quoted provision."""

import numpy as np

from factdesk.agents.roles.searcher.hits import Spot, spots_in, terms_of
from factdesk.agents.roles.searcher.keywords import best_rows
from factdesk.agents.roles.searcher.query import Query, weigh

MOST_PROVISIONS = 3
PASSAGES_TRIED = 4
MIN_LIKENESS = 0.45  # of the two statements' terms; articles are renumbered, so numbers cannot tell


async def counterparts(query: Query, quoted: list[Spot]) -> list[Spot]:
    documents = query.collection.layout.documents
    found = []
    for spot in quoted[:MOST_PROVISIONS]:
        for other in query.scope.other_versions.get(int(documents[spot.row]), ()):
            weights, _ = await weigh(spot.statement.in_full, query.keywords)
            scores = await query.keywords.scores(weights) * np.equal(documents, other)
            rows = await spots_in(query, best_rows(scores, PASSAGES_TRIED))
            alike = {each: _likeness(spot, each) for spots in rows.values() for each in spots}
            if max(alike.values(), default=0) >= MIN_LIKENESS:
                found.append(max(alike, key=alike.__getitem__))
    return found


def _likeness(one: Spot, other: Spot) -> float:
    first, second = terms_of(one.statement.in_full), terms_of(other.statement.in_full)
    return 2 * len(first & second) / (len(first) + len(second) or 1)
