"""Decides how much of what was found is worth saying, if any of it is."""

import math
import re
from dataclasses import dataclass

from factdesk.agents.searcher import weights
from factdesk.agents.searcher.effort import Effort
from factdesk.agents.searcher.hits import Hit, Spot, terms_of
from factdesk.agents.searcher.keywords import held
from factdesk.agents.searcher.links import names_asked
from factdesk.agents.searcher.query import Query
from factdesk.agents.searcher.silence import has_answer
from factdesk.agents.tools.text.asking import is_open
from factdesk.agents.tools.text.names import names_in
from factdesk.contracts.language import count_words

MOST_FOR_A_FACT = 4
MOST_FOR_A_CHAIN = 7
MOST_READINGS = 8
MOST_RUNNERS_UP = 8
WHOLLY_COVERED = 0.75  # a passage with this share of the question leaves little to follow up
MOSTLY_A_NAME = 0.4  # of the question's weight
WIDE_MARGIN = 7.0  # below the best score, for other readings of a name and for runners-up
OPEN_MARGIN = 3.5  # the same, for a question with many answers
REPEATED = 0.85  # a statement with this share of its terms in one already chosen adds nothing
REPETITION_COST = 4.0
FIGURES_COST = 2.0


@dataclass(frozen=True)
class Choice:
    answers: tuple[tuple[Spot, float], ...] = ()  # each with its relevance, best first
    runners_up: tuple[Spot, ...] = ()
    followed: tuple[str, ...] = ()  # the names that led from one quote to the next


def needs_chains(query: Query, direct: list[Hit]) -> bool:
    """Only where no one passage holds the question, and the names in passages can be told."""
    if not has_answer(query, direct) or is_open(query.text):
        return False
    best = max(direct, key=lambda hit: hit.score(weights.DIRECT))
    if best.spot.origin.law or best.spot.origin.yearly or query.foreign[best.spot.row]:
        return False
    return best.signals["covered"] < WHOLLY_COVERED and not _is_look_up(query)


def choose(query: Query, direct: list[Hit], chained: list[Hit], effort: Effort) -> Choice:
    if not has_answer(query, direct):
        return Choice()
    table = weights.CHAINED if chained else weights.DIRECT
    hits = sorted([*direct, *chained], key=lambda hit: -hit.score(table))
    best = hits[0].score(table)
    behind = [(hit, best - hit.score(table)) for hit in hits if not _is_fragment(hit.spot)]
    if readings := _readings(query, behind):
        chosen = _varied(query, readings, max(MOST_READINGS, effort.most))
    elif is_open(query.text):
        chosen = _varied(query, [each for each in behind if each[1] < OPEN_MARGIN], effort.most)
    else:
        likely = [each for each in behind if each[1] < -math.log(effort.doubt)]
        chosen = _distinct(likely, MOST_FOR_A_CHAIN if chained else MOST_FOR_A_FACT)
    spots = _with_their_steps(chosen)
    others = {hit.spot.source_id: hit.spot for hit, gap in behind[::-1] if gap < WIDE_MARGIN}
    runners_up = [
        hit.spot
        for hit, _ in behind
        if not hit.through and others.get(hit.spot.source_id) is hit.spot and hit.spot not in spots
    ]
    sure = 1 / (1 + math.exp(-max(hit.signals["logit"] for hit in direct) / 3))
    return Choice(
        answers=tuple((spot, (0.3 + 0.7 * sure) * 0.93**at) for at, spot in enumerate(spots)),
        runners_up=tuple(runners_up[:MOST_RUNNERS_UP]),
        followed=tuple(name for hit in chosen for name in hit.followed if name),
    )


def _is_fragment(spot: Spot) -> bool:
    text = spot.statement.in_full
    return count_words(text) < 3 and not spot.statement.lead and not text.endswith(("：", ":"))


def _is_look_up(query: Query) -> bool:
    """Little but a name and one thing to know of it: "When was John Smith born?"."""
    name = terms_of(" ".join(names_asked(query)))
    return len(query.weights.keys() - name) <= 2 and held(query.weights, name) >= MOSTLY_A_NAME


def _readings(query: Query, behind: list[tuple[Hit, float]]) -> list[tuple[Hit, float]]:
    """Where several documents have the name that is asked about, each may mean another thing."""
    name = terms_of(" ".join(names_asked(query)))
    if held(query.weights, name) < MOSTLY_A_NAME or any(hit.through for hit, _ in behind):
        return []
    rarest = max((hit.signals["named"] for hit, _ in behind), default=0)
    about = [(h, gap) for h, gap in behind if h.signals["named"] > rarest / 2 and gap < WIDE_MARGIN]
    titled = {hit.spot.source_id for hit, _ in about if hit.signals["titled"] == 1}
    # One document about it, and others that only mention it, leave no doubt what is meant.
    documents = titled or {hit.spot.source_id for hit, _ in about}
    return about if len(documents) > 1 else []


def _distinct(ranked: list[tuple[Hit, float]], most: int) -> list[Hit]:
    chosen: list[Hit] = []
    for hit, _ in ranked:
        if len(chosen) < most and not any(_repeats(hit.spot, each.spot) for each in chosen):
            chosen.append(hit)
    return chosen


def _repeats(spot: Spot, earlier: Spot) -> bool:
    """Two places or years that report in the same words are two facts."""
    text, said = spot.statement.text, earlier.statement.text
    if spot.origin.place != earlier.origin.place or not _figures(text) <= _figures(said):
        return False
    return len(terms_of(text) & terms_of(said)) >= REPEATED * len(terms_of(text))


def _figures(text: str) -> frozenset[str]:
    return terms_of(" ".join([*names_in(text), *re.findall(r"\d+(?:\.\d+)?", text)]))


def _varied(query: Query, ranked: list[tuple[Hit, float]], most: int) -> list[Hit]:
    """Best first, but what adds new words, names and figures before what says the same again."""
    asked = terms_of(query.text)
    said: frozenset[str] = frozenset()

    def cost(entry: tuple[Hit, float]) -> float:
        text = entry[0].spot.statement.text
        words, figures = terms_of(text) - asked, _figures(text) - asked
        old_words = len(words & said) / len(words) if words else 1
        old_figures = len(figures & said) / len(figures) if figures else 1
        return entry[1] + REPETITION_COST * old_words + FIGURES_COST * old_figures

    chosen: list[Hit] = []
    waiting = list(ranked)
    while waiting and len(chosen) < most:
        waiting.remove(entry := min(waiting, key=cost))
        if not any(_repeats(entry[0].spot, each.spot) for each in chosen):
            chosen.append(entry[0])
            said |= terms_of(entry[0].spot.statement.text)
    return chosen


def _with_their_steps(chosen: list[Hit]) -> list[Spot]:
    """The best answer comes with the steps that lead to it; those of the others come last."""
    first = [*chosen[0].through, chosen[0].spot] if chosen else []
    steps = [step for hit in chosen[1:] for step in hit.through]
    return list(dict.fromkeys([*first, *(hit.spot for hit in chosen), *steps]))
