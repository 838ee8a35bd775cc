"""Checks of figures: two that clash, and one that does not say when it was true."""

import re
from collections.abc import Hashable, Iterator

from factdesk.agents.roles.reviewer import faults
from factdesk.agents.roles.reviewer.statements import Statement, statements
from factdesk.agents.text.dates import years_in
from factdesk.agents.text.quantities import Quantity, date_parts
from factdesk.agents.text.quantity_agreement import agree, comparable
from factdesk.agents.text.terms import terms
from factdesk.agents.text.units import CURRENCY_SIGNS
from factdesk.contracts.draft import GRID
from factdesk.contracts.review import Finding
from factdesk.contracts.work import ReviewRequest

SMALLEST_STATISTIC = 1_000  # smaller counts are mostly fixed: seats, members, chapters

_RULE = re.compile(r"应当|不得|必须|罚款|\b(?:shall|must|may not)\b", re.I)
_CHANGING_UNITS = {"%", "‰", "point", *CURRENCY_SIGNS.values()}


def clashing_figures(request: ReviewRequest) -> Iterator[Finding]:
    """The same words about the same time and place, with another figure, and no conflict shown."""
    alike: dict[Hashable, list[Statement]] = {}
    for each in statements(request):
        if each.section_id == GRID:  # its cells are meant to differ
            continue
        if not _figures(each) or each.superseded or any(c.conflict_id for c in each.claims):
            continue
        earlier = alike.setdefault((_words_around_figures(each), _occasion(each)), [])
        if other := next((other for other in earlier if _clash(each, other)), None):
            yield each.has(faults.CLASHING_FIGURES, other=other.excerpt)
        earlier.append(each)


def _figures(statement: Statement) -> list[Quantity]:
    """Dates say when a figure was true. In a sentence with no other figure they are its point."""
    measured = [q for q in statement.quantities if q.unit not in ("date", "ordinal")]
    return measured or [q for q in statement.quantities if q.unit == "date"]


def _words_around_figures(statement: Statement) -> frozenset[str]:
    text = statement.text
    for figure in reversed(_figures(statement)):
        text = f"{text[: figure.start]} {text[figure.end :]}"
    return frozenset(terms(text))


def _occasion(statement: Statement) -> Hashable:
    """What the sentence leaves to its source: whose it is, and which year it means."""
    card = statement.card
    if card is None:
        return None
    year = "" if _has_year(statement) else card.about.date[:4]
    contexts = ((c.context.subject, c.context.years, c.context.mood) for c in statement.claims)
    return card.id if card.about.official else "", year, *contexts


def _clash(one: Statement, other: Statement) -> bool:
    # One source that says it twice speaks of two cases: rows, articles or sections.
    if one.card == other.card and one.locator != other.locator:
        return False
    pairs = zip(_figures(one), _figures(other), strict=False)
    return any(comparable(a, b) and not agree(a, b) for a, b in pairs)


def undated_figures(request: ReviewRequest) -> Iterator[Finding]:
    """Statistics and prices age. Time limits, sizes and the figures of a rule do not."""
    for each in statements(request):
        is_rule = each.locator.article or _RULE.search(each.text)
        dated = _has_year(each) or any(c.context.years or c.amendment for c in each.claims)
        if is_rule or dated or years_in(each.sentence.attribution):
            continue
        if figure := next(filter(_ages, each.quantities), None):
            yield each.has(faults.UNDATED_FIGURE, figure=each.text[figure.start : figure.end])


def _has_year(statement: Statement) -> bool:
    return any(q.unit == "date" and date_parts(q)[0] for q in statement.quantities)


def _ages(figure: Quantity) -> bool:
    is_large_count = figure.unit == "" and figure.value >= SMALLEST_STATISTIC
    return is_large_count or figure.unit in _CHANGING_UNITS
