"""Tables that are drawn with lines: a full grid, or only rules across."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from factdesk.agents.readers import markers
from factdesk.agents.readers.cells import EMPTY, Cell, is_figure
from factdesk.agents.readers.pdf.aligned import FIGURE, aligned_rows, column_count, is_tabular
from factdesk.agents.readers.pdf.figures import TableLine
from factdesk.agents.readers.pdf.geometry import Page, Rule, Run, Table, joined, rows_of
from factdesk.agents.readers.pdf.statements import lift_statements
from factdesk.agents.readers.wrapping import join_lines

_TOUCH = 3.0
_MOST_RULES = 600
_DOT_LEADER = re.compile(r" \.{2,}$|\.{4,}$")
_ENDS_IN_FIGURE = re.compile(
    r"[ -~]{0,12}\d[%)]?|[$€£\d][$€£\d.,%BM–/]+|\d[\d.,]*[\u4e00-\u9fff]{1,2}"
)
_ACCOUNTING = re.compile(r"[$€£¥￥]|^\([\d.,]+%?\)")
Place = tuple[int, int]  # row and column


@dataclass(slots=True)
class _Frame:
    across: list[Rule]
    down: list[Rule]

    def box(self) -> tuple[float, float, float, float]:
        xs = [x for rule in self.across for x in (rule.start, rule.end)]
        ys = [rule.at for rule in self.across] + [
            y for rule in self.down for y in (rule.start, rule.end)
        ]
        return min(xs), max(xs), min(ys), max(ys)


def lift_tables(page: Page) -> None:
    """Moves the text of each table from `page.runs` to `page.tables`."""
    is_ruled = len(page.across) >= 2 and len(page.across) + len(page.down) <= _MOST_RULES
    if is_ruled:
        _lift(page, list(_grids(page)))
        _lift(page, [frame for frame in _bands(page) if _is_whole(frame, page)])
    lift_statements(page)
    if is_ruled:
        _lift(page, list(_bands(page)))


def _is_whole(frame: _Frame, page: Page) -> bool:
    """As in a paper: rules above the heads, under them and at the end; no accounting signs."""
    left, right, top, bottom = frame.box()
    inside = _within(page.runs, left, right, top, bottom)
    beside = _within(page.runs, right, right + 80, top, bottom)
    lines = [TableLine(row) for row in rows_of(inside)]
    heads = [run for run in inside if run.base < frame.across[1].at]
    return (
        len(frame.across) > 2
        and len(heads) > 1
        and not any(FIGURE.fullmatch(run.text) for run in beside)
        and all(len(row) < 2 for row in rows_of(_within(page.runs, left, right, top - 12, top)))
        and sum(each.is_figure for line in lines for each in line.entries[:1]) < len(lines) / 2
        and not any(line.has_figures for line in map(TableLine, rows_of(heads)))
        and not any(_ACCOUNTING.search(run.text) for run in inside)
    )


def _lift(page: Page, frames: list[_Frame]) -> None:
    for frame in frames:
        left, right, top, bottom = frame.box()
        inside = _within(page.runs, left, right, top, bottom)
        words = [word for run in inside for word in run.words or [run]]
        if rows := _rows(frame, words):
            page.tables.append(Table(rows, left, right, top, bottom))
            taken = set(inside)
            page.runs = [run for run in page.runs if run not in taken]


def _within(runs: list[Run], left: float, right: float, top: float, bottom: float) -> list[Run]:
    return [
        run for run in runs if left < run.middle < right and top < run.base - run.size / 3 < bottom
    ]


def _covers(rule: Rule, position: float) -> bool:
    return rule.start - _TOUCH <= position <= rule.end + _TOUCH


def _grids(page: Page) -> Iterator[_Frame]:
    """Sets of lines that cross or touch."""
    frames = {id(rule): _Frame([rule], []) for rule in page.across}
    for down in page.down:
        met = [
            frames[id(rule)]
            for rule in page.across
            if _covers(rule, down.at) and _covers(down, rule.at)
        ]
        for frame in {id(frame): frame for frame in met if frame is not met[0]}.values():
            met[0].across += frame.across
            met[0].down += frame.down
            frames.update({id(rule): met[0] for rule in frame.across})
        if met:
            met[0].down.append(down)
    distinct = {id(frame): frame for frame in frames.values()}
    return (frame for frame in distinct.values() if frame.down and len(frame.across) > 1)


def _bands(page: Page) -> Iterator[_Frame]:
    """Rules of one length, one under another, with columns of text between them."""
    by_length = defaultdict(list)
    for rule in page.across:
        by_length[round(rule.start / 6), round(rule.end / 6)].append(rule)
    for rules in by_length.values():
        kept: list[Rule] = []
        for upper, lower in pairwise(rules):
            between = _within(page.runs, upper.start, upper.end, upper.at, lower.at)
            if is_tabular(between) or (not between and lower.at - upper.at < 8):
                kept = [*(kept or [upper]), lower]
            elif kept:
                yield _Frame(kept, [])
                kept = []
        if kept:
            yield _Frame(kept, [])


def _rows(frame: _Frame, words: list[Run]) -> list[list[Cell]]:
    left, right, top, bottom = frame.box()
    xs = _positions([left, *(rule.at for rule in frame.down), right])
    # Where several upright lines begin, a row begins, though only a change of colour may show it.
    starts = Counter(round(rule.start) for rule in frame.down)
    begun = (y for y, count in starts.items() if count > 2)
    ys = _positions([top, *(rule.at for rule in frame.across), *begun, bottom])
    if not words or len(ys) < (2 if len(xs) > 2 else 3):  # heads may be alone at a page's foot
        return []
    if not frame.down or column_count(words, ys) >= len(xs):
        return aligned_rows(words, ys) if is_tabular(words) else []
    owners = _owners(frame, xs, ys)
    held: defaultdict[Place, list[Run]] = defaultdict(list)
    for word in words:
        held[owners[_slot(ys, word.base - word.size / 3), _slot(xs, word.middle)]].append(word)
    if len(xs) < 3 or len(held) < max(min(3, len(owners)), len(set(owners.values())) / 5):
        return []  # a box round a paragraph, or the grid of a chart
    cells = {place: _cell(content) for place, content in held.items()}
    rows = []
    for row in range(len(ys) - 1):
        places = [owners[row, column] for column in range(len(xs) - 1)]
        own = [held.get(place, []) if place == (row, at) else [] for at, place in enumerate(places)]
        is_merged = any(
            place[0] != row or owners.get((row + 1, at)) == place for at, place in enumerate(places)
        )
        rows += (not is_merged and _split(own)) or [[cells.get(place, EMPTY) for place in places]]
    return rows


def _positions(values: list[float]) -> list[float]:
    ordered = sorted(values)
    return [ordered[0], *(value for before, value in pairwise(ordered) if value - before > _TOUCH)]


def _slot(edges: list[float], position: float) -> int:
    return min(max(bisect_right(edges, position) - 1, 0), len(edges) - 2)


def _owners(frame: _Frame, xs: list[float], ys: list[float]) -> dict[Place, Place]:
    """For each place, the top left place of its cell. A missing line merges two places."""
    down = [[rule for rule in frame.down if abs(rule.at - x) <= _TOUCH] for x in xs]
    across = [[rule for rule in frame.across if abs(rule.at - y) <= _TOUCH] for y in ys]
    owners: dict[Place, Place] = {}
    spans_above: set[tuple[int, int]] = set()
    for row, (top, bottom) in enumerate(pairwise(ys)):
        y = (top + bottom) / 2
        inner = [
            at
            for at in range(1, len(xs) - 1)
            if any(each.start < y < each.end for each in down[at])
        ]
        spans = set(pairwise([0, *inner, len(xs) - 1]))
        for first, end in spans:
            x = (xs[first] + xs[end]) / 2
            is_open = (first, end) in spans_above and not any(
                each.start < x < each.end for each in across[row]
            )
            owner = owners[row - 1, first] if is_open else (row, first)
            owners.update({(row, column): owner for column in range(first, end)})
        spans_above = spans
    return owners


def _cell(words: list[Run]) -> Cell:
    groups: list[list[str]] = []
    for line in rows_of(words):
        text = _DOT_LEADER.sub("", joined(line).text[:5000])
        if not groups or markers.is_item(text):
            groups.append([])
        groups[-1].append(text)
    return Cell.of(*map(join_lines, groups), is_bold=all(word.bold for word in words))


def _split(columns: list[list[Run]]) -> list[list[Cell]]:
    """Tables may be ruled only every few rows. A name with a figure beside it starts a row."""
    column_of = {word: at for at, words in enumerate(columns) for word in words}
    lines = rows_of(column_of)
    named: defaultdict[int, list[int]] = defaultdict(list)  # by column, the lines that may start
    for at, line in enumerate(lines):
        texts: defaultdict[int, str] = defaultdict(str)
        for word in line:
            texts[column_of[word]] += word.text.strip(".")
        figures = [column for column, text in texts.items() if _ENDS_IN_FIGURE.fullmatch(text)]
        for column in texts:
            if figures and column < max(figures) and len(texts) > (len(columns) - column) / 2:
                named[column].append(at)
    # Labels further left, with fewer lines, stand for all the rows of the band.
    first = min((column for column, found in named.items() if len(found) > 1), default=None)
    if first is None or (first and not _are_figures(columns[first + 1 :], len(named[first]))):
        return []
    shared = [_cell(words) for words in columns[:first]]
    groups = (
        [word for line in lines[start:end] for word in line]
        for start, end in pairwise([0, *named[first][1:], None])
    )
    return [
        shared
        + [
            _cell([word for word in group if column_of[word] == at])
            for at in range(first, len(columns))
        ]
        for group in groups
    ]


def _are_figures(columns: list[list[Run]], count: int) -> bool:
    """Whether some column is a figure to each of `count` lines, and not a text that wraps."""
    return any(
        len(lines := rows_of(words)) == count
        and all(is_figure(Cell.of(joined(line).text)) for line in lines)
        for words in columns
    )
