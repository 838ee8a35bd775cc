"""The indicators that the sources of a comparison share, where the question names none."""

from dataclasses import dataclass, replace

from factdesk.agents.reading.figures import figures_of
from factdesk.agents.reading.library import Library
from factdesk.agents.reading.lookup import label_terms
from factdesk.agents.reading.naming import Name
from factdesk.agents.reading.question import Question
from factdesk.agents.reading.scope import scope_of

MOST_SHARED = 10  # indicators, where the question names none
FIGURES_HEARD = 120  # of each subject; a document gives its main ones first
MOST_DOCUMENTS = 8
SAME_INDICATOR = 0.72


@dataclass
class _Indicator:
    labels: dict[int, str]  # by subject
    places: list[int]
    terms: frozenset[str]


async def shared_indicators(
    question: Question, subjects: list[Name], library: Library
) -> list[str]:
    """The indicators that most subjects report, those that they report first before the rest."""
    if len(subjects) > 1:
        sides = [replace(question, names=(name,)) for name in subjects]
    else:
        sides = [replace(question, dates=(date,)) for date in question.dates]
    indicators: list[_Indicator] = []
    for side, asked in enumerate(sides):
        asked = asked if asked.moods else replace(asked, moods=("result",))
        for place, label in enumerate(await _labels(asked, library)):
            terms = label_terms(label)
            same = max(indicators, key=lambda each: _likeness(each.terms, terms), default=None)
            if not same or _likeness(same.terms, terms) < SAME_INDICATOR:
                indicators.append(_Indicator({side: label}, [place], terms))
            elif side not in same.labels:
                same.labels[side] = label
                same.places.append(place)
    shared = [each for each in indicators if len(each.labels) > 1]
    shared.sort(key=lambda each: sorted(each.places)[0] + sorted(each.places)[1] / 4)
    return [min(each.labels.values(), key=len) for each in shared[:MOST_SHARED]]


async def _labels(question: Question, library: Library) -> list[str]:
    scope, labels = await scope_of(question, library), dict[str, None]()
    is_lacking = any(not name.documents for name in question.names)
    for document in [] if is_lacking else scope.documents[:MOST_DOCUMENTS]:
        opened = await library.open(document)
        for spot in await library.read(document):
            if len(labels) >= FIGURES_HEARD:
                break
            for figure in (f for f in figures_of(spot, opened) if f.is_labelled):
                if scope.admits(spot, opened.contexts.at(*figure.span)):
                    labels[figure.label] = None
    return list(labels)


def _likeness(one: frozenset[str], other: frozenset[str]) -> float:
    return 2 * len(one & other) / (len(one) + len(other) or 1)
