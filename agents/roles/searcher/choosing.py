"""Decides how much of what was found is worth saying, if any of it is."""

import math
import re
from dataclasses import dataclass

from factdesk.agents.roles.searcher import weights
from factdesk.agents.roles.searcher.effort import Effort
from factdesk.agents.roles.searcher.hits import Hit, Ranked, Spot
from factdesk.agents.roles.searcher.query import Query
from factdesk.agents.roles.searcher.readings import readings_of
from factdesk.agents.roles.searcher.silence import has_answer
from factdesk.agents.roles.searcher.variety import distinct, varied
from factdesk.agents.text.asking import asks_for_list, is_open
from factdesk.contracts.language import count_words

MOST_FOR_A_CHAIN = 7
MOST_READINGS = 8
MOST_RUNNERS_UP = 8

# How far behind the best score a statement may be, beside the effort's own margin.
CHAIN_MARGIN = 3.5
RUNNER_UP_MARGIN = 7.0
NEIGHBOUR_MARGIN = 1.2  # added for the best statement's own passage
SURENESS = 0.25  # taken off for other passages, for each point of the best one's logit
CERTAIN_LOGIT = 7.0
HOPELESS_LOGIT = -9.0
OUTCLASSED = 13.0  # logits below the best direct statement

MOSTLY_COVERED = 0.65  # a passage with this share of the question leaves little to follow up
WHOLLY_COVERED = 0.95  # the same for a long question, or one that describes what it could name
LONG_QUESTION = 9  # terms
ANSWERS_ALONE = 1.5  # the logit at which a reading of a name needs no further step

_DESCRIBES = re.compile(r"\w+ \w+,? (?:who|whose|which|that|where) \w+ \w")


@dataclass(frozen=True)
class Choice:
    answers: tuple[tuple[Spot, float], ...] = ()  # each with its relevance, best first
    runners_up: tuple[Spot, ...] = ()
    followed: tuple[str, ...] = ()  # the names that led from one quote to the next


def needs_chains(query: Query, direct: list[Hit]) -> bool:
    """Only where no one passage holds the question, and the names in passages can be told."""
    if not has_answer(query, direct) or is_open(query.text):
        return False
    behind = _ranked(direct, weights.DIRECT)
    best = behind[0][0]
    if best.spot.origin.law or best.spot.origin.yearly or query.foreign[best.spot.row]:
        return False
    describes = _DESCRIBES.search(query.text)
    logits = [hit.signals["logit"] for hit, _ in readings_of(query, behind)]
    if not describes and max(logits, default=0) > ANSWERS_ALONE:
        return False
    involved = len(query.weights) >= LONG_QUESTION or describes
    if involved and query.language == "en":
        return best.signals["covered"] < WHOLLY_COVERED
    return best.signals["covered"] < MOSTLY_COVERED


def choose(query: Query, direct: list[Hit], chained: list[Hit], effort: Effort) -> Choice:
    if not has_answer(query, direct):
        return Choice()
    behind = _ranked(direct, weights.DIRECT)
    likely = _likely(behind, effort)
    if chained:
        # The best direct statement either answers or names what the question starts from.
        ends = _ends(behind, chained)
        order = [*likely[:1], *ends[:2], *likely[1:2], *ends[2:], *likely[2:]]
        chosen = distinct(order, MOST_FOR_A_CHAIN)
    elif readings := readings_of(query, behind):
        chosen = varied(query, readings, max(MOST_READINGS, effort.most))
    elif asks_for_list(query.text) and _list_of(behind[0][0].spot):
        chosen = _one_of_each_list(likely)[: effort.few]
    elif is_open(query.text):
        chosen = varied(query, [each for each in behind if each[1] < effort.margin], effort.most)
    else:
        chosen = distinct(likely, effort.few)
    spots = _with_their_steps(chosen)
    others = {hit.spot.source_id: hit.spot for hit, gap in behind[::-1] if gap < RUNNER_UP_MARGIN}
    runners_up = [
        hit.spot
        for hit, _ in behind
        if others.get(hit.spot.source_id) is hit.spot and hit.spot not in spots
    ]
    sure = 1 / (1 + math.exp(-max(hit.signals["logit"] for hit in direct) / 3))
    return Choice(
        answers=tuple((spot, (0.3 + 0.7 * sure) * 0.93**at) for at, spot in enumerate(spots)),
        runners_up=tuple(runners_up[:MOST_RUNNERS_UP]),
        followed=tuple(name for hit in chosen for name in hit.followed if name),
    )


def _ranked(hits: list[Hit], table: dict[str, float]) -> Ranked:
    """Best first, each with how far it is behind the best."""
    whole = [hit for hit in hits if not _is_fragment(hit.spot)] or hits
    best = max(hit.score(table) for hit in whole)
    return sorted(((hit, best - hit.score(table)) for hit in whole), key=lambda each: each[1])


def _likely(behind: Ranked, effort: Effort) -> Ranked:
    """The surer the best is, the less room for other passages. Its own neighbours complete it."""
    best = behind[0][0]
    margin = effort.margin - SURENESS * min(max(best.signals["logit"], 0), CERTAIN_LOGIT)
    own_margin = effort.margin + NEIGHBOUR_MARGIN
    return [
        (h, gap)
        for h, gap in behind
        if gap < (own_margin if h.spot.row == best.spot.row else margin)
    ]


def _ends(behind: Ranked, chained: list[Hit]) -> Ranked:
    """What may answer a question of several steps. The reranker has a veto over the rest."""
    floor = max(HOPELESS_LOGIT, behind[0][0].signals["logit"] - OUTCLASSED)
    hits = [hit for hit, _ in behind if hit.signals["logit"] > floor or hit.signals["titled"] == 1]
    hits += [hit for hit in chained if hit.signals["chain_logit"] > floor]
    ranked = _ranked(hits or [behind[0][0]], weights.CHAINED)
    return [(hit, gap) for hit, gap in ranked if gap < CHAIN_MARGIN]


def _one_of_each_list(ranked: Ranked) -> list[Hit]:
    """A list is quoted whole, so any one statement of it will do."""
    first: dict[tuple[str, int], Hit] = {}
    for hit, _ in ranked:
        if key := _list_of(hit.spot):
            first.setdefault(key, hit)
    return list(first.values())


def _list_of(spot: Spot) -> tuple[str, int] | None:
    """Which list a statement opens or belongs to."""
    statement = spot.statement
    if statement.lead or statement.text.endswith((":", "：")):
        return spot.source_id, (statement.lead or statement).start
    return None


def _is_fragment(spot: Spot) -> bool:
    text = spot.statement.in_full
    return count_words(text) < 3 and not re.search("[:：]|。$", text)


def _with_their_steps(chosen: list[Hit]) -> list[Spot]:
    """The best chain comes with the steps that lead to its end; those of the others come last."""
    best = next((hit for hit in chosen if hit.through), None)
    spots = [spot for hit in chosen for spot in (*(hit.through if hit is best else ()), hit.spot)]
    return list(dict.fromkeys([*spots, *(step for hit in chosen for step in hit.through)]))
