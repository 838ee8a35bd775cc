"""Which papers are worth reading for a question. The weights are a judgement, not a fit."""

import math
from collections.abc import Iterable, Sequence

from factdesk.agents.sources.papers.paper import Paper
from factdesk.agents.text.terms import terms

LEAST_FIT = 0.2
FIT, RECENCY, ABSTRACT, CITATIONS = 4.0, 0.5, 0.5, 1.0
IN_ABSTRACT_ONLY = 0.7  # of what a word in the title is worth
HALF_LIFE_YEARS = 6
MANY_CITATIONS = 1000


def ranked(papers: Iterable[Paper], queries: Sequence[str], this_year: int) -> list[Paper]:
    """Best first, without those that have too little to do with any of the queries."""
    wanted = [words for query in queries if (words := set(terms(query)))]
    fits = [(_fit(paper, wanted), paper) for paper in papers]
    scored = [(FIT * fit + _merit(p, this_year), p) for fit, p in fits if fit >= LEAST_FIT]
    return [paper for _, paper in sorted(scored, key=lambda pair: -pair[0])]


def _fit(paper: Paper, wanted: list[set[str]]) -> float:
    title = set(terms(paper.title))
    abstract = set(terms(paper.abstract)) - title
    shares = (
        (len(words & title) + IN_ABSTRACT_ONLY * len(words & abstract)) / len(words)
        for words in wanted
    )
    return max(shares, default=0)


def _merit(paper: Paper, this_year: int) -> float:
    recency = math.pow(0.5, max(this_year - paper.year, 0) / HALF_LIFE_YEARS) if paper.year else 0
    cited = min(math.log1p(paper.citations) / math.log1p(MANY_CITATIONS), 1)
    return RECENCY * recency + ABSTRACT * bool(paper.abstract) + CITATIONS * cited
