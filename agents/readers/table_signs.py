"""Statements line their figures up by giving "$", ")" and "%" cells of their own."""

import re
from itertools import pairwise

from factdesk.agents.readers.cells import (
    EMPTY,
    Cell,
    Numbered,
    is_amount,
    is_figure,
    is_placeholder,
)

_OPENER = re.compile(r"[A-Z]{0,2}[$€£¥￥₹] ?\(?|\(")
_CLOSER = re.compile(r"\) ?%?|% ?\)?")
_STRAY_OPENER = re.compile(r"(.*[\d)%—–-]) ([$€£¥])")
_SIGNS = frozenset("$€£¥￥₹()%")


def with_signs_joined(rows: list[Numbered]) -> list[Numbered]:
    """All rows come back equally wide, without the columns that only gave room."""
    width = max(len(row) for _, row in rows)
    grid = [[*row, *[EMPTY] * (width - len(row))] for _, row in rows]
    for row in grid:
        if any(cell.text[-1:] in _SIGNS for cell in row):
            _move_stray_openers(row)
            _join_signs(row)
    for at in range(width - 1, -1, -1):
        if _is_spare(grid, at) or _join_to_left(grid, at):
            for row in grid:
                del row[at]
    return [(number, row) for (number, _), row in zip(rows, grid, strict=True)]


def _places(row: list[Cell]) -> list[int]:
    return [at for at, cell in enumerate(row) if cell.text and (not at or cell is not row[at - 1])]


def _put(row: list[Cell], text: str, *old: Cell) -> None:
    new = Cell.of(text, is_bold=old[0].is_bold)
    places = [at for at, cell in enumerate(row) if cell in old]
    row[places[0] : places[-1] + 1] = [new] * (places[-1] - places[0] + 1)


def _move_stray_openers(row: list[Cell]) -> None:
    """In "12 $", "15" the sign is the next figure's; in "12 $", "15 $" each has its own."""
    places = _places(row)
    if _STRAY_OPENER.fullmatch(row[places[-1]].text):
        return
    for at, following in pairwise(places):
        found = _STRAY_OPENER.fullmatch(row[at].text)
        if found and (is_figure(row[following]) or is_placeholder(row[following])):
            _put(row, found[2] + row[following].text, row[following])
            _put(row, found[1], row[at])


def _join_signs(row: list[Cell]) -> None:
    places = _places(row)
    for at, following in pairwise(places):
        left, right = row[at], row[following]
        opens = _OPENER.fullmatch(left.text) and (is_figure(right) or is_placeholder(right))
        closes = _CLOSER.fullmatch(right.text) and (is_amount(left) or is_placeholder(left))
        if opens or closes:
            _put(row, left.text + right.text, left, right)


def _is_spare(grid: list[list[Cell]], at: int) -> bool:
    """Whatever stands in the column stands in a neighbour too."""
    return all(
        not row[at].text or row[at] in row[max(at - 1, 0) : at] + row[at + 1 : at + 2]
        for row in grid
    )


def _join_to_left(grid: list[list[Cell]], at: int) -> bool:
    """As where the head is over the "$" and the figures are beside it."""
    if not at or any(r[at - 1].text and r[at].text and r[at - 1] is not r[at] for r in grid):
        return False
    if not any(row[at - 1] is row[at] and is_amount(row[at]) for row in grid):
        return False
    for row in grid:
        row[at - 1] = row[at] if row[at].text else row[at - 1]
    return True
