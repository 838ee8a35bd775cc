"""A statement that may answer, and the signals by which it is ranked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from factdesk.agents.roles.searcher.query import Query
from factdesk.agents.text.names import names_in
from factdesk.agents.text.terms import search_terms
from factdesk.contracts.passages import Excerpt, Origin, Statement

SUBJECT_CHARACTERS = 60


@dataclass(frozen=True)
class Spot:
    """One statement, and where it is."""

    row: int
    source_id: str
    origin: Origin = field(compare=False)
    statement: Statement
    subject: str = ""  # what the reranker is told that it is about

    @property
    def with_title(self) -> str:
        text = self.statement.in_full
        return f"{self.subject}: {text}" if self.subject else text


@dataclass
class Hit:
    spot: Spot
    signals: dict[str, float]
    through: tuple[Spot, ...] = ()  # the statements that lead from the question to this one
    followed: tuple[str, ...] = ()  # the name that was taken from each of them

    def score(self, weights: Mapping[str, float]) -> float:
        return sum(weight * self.signals.get(name, 0) for name, weight in weights.items())


Ranked = list[tuple[Hit, float]]  # best first, each with how far its score is behind the best


@lru_cache(maxsize=4096)
def terms_of(text: str) -> frozenset[str]:
    return frozenset(search_terms(text))


async def spots_in(query: Query, rows: Sequence[int]) -> dict[int, list[Spot]]:
    collection = query.collection
    spots = {}
    for row, excerpt in (await collection.excerpts(rows)).items():
        origin, source_id = collection.origin(row), collection.source_id(row)
        spots[row] = [
            Spot(row, source_id, origin, statement, _subject(origin, excerpt, at))
            for at, statement in enumerate(excerpt.statements)
        ]
    return spots


def _subject(origin: Origin, excerpt: Excerpt, at: int) -> str:
    """A later sentence seldom repeats what it is about; a title or the opening words say it."""
    if origin.yearly:
        return ""
    if origin.law or origin.title:
        # Beside an article the law's name is enough, but a manual's heading may be all there is.
        heading = "" if excerpt.article else excerpt.heading
        return " ".join(filter(None, [origin.law or origin.title, heading]))
    if named := excerpt.heading or origin.label:
        return named
    opening = names_in(excerpt.statements[0].text[:SUBJECT_CHARACTERS]) if at else []
    return opening[0] if opening else ""


def reranker_for(query: Query, spots: Sequence[Spot]) -> str:
    """One model for all of them, since two models' scores cannot be compared."""
    english = query.language == "en" and all(spot.origin.language == "en" for spot in spots)
    return "rerank_en" if english else "rerank_multi"
