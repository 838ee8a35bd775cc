"""The terms by which an item is found, and the order of what a search finds."""

import math
from collections.abc import Sequence
from typing import Protocol

from factdesk.agents.text.terms import search_terms, terms

MOST_TERMS = 30  # each takes a bit of a 32-bit number
INDEXED_CHARACTERS = 2000
LEAST_SHARE = 0.5  # of the best match's score

# So that "what did we decide about the fares?" finds a decision that never uses the word.
_KIND_WORDS = {
    "decision": "decision decide 决定 决策",
    "change": "change 变化 变更",
    "discussion": "discussion discuss 讨论",
}
_ASKING = frozenset(terms("we our us about since 我们 什么 哪些 为何 关于"))
_FIRST = {"research": 0, "library": 0, "name": 1, "decision": 2, "stage": 3, "change": 4}


class Match(Protocol):
    @property
    def id(self) -> str: ...
    @property
    def kind(self) -> str: ...
    @property
    def time(self) -> float: ...
    @property
    def current(self) -> bool: ...
    @property
    def held(self) -> int: ...


def indexed(kind: str, *texts: str) -> str:
    said = " ".join([_KIND_WORDS.get(kind, ""), *(text[:INDEXED_CHARACTERS] for text in texts)])
    return f" {' '.join(dict.fromkeys(search_terms(said)))} "


def sought(query: str) -> list[str]:
    found = list(dict.fromkeys(terms(query)))
    return ([term for term in found if term not in _ASKING] or found)[:MOST_TERMS]


def ranked(matches: Sequence[Match], count: int) -> list[str]:
    """Ids, the best first. A rare term counts for more, and what holds now comes before history."""
    holding = [sum(match.held >> at & 1 for match in matches) for at in range(count)]
    weights = [1 + math.log(1 + len(matches) / (1 + n)) for n in holding]
    scores = {
        held: sum(weight for at, weight in enumerate(weights) if held >> at & 1)
        for held in {match.held for match in matches}
    }
    least = LEAST_SHARE * max(scores.values(), default=0)
    kept = [match for match in matches if scores[match.held] > least]
    kept.sort(key=lambda m: (-scores[m.held], not m.current, _FIRST.get(m.kind, 5), -m.time, m.id))
    return [match.id for match in kept]
