"""Tables whose columns are shown only by the white space between them."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby
from statistics import median_low

from factdesk.agents.readers.cells import EMPTY, Cell
from factdesk.agents.readers.pdf.geometry import Run, rows_of, stretches
from factdesk.agents.readers.table_context import CAPTION
from factdesk.agents.readers.wrapping import join_lines

_CELL_GAP = 0.7  # ems
_PROSE_WIDTH = 11  # ems
FIGURE = re.compile(r"[-+−($€£¥￥]{0,2}\d[\d.,]*[%)]?")
Column = tuple[float, float]


def _lines(runs: Sequence[Run]) -> list[list[Run]]:
    words = [word for run in runs for word in run.words or [run]]
    return [stretches(row, _CELL_GAP) for row in rows_of(words)]


def is_tabular(runs: Sequence[Run]) -> bool:
    lines = _lines(runs)
    if not lines or any(CAPTION.match(line[0].text) for line in lines):
        return False
    widths = [(cell.right - cell.left) / cell.size for line in lines for cell in line]
    is_prose = sum(width > _PROSE_WIDTH for width in widths) > 0.6 * len(widths)
    return sum(len(line) > 1 for line in lines) >= len(lines) / 2 and not is_prose


def _columns(lines: list[list[Run]]) -> list[Column]:
    """The stretches of the width that the fuller lines put text in."""
    fullest = max(map(len, lines), default=0)
    columns: list[Column] = []
    cells = (cell for line in lines if len(line) > fullest / 2 for cell in line)
    for cell in sorted(cells, key=lambda cell: cell.left):
        if columns and cell.left < columns[-1][1]:
            columns[-1] = columns[-1][0], max(columns[-1][1], cell.right)
        else:
            columns.append((cell.left, cell.right))
    return columns


def _head_count(lines: list[list[Run]], rules: Sequence[float]) -> int:
    """The lines above the first rule that has text on both sides; else the first line."""
    above = (sum(line[0].base < rule for line in lines) for rule in rules)
    return next((count for count in above if 0 < count < min(len(lines), 5)), 1)


def column_count(words: Sequence[Run], rules: Sequence[float]) -> int:
    """Counted only where figures show the columns; spread-out letters in a cell are none."""
    lines = _lines(words)
    body = lines[_head_count(lines, rules) :]
    figures = sum(bool(FIGURE.fullmatch(cell.text)) for line in body for cell in line)
    return median_low(map(len, body)) if figures >= 2 * len(body) > 0 else 0


def aligned_rows(runs: Sequence[Run], rules: Sequence[float] = ()) -> list[list[Cell]]:
    """`rules` are the heights of the lines across the table. Empty if there are no columns."""
    lines = _lines(runs)
    heads = _head_count(lines, rules)
    columns = _columns(lines[heads:])
    if len(columns) < 2:
        return []
    rows = [_head_row(line, columns, is_last=line is lines[heads - 1]) for line in lines[:heads]]
    for _, band in groupby(lines[heads:], key=lambda line: bisect_right(rules, line[0].base)):
        rows += _band_rows([_placed(line, columns) for line in band], is_ruled=len(rules) > 3)
    return rows


def _nearest(cell: Run, columns: list[Column]) -> int:
    overlaps = [min(cell.right, right) - max(cell.left, left) for left, right in columns]
    return overlaps.index(max(overlaps))


def _placed(line: list[Run], columns: list[Column]) -> list[str]:
    texts = [""] * len(columns)
    for cell in line:
        at = _nearest(cell, columns)
        texts[at] = f"{texts[at]} {cell.text}".strip()
    return texts


def _head_row(line: list[Run], columns: list[Column], *, is_last: bool) -> list[Cell]:
    row = [Cell.of(text, is_head=True) for text in _placed(line, columns)]
    if is_last or len(line) > len(columns) / 2:
        return row
    homes = [_nearest(cell, columns) for cell in line]
    taken = 0  # the first column holds the rows' names
    for cell, home, following in zip(line, homes, [*homes[1:], len(columns)], strict=True):
        # A head above other heads covers the widest range of free columns that it is centred on.
        ranges = [
            (last - first, first)
            for first in range(taken + 1, home + 1)
            for last in range(home, following)
            if abs((columns[first][0] + columns[last][1]) / 2 - cell.middle) < 0.8 * cell.size
        ]
        extent, first = max(ranges, default=(0, home))
        row[first : first + extent + 1] = [row[home]] * (extent + 1)
        taken = first + extent
    return row


def _band_rows(lines: list[list[str]], *, is_ruled: bool) -> list[list[Cell]]:
    names = [line[0] for line in lines if line[0]]
    rows: list[list[str]] = []
    for line in lines:
        is_wrapped = not any(FIGURE.fullmatch(text) for text in line) and (
            not line[0] or (line[0][0].islower() and sum(map(bool, line)) < len(line))
        )
        if rows and is_wrapped:
            rows[-1] = [join_lines(pair) for pair in zip(rows[-1], line, strict=True)]
        else:
            rows.append(line)
    if (
        is_ruled and len(names) == 1 and len(rows) > 1
    ):  # one name for all the rows between two rules
        rows = [[names[0], *row[1:]] for row in rows if any(row[1:])]
    return [[Cell.of(text) if text else EMPTY for text in row] for row in rows]
