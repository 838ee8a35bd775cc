"""What each figure of a sentence is a figure of: the words that it stands among."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from factdesk.agents.evidence.wording import content_terms, without
from factdesk.agents.text.clauses import SEMICOLON, clause_spans
from factdesk.agents.text.quantities import Quantity
from factdesk.agents.text.terms import search_terms
from factdesk.agents.text.years import is_measure
from factdesk.contracts.language import HAN_CHARACTER, count_words

# How much of a word's bearing on a figure is left after each step away from the figure's clause.
CARRIED = 0.85  # into a clause that has no subject of its own: "…，增长5%"
PASSED = 0.5
FAR = 0.15
TERSE_WORDS = 3

_JOINT = re.compile(r"、|和|及|比| (?=and |while |against |compared |versus |(?:up |down )?from )")
_COMPARES = re.compile(r"\s*(?:compared|versus|against|(?:up |down )?from|or|比|较|其中)")
_IN_TURN = re.compile("分别")
_ITEM_END = re.compile("[、和与及]")
_NUMBERS_A_PART = re.compile("[季条款项章届次批期轮]")

Bearing = dict[str, float]


@dataclass(frozen=True, eq=False)
class Slot:
    figure: Quantity
    clause: tuple[int, int]
    since: int  # where the words begin that it cannot be understood without
    words: Bearing
    item: frozenset[str] = frozenset()  # what tells it from the others of a list with 分别


def weight(term: str) -> float:
    """A Chinese word of two characters weighs as much as an English one."""
    return (0.5 if len(term) > 1 else 0.25) if HAN_CHARACTER.match(term) else 1


def label_terms(text: str, figures: Sequence[Quantity] = ()) -> set[str]:
    """With the figures that name a period: "fourth quarter", "six months"."""
    periods = {f"#{f.value:g}{f.unit}" for f in figures if f.unit in ("ordinal", "month", "week")}
    characters = (
        t for t in search_terms(without(text, list(figures))) if HAN_CHARACTER.fullmatch(t)
    )
    return content_terms(text) | set(characters) | periods


def slots(text: str, figures: Sequence[Quantity], *, row: bool = False) -> list[Slot]:
    amounts = [figure for figure in figures if _is_amount(figure, text)]
    if not amounts:
        return []
    spans = clause_spans(text, SEMICOLON) if row else list(_segments(text, amounts))
    labels = [label_terms(text[a:b], _within(figures, a, b, shift=a)) for a, b in spans]
    held = [_within(amounts, *span) for span in spans]
    found = []
    for at, (start, end) in enumerate(spans):
        if not held[at]:
            continue
        if row:
            steps = [1 if other in (0, at) else FAR for other in range(len(spans))]
            head = max(text.rfind(":", start, end), text.rfind("：", start, end))
            own = [f for f in held[at] if f.start > head or not text[head + 1 : end].strip(" ;$")]
        else:
            steps, own = _bearings(text, spans, held, at), held[at]
        words: Bearing = {}
        for step, label in sorted(zip(steps, labels, strict=True), key=lambda pair: pair[0]):
            words |= dict.fromkeys(label, step)
        since = min(a for (a, _), step in zip(spans, steps, strict=True) if step > PASSED)
        for figure in own:
            listed, item = _in_turn(text, (start, end), own, figure)
            found.append(Slot(figure, (start, end), since, words | listed, item))
    return found


def _is_amount(figure: Quantity, text: str) -> bool:
    """A rank is one; the number of a quarter or an article is part of a name."""
    is_rank = text[figure.start] == "第" and not _NUMBERS_A_PART.match(text, figure.end)
    names_a_period = text[figure.end : figure.end + 6].lower() == " ended"
    return (is_measure(figure) and not names_a_period) or is_rank


def _within(figures: Sequence[Quantity], start: int, end: int, shift: int = 0) -> list[Quantity]:
    inside = (f for f in figures if start <= f.start < end)
    return [
        Quantity(f.value, f.unit, f.start - shift, f.end - shift) if shift else f for f in inside
    ]


def _segments(text: str, amounts: Sequence[Quantity]) -> Iterator[tuple[int, int]]:
    """Clauses, cut again between two figures that each have words of their own."""
    for start, end in clause_spans(text):
        within = _within(amounts, start, end)
        if "respectively" not in text:
            for one, other in pairwise(within):
                joint = _JOINT.search(text, one.end, other.start)
                listed = _IN_TURN.search(text, start, one.start) and other.start - one.end <= 3
                if joint and not listed:
                    yield start, joint.start()
                    start = joint.start()
        yield start, end


def _bearings(
    text: str, spans: list[tuple[int, int]], held: list[list[Quantity]], own: int
) -> list[float]:
    steps = [FAR] * len(spans)
    steps[own] = left = 1.0
    for at in range(own, 0, -1):
        start, end = spans[at]
        words = count_words(without(text[start:end], _within(held[at], start, end, shift=start)))
        leans = words <= TERSE_WORDS or _COMPARES.match(text, start)
        introduces = not held[at - 1] and (at == own or not held[at])
        closed = text[start - 1] in ";；"
        left *= CARRIED if (leans or introduces) and not closed else PASSED
        steps[at - 1] = max(left, FAR)
    if own + 1 < len(spans) and not held[own + 1] and text[spans[own][1] - 1] not in ";；":
        steps[own + 1] = PASSED
    return steps


def _in_turn(
    text: str, span: tuple[int, int], own: list[Quantity], figure: Quantity
) -> tuple[Bearing, frozenset[str]]:
    """In "甲、乙分别增长5%和6%", each figure belongs to one of the things listed."""
    turn = _IN_TURN.search(text, *span)
    items = _ITEM_END.split(text[span[0] : turn.start()]) if turn else []
    if len(items) != len(own) or len(items) < 2:
        return {}, frozenset()
    at, others = own.index(figure), dict.fromkeys(label_terms("、".join(items)), FAR)
    # In "全省甲、乙人均收入", what the ends have beyond the shortest item may belong to all.
    size = min(map(len, items))
    named = [items[0][-2 * size :], *items[1:-1], items[-1][:size]][at]
    return others | dict.fromkeys(label_terms(items[at]), 1), frozenset(label_terms(named))
