"""Which year each figure of a text is for, where the text makes that plain."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from factdesk.agents.text.clauses import PERIOD_END
from factdesk.agents.text.quantities import Quantity, date_parts, quantities
from factdesk.agents.text.sentences import sentence_spans

# The figure after one of these belongs to another time than the sentence's.
_ELSEWHEN = re.compile(
    r"\b(?:from|than|previous\w*|earlier|before|last year|since|by)\b"
    r"|[从由比较]|上年|去年|此前|明年",
    re.I,
)
_AGAINST = re.compile(r"(?:\b(?:from|since|than|over|on) |[比较自])$", re.I)


def is_measure(figure: Quantity) -> bool:
    return figure.unit not in ("date", "ordinal")


def is_date(label: str) -> bool:
    """A date and little else, as at the head of a column."""
    found = quantities(label)
    dates = [q for q in found if q.unit == "date" and 2 * (q.end - q.start) >= len(label)]
    return len(found) == len(dates) == 1


def dated_figures(text: str) -> Iterator[tuple[Quantity, int | None]]:
    """Each figure that is not a date, with its year or None."""
    found = [q for q in quantities(text) if not _is_base_year(q, text)]
    for start, end in sentence_spans(text):
        within = [q for q in found if start <= q.start < end]
        cuts = [start, *(cut.end() for cut in PERIOD_END.finditer(text, start, end)), end]
        for first, last in pairwise(cuts):
            figures = [q for q in within if is_measure(q) and first <= q.start < last]
            years = _years([q for q in within if first <= q.start < last])
            if len(years) == len(figures):
                yield from zip(figures, years, strict=True)
                continue
            # "In 2024, …" reaches over the clauses that follow it.
            leads = _years([q for q in within if q.start < first])
            opens = leads == _years(list(takewhile(lambda q: not is_measure(q), within)))
            years = years or (leads if opens else [])
            for figure in figures:
                plain = len(years) == 1 and not _ELSEWHEN.search(text, first, figure.start)
                yield figure, years[0] if plain else None


def _is_base_year(date: Quantity, text: str) -> bool:
    """As in "up 5% on 2023" and 较2023年增长5%, but not 较2023年的3.6万次."""
    compared = _AGAINST.search(text, max(date.start - 6, 0), date.start)
    return date.unit == "date" and bool(compared) and not text.startswith("的", date.end)


def _years(found: list[Quantity]) -> list[int]:
    return [year for q in found if q.unit == "date" and (year := date_parts(q)[0])]
