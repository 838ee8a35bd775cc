"""A statement's figures, each with its label: a table's cells, a sentence's clauses."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace

from factdesk.agents.reading import cues
from factdesk.agents.reading.library import Opened, Spot
from factdesk.agents.reading.question import years_in
from factdesk.agents.text.clauses import CLAUSE
from factdesk.agents.text.currencies import is_money
from factdesk.agents.text.quantities import Quantity, in_unit, quantities
from factdesk.agents.text.units import base_unit
from factdesk.agents.text.words import folded_in_place, words_in
from factdesk.agents.text.years import dated_figures, is_measure
from factdesk.contracts.documents import Table, TableRow

LONGEST_LABEL = 24  # characters; more is a sentence that happens to hold a number

_NUMBER = re.compile(r"[-−–(]?[^\d\s(]{0,3} ?\(?\d[\d,]*(?:\.\d+)?\)? ?[^\d\s]{0,4}")
_ONE = Quantity(1, "", 0, 1)
_UNIT = re.compile(r"[（(]([^（）()]{1,20})[）)]$")
_TAIL = re.compile(rf"(?:{cues.MEASURING.pattern}| )+$")
_OPENING = re.compile(
    r"^(?:——|[一二三四五六七八九十]是|预计|全[省市县区国年]|实现|去年|今年|\d{4}年的?|其中|的)+"
)


@dataclass(frozen=True)
class Figure:
    spot: Spot
    label: str  # what is measured; in English prose, the sentence
    written: str  # the number with its unit, as the source writes it
    value: str  # what a cell of a grid shows: with its verb, and the growth that follows it
    span: tuple[int, int]  # what is quoted for it
    years: tuple[int, ...]
    head: str = ""  # of its column
    around: str = ""  # its table's caption, and its row's group
    unit: str = ""  # its table's
    is_labelled: bool = True


def figures_of(spot: Spot, opened: Opened) -> list[Figure]:
    if found := row_at(spot, opened):
        return list(_in_row(spot, *found, opened))
    if spot.origin.language == "zh":
        is_gloss = cues.is_appended(opened.contexts.at(*spot.span).headings)
        return [] if is_gloss else list(_in_clauses(spot, opened))
    return list(_in_prose(spot))


def row_at(spot: Spot, opened: Opened) -> tuple[Table, TableRow] | None:
    tables, start = opened.source.document.tables, spot.statement.start
    for table in (t for t in tables if t.rows and t.rows[0].start <= start <= t.rows[-1].start):
        row = table.rows[bisect_left(table.rows, start, key=lambda row: row.start)]
        if row.start == start:
            return table, row
    return None


def row_name(row: TableRow) -> str:
    return " / ".join(filter(None, [row.group, row.cells[0]]))


def measures_in(text: str) -> list[Quantity]:
    """Not dates, ranks, the numbers of items, or those in names such as “8+4” and 三大差距."""
    return [
        quantity
        for quantity in quantities(text)
        if is_measure(quantity) and any(map(str.isdigit, text[slice(*quantity.span)]))
        if text.count("“", 0, quantity.start) <= text.count("”", 0, quantity.start)
        if not (quantity.start <= 1 and text[quantity.end : quantity.end + 1] in ".、)）")
    ]


def amounts_in(text: str) -> float:
    """How much it says in figures: a rate, a sum of money or a large number counts as one."""
    return sum(
        1 if each.unit == "%" or is_money(each.unit) or each.value >= 1000 else 0.4
        for each in measures_in(text)
        if base_unit(each.unit)[0] != base_unit("year")[0]
        and text[each.end : each.end + 1] not in "周版"
    )


def _in_row(spot: Spot, table: Table, row: TableRow, opened: Opened) -> Iterator[Figure]:
    numbers = [bool(_NUMBER.fullmatch(cell)) for cell in row.cells]
    label = " ".join(c for at, c in enumerate(row.cells) if c and not (at and numbers[at]))
    label = row.cells[0] if sum(numbers) > 1 else label
    around, unit = " ".join(filter(None, [table.caption, row.group])), table.unit
    if (own := _UNIT.search(label)) and in_unit(_ONE, own[1]) != _ONE:
        label, unit = label[: own.start()].strip(), own[1]  # 地区生产总值（亿元）
    for head, cell, is_number in list(zip(table.heads, row.cells, numbers, strict=False))[1:]:
        if is_number:
            dated = (years_in(text) for text in (head, label, row.group))
            years = tuple(year for year, _ in next(filter(None, dated), ()))
            years = years or opened.contexts.at(row.start, row.end).years[:1]
            span = row.start, row.end
            yield Figure(spot, label or row.group, cell, cell, span, years, head, around, unit)


def _in_clauses(spot: Spot, opened: Opened) -> Iterator[Figure]:
    """A clause with no label of its own (增长9.8%, 总量达到…) goes on about the one before."""
    text, offset = spot.statement.text, spot.statement.start
    measures = measures_in(text)
    figure: Figure | None = None
    for clause in CLAUSE.finditer(text) if measures else ():
        first = next((m for m in measures if clause.start() <= m.start < clause.end()), None)
        words = text[clause.start() : first.start] if first else ""
        label = bare_label(words)
        goes_on = (
            figure and first and text[clause.start() - 1] == "，" and not _names_anything(label)
        )
        if figure and goes_on and not words.startswith("其中"):
            span = figure.span[0], offset + clause.end()
            value = text[figure.span[1] - offset - len(figure.value) : clause.end()]
            figure = replace(figure, span=span, value=value)
            continue
        if figure:
            yield figure
        figure = None
        if first and _names_anything(label) and len(label) <= LONGEST_LABEL:
            span = offset + clause.start(), offset + clause.end()
            value = text[text.index(label, clause.start()) + len(label) : clause.end()]
            written = text[slice(*first.span)]
            figure = Figure(spot, label, written, value, span, opened.contexts.at(*span).years)
    if figure:
        yield figure


def bare_label(words: str) -> str:
    """全省地区生产总值增长 and 地区生产总值增速 are both 地区生产总值."""
    return _TAIL.sub("", _OPENING.sub("", words.strip()))


def _names_anything(label: str) -> bool:
    folded = folded_in_place(label)
    rest = cues.without(folded, cues.spans_of(folded, cues.MEASURING, cues.VAGUE))
    return any(word.is_content for word in words_in(rest))


def _in_prose(spot: Spot) -> Iterator[Figure]:
    text = spot.statement.text
    for quantity, year in dated_figures(text):
        written = text[slice(*quantity.span)]
        years = (year,) if year else ()
        yield Figure(spot, text, written, written, spot.span, years, is_labelled=False)
