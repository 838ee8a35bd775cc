"""Keeps a report from saying the same thing twice."""

import math
import re

from factdesk.agents.roles.searcher.hits import Hit, Ranked, Spot, terms_of
from factdesk.agents.roles.searcher.query import Query
from factdesk.agents.text.names import names_in
from factdesk.contracts.language import count_words

REPEATED = 0.8  # a statement with this share of its terms in one already chosen adds nothing

# What is taken off a statement's score, at most, where there are many to choose from.
REPETITION_COST = 2.5
FIGURES_COST = 2.0  # for having no new name or number
SAME_PASSAGE_COST = 0.7  # for each statement already taken from its passage
LENGTH_COST = 2.5  # for being e times as long as a short one
SHORT_STATEMENT_WORDS = 20


def distinct(ranked: Ranked, most: int) -> list[Hit]:
    chosen: list[Hit] = []
    for hit, _ in ranked:
        if len(chosen) < most and not any(_repeats(hit.spot, each.spot) for each in chosen):
            chosen.append(hit)
    return chosen


def _repeats(spot: Spot, earlier: Spot) -> bool:
    """Two places or years that report in the same words are two facts."""
    text, said = spot.statement.text, earlier.statement.text
    new, old = _figures(text) - _figures(said), _figures(said) - _figures(text)
    if (
        spot.origin.place != earlier.origin.place
        or (new and old)
        or any(n[0].isdigit() for n in new)
    ):
        return False
    return len(terms_of(text) & terms_of(said)) >= REPEATED * len(terms_of(text))


def _figures(text: str) -> frozenset[str]:
    return terms_of(" ".join([*names_in(text), *re.findall(r"\d+(?:\.\d+)?", text)]))


def varied(query: Query, ranked: Ranked, most: int) -> list[Hit]:
    """Best first, but what adds new words, names and figures before what says the same again."""
    asked = terms_of(query.text)
    said: frozenset[str] = frozenset()
    chosen: list[Hit] = []

    def cost(entry: tuple[Hit, float]) -> float:
        text = entry[0].spot.statement.text
        words, figures = terms_of(text) - asked, _figures(text) - asked
        old_words = len(words & said) / len(words) if words else 1
        old_figures = len(figures & said) / len(figures) if figures else 1
        length = LENGTH_COST * math.log(max(count_words(text), SHORT_STATEMENT_WORDS))
        return (
            entry[1]
            + REPETITION_COST * old_words
            + FIGURES_COST * old_figures
            + length
            + SAME_PASSAGE_COST * sum(hit.spot.row == entry[0].spot.row for hit in chosen)
        )

    waiting = list(ranked)
    while waiting and len(chosen) < most:
        waiting.remove(entry := min(waiting, key=cost))
        if not any(_repeats(entry[0].spot, each.spot) for each in chosen):
            chosen.append(entry[0])
            said |= terms_of(entry[0].spot.statement.text)
    return chosen
