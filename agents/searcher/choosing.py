"""Decides how much of what was found is worth saying, if any of it is."""

import math
import re
from dataclasses import dataclass

from factdesk.agents.searcher import weights
from factdesk.agents.searcher.effort import Effort
from factdesk.agents.searcher.hits import Hit, Spot, terms_of
from factdesk.agents.searcher.links import names_asked
from factdesk.agents.searcher.query import Query
from factdesk.agents.searcher.silence import has_answer
from factdesk.agents.tools.text.asking import is_open
from factdesk.agents.tools.text.names import names_in
from factdesk.contracts.language import count_words

MOST_FOR_A_CHAIN = 7
MOST_READINGS = 8
MOST_RUNNERS_UP = 8
MOSTLY_COVERED = 0.65  # a passage with this share of the question leaves little to follow up
WHOLLY_COVERED = 0.95  # the same for a long question, or one that describes what it could name
LONG_QUESTION = 9  # terms
BESIDE_A_NAME = 4  # terms
CHINESE_TERMS = 3  # a word makes about this many
SURE_LOGIT = 1.5
RIVAL_MARGIN = 5.5
OWN_MARGIN = 3.0
WIDE_MARGIN = 7.0  # below the best score, for other readings of a name and for runners-up
OPEN_MARGIN = 2.5  # the same, for a question with many answers
CHAIN_MARGIN = 3.5
REPEATED = 0.8  # a statement with this share of its terms in one already chosen adds nothing
REPETITION_COST = 2.5
FIGURES_COST = 2.0
LENGTH_COST = 1.0
SAME_PASSAGE_COST = 0.7
SHORT_STATEMENT_WORDS = 20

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
    best = max(direct, key=lambda hit: hit.score(weights.DIRECT))
    if best.spot.origin.law or best.spot.origin.yearly or query.foreign[best.spot.row]:
        return False
    if not _DESCRIBES.search(query.text) and _is_ambiguous(query, direct):
        return False
    involved = len(query.weights) >= LONG_QUESTION or _DESCRIBES.search(query.text)
    if involved and query.language == "en":
        return best.signals["covered"] < WHOLLY_COVERED
    return best.signals["covered"] < MOSTLY_COVERED


def choose(query: Query, direct: list[Hit], chained: list[Hit], effort: Effort) -> Choice:
    if not has_answer(query, direct):
        return Choice()
    behind = _ranked(direct, weights.DIRECT)
    likely = [each for each in behind if each[1] < -math.log(effort.doubt)]
    if chained:
        # The best direct statement either answers or names what the question starts from.
        ends = [
            each for each in _ranked(direct + chained, weights.CHAINED) if each[1] < CHAIN_MARGIN
        ]
        chosen = _distinct([*likely[:1], *ends[:2], *likely[1:2], *ends[2:]], MOST_FOR_A_CHAIN)
    elif readings := _readings(query, behind):
        chosen = _varied(query, readings, max(MOST_READINGS, effort.most))
    elif is_open(query.text):
        chosen = _varied(query, [each for each in behind if each[1] < OPEN_MARGIN], effort.most)
    else:
        chosen = _distinct(likely, effort.few)
    spots = _with_their_steps(chosen)
    others = {hit.spot.source_id: hit.spot for hit, gap in behind[::-1] if gap < WIDE_MARGIN}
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


def _is_ambiguous(query: Query, direct: list[Hit]) -> bool:
    """Several documents answer well by themselves, so there is no step to take."""
    readings = _readings(query, _ranked(direct, weights.DIRECT))
    return any(hit.signals["logit"] > SURE_LOGIT for hit, _ in readings)


def _ranked(hits: list[Hit], table: dict[str, float]) -> list[tuple[Hit, float]]:
    """Best first, each with how far it is behind the best."""
    whole = [hit for hit in hits if not _is_fragment(hit.spot)] or hits
    best = max(hit.score(table) for hit in whole)
    return sorted(((hit, best - hit.score(table)) for hit in whole), key=lambda each: each[1])


def _is_fragment(spot: Spot) -> bool:
    text = spot.statement.in_full
    return count_words(text) < 3 and not re.search("[:：]", text)


def _readings(query: Query, behind: list[tuple[Hit, float]]) -> list[tuple[Hit, float]]:
    """Where a question is little but a name that several documents have, each may be another."""
    name = terms_of(" ".join(names_asked(query)))
    rest = len(query.weights.keys() - name) / (CHINESE_TERMS if query.language == "zh" else 1)
    if not name or rest > BESIDE_A_NAME:
        return []
    rarest = max(hit.signals["named"] for hit, _ in behind)
    about = [(h, gap) for h, gap in behind if h.signals["named"] > rarest / 2 and gap < WIDE_MARGIN]
    about = [(hit, gap) for hit, gap in about if hit.signals["kind"]] or about
    # One document about it, and others that only mention it, leave no doubt what is meant.
    titled = [hit for hit, _ in about if hit.signals["titled"] == 1]
    rivals = titled or [hit for hit, gap in about if gap < RIVAL_MARGIN]
    subjects = {hit.spot.origin.title or hit.spot.source_id for hit in rivals}
    own_best = {hit.spot.source_id: gap for hit, gap in reversed(about)}
    # The opening sentence says which of them a document is about.
    kept = [
        (hit, gap - hit.signals["opening"])
        for hit, gap in about
        if gap - hit.signals["opening"] < own_best[hit.spot.source_id] + OWN_MARGIN
    ]
    return kept if len(subjects) > 1 else []


def _distinct(ranked: list[tuple[Hit, float]], most: int) -> list[Hit]:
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


def _varied(query: Query, ranked: list[tuple[Hit, float]], most: int) -> list[Hit]:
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


def _with_their_steps(chosen: list[Hit]) -> list[Spot]:
    """The best chain comes with the steps that lead to its end; those of the others come last."""
    best = next((hit for hit in chosen if hit.through), None)
    spots = [spot for hit in chosen for spot in (*(hit.through if hit is best else ()), hit.spot)]
    return list(dict.fromkeys([*spots, *(step for hit in chosen for step in hit.through)]))
