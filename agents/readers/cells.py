"""A table as every format hands it over: a grid of cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from factdesk.agents.readers.limits import check_cells
from factdesk.agents.readers.pieces import Piece, clean
from factdesk.agents.readers.table_units import is_unit
from factdesk.agents.text.dates import RECENT_YEAR

_UNIT = "[a-zA-Z€]{1,3}|[万亿元个人天日]{1,2}"
_FIGURE = re.compile(
    rf"(?:[A-Z]{{1,3}}(?=[$€£¥]))?[-+−–(（<>≤≥$€£¥￥₹ ]*"
    rf"\.?\d(?:[\d\s.,:/%‰()（）~～–—$-]|[BM](?= [–/-]))*(?:{_UNIT})?[)*⁰¹²³⁴-⁹]*"
)
_DATE = re.compile(
    rf"(?:\d\d?[./]\d\d?[./])?{RECENT_YEAR}(?:[-/–]\d{{1,4}}){{0,2}}"
    r" ?(?:\(\d\)|[A-Z]\d?|[*⁰¹²³⁴-⁹])*"
)
_NAMES_YEAR = re.compile(rf"(?<![\d,.]){RECENT_YEAR}(?![,.]?\d)|\bFY ?\d\d\b|\d\.{RECENT_YEAR}$")
_NO_VALUE = re.compile(r"[$€£¥ ]*(?:[-–—―−/.…×*]+|n\.?/?[am]\.?|nil|none|null|nan|无)[ %]*", re.I)


@dataclass(slots=True, eq=False)
class Cell:
    """A merged cell is the same object at each place that it covers."""

    content: Sequence[Piece]
    text: str
    is_head: bool = False  # the file says so
    is_bold: bool = False  # a hint only: heads, labels, groups and totals are set in bold

    @staticmethod
    def of(*lines: str, is_head: bool = False, is_bold: bool = False) -> "Cell":
        return Cell.holding([Piece(line) for line in lines], is_head=is_head, is_bold=is_bold)

    @staticmethod
    def holding(pieces: Sequence[Piece], *, is_head: bool = False, is_bold: bool = False) -> "Cell":
        for piece in pieces:
            piece.text = piece.text if piece.kind == "code" else clean(piece.text)
        content = [piece for piece in pieces if piece.text]
        return Cell(content, " ".join(_on_one_line(piece) for piece in content), is_head, is_bold)


def _on_one_line(piece: Piece) -> str:
    return clean(piece.text) if piece.kind == "code" else piece.text


EMPTY = Cell((), "")
Row = Sequence[Cell]
Numbered = tuple[int, Row]  # with its place in the grid, from 1


def spread(rows: Sequence[Sequence[tuple[Cell, int, int]]]) -> list[list[Cell]]:
    """The grid of cells that come with the number of columns and rows that they cover."""
    grid: list[dict[int, Cell]] = [{} for _ in rows]
    cells = 0
    for top, row in enumerate(rows):
        left = 0
        for cell, across, down in row:
            while left in grid[top]:
                left += 1
            covered = grid[top : top + down]
            cells += across * len(covered)
            check_cells(cells)
            for places in covered:
                places.update(dict.fromkeys(range(left, left + across), cell))
    return [[row.get(at, EMPTY) for at in range(max(row, default=-1) + 1)] for row in grid]


def distinct(row: Row) -> list[Cell]:
    return [cell for cell, _ in groupby(row)]


def filled(row: Row) -> list[Cell]:
    return [cell for cell, _ in groupby(row) if cell.text]


def is_figure(cell: Cell) -> bool:
    return len(cell.text) < 40 and bool(_FIGURE.fullmatch(cell.text))


def is_amount(cell: Cell) -> bool:
    """A figure that is not a year or a date, and so is no column's head."""
    return is_figure(cell) and not _DATE.fullmatch(cell.text) and not is_unit(cell.text)


def is_period(cell: Cell) -> bool:
    return len(cell.text) < 60 and bool(_NAMES_YEAR.search(cell.text))


def are_periods(cells: Sequence[Cell]) -> bool:
    """Bare figures are years only if there are several, close together: 1950, 2010 are amounts."""
    if not cells or not all(map(is_period, cells)):
        return False
    if not all(cell.text.isdecimal() for cell in cells):
        return True
    years = sorted({int(cell.text) for cell in cells})
    return len(years) > 1 and years[-1] - years[0] <= len(years)


def is_placeholder(cell: Cell) -> bool:
    """A dash or "n/a", which stands where a figure would."""
    return bool(_NO_VALUE.fullmatch(cell.text))


def is_bold(row: Row) -> bool:
    return all(cell.is_bold or cell.is_head for cell in filled(row))
