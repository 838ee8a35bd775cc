"""A table as every format hands it over: a grid of cells."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from factdesk.agents.readers.limits import check_cells
from factdesk.agents.readers.pieces import Piece, clean

_UNIT = "[a-zA-Z€]{1,3}|[万亿元个人天日]{1,2}"
_FIGURE = re.compile(rf"[-+−(<>≤≥$€£¥￥ ]*\d[\d\s.,:/%‰()~～–—-]*(?:{_UNIT})?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-/–]\d{1,4})?")


@dataclass(slots=True, eq=False)
class Cell:
    """A merged cell is the same object at each place that it covers."""

    content: Sequence[Piece]
    text: str
    is_head: bool = False

    @staticmethod
    def of(*lines: str, is_head: bool = False) -> "Cell":
        return Cell.holding([Piece(line) for line in lines], is_head=is_head)

    @staticmethod
    def holding(pieces: Sequence[Piece], *, is_head: bool = False) -> "Cell":
        for piece in pieces:
            piece.text = clean(piece.text)
        content = [piece for piece in pieces if piece.text]
        return Cell(content, " ".join(piece.text for piece in content), is_head)


EMPTY = Cell((), "")
Row = Sequence[Cell]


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
    """A figure that is not a year, and so is no column's head."""
    return is_figure(cell) and not _YEAR.fullmatch(cell.text)
