"""Finds a figure that a question takes for granted and the sources give otherwise."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from factdesk.agents.reading import cues
from factdesk.agents.reading.library import Spot, terms_of
from factdesk.agents.reading.query import Query
from factdesk.agents.reading.question import Question
from factdesk.agents.text.answer_types import ASKING
from factdesk.agents.text.clauses import CLAUSE
from factdesk.agents.text.quantities import Quantity, quantities
from factdesk.agents.text.quantity_agreement import agree, comparable
from factdesk.agents.text.words import Word
from factdesk.agents.text.years import is_measure

STATEMENTS_HEARD = 4
SAME_MATTER = 0.6  # of the words beside the figure must stand in the statement

_DURATIONS = {"day", "week", "month", "year"}
_WHY = ("为什么", "为何", "why")


@dataclass(frozen=True)
class Premise:
    wrong: str  # as the question has it
    right: str  # as the statement has it
    spot: Spot


def false_premise(query: Query, spots: Sequence[Spot]) -> Premise | None:
    """A figure of the asker's own case (a contract for two years) is in no source's words."""
    question = query.question
    for taken, matter, (_, end) in _taken_for_granted(question):
        wanted = [terms_of(word.text) for word in matter]
        stated = [
            (spot, figure)
            for spot in spots[:STATEMENTS_HEARD]
            if sum(words <= spot.terms for words in wanted) >= max(SAME_MATTER * len(wanted), 1)
            for figure in quantities(spot.statement.text)
            if _is_alike(figure, taken)
            if figure.unit or spot.statement.text[figure.end - 1] == question.text[end - 1] > "9"
        ]
        if stated and not any(_is_same(figure, taken) for _, figure in stated):
            spot, figure = stated[0]
            right = spot.statement.text[slice(*figure.span)]
            return Premise(question.text[end - taken.end + taken.start : end], right, spot)
    return None


def _is_alike(one: Quantity, other: Quantity) -> bool:
    """Sixty days is not six months, though no number of days is exactly a month."""
    return comparable(one, other) or {one.unit, other.unit} <= _DURATIONS


def _is_same(stated: Quantity, taken: Quantity) -> bool:
    """Six months lies within "at most a year", but is not that time limit."""
    if stated.unit in _DURATIONS:  # two limits agree only if they are equal
        stated, taken = replace(stated, bound="at_most"), replace(taken, bound="at_most")
    return agree(stated, taken)


def without_premises(question: Question) -> str:
    """What a named source is said to say may be wrong, and would then lead the search astray."""
    spans = [
        span
        for _, matter, span in _taken_for_granted(question)
        if matter and any(name.documents and name.end <= span[0] for name in question.names)
    ]
    return cues.without(question.text, spans)


def _taken_for_granted(
    question: Question,
) -> Iterator[tuple[Quantity, list[Word], tuple[int, int]]]:
    """Each figure that it states, what it is a figure of, and its span with the verb before it."""
    for start, end in cues.spans_of(question.text.replace(", ", "，，"), CLAUSE):
        asking = ASKING.search(question.folded, start, end)
        if asking and asking.group() not in _WHY:
            continue
        for taken in filter(is_measure, quantities(question.text[start:end])):
            first, last = start + taken.start, start + taken.end
            matter = [w for w in question.topic if start <= w.start and w.end <= first]
            if len(matter) > 1 and (
                matter[-1].tag == "v" or cues.MEASURING.search(matter[-1].text)
            ):
                first = matter.pop().start
            yield taken, matter, (first, last)
