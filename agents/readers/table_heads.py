"""Which of a table's first rows are titles, and which are column heads."""

import re

from factdesk.agents.readers.cells import EMPTY, Row, filled, is_amount, is_figure
from factdesk.agents.readers.wrapping import columns, join_lines

_LONGEST_HEAD = 120  # columns; more is prose
_MOST_HEAD_ROWS = 4


def rows_above_table(rows: list[Row]) -> int:
    """A title, a date, a unit: leading rows that are much emptier than the table under them."""
    sample = rows[:50]
    width = max(len(filled(row)) for row in sample)
    for at, row in enumerate(sample):
        values = filled(row)
        notes = all(re.search("[:：]", cell.text) for cell in values[:1]) and len(values) < width
        if not (notes or (len(values) == 1 and (row[0].text or width > 2))):
            return at
    return 0


def head_depth(rows: list[Row]) -> int:
    if len(rows) < 2:
        return 0
    marked = 0
    while marked < len(rows) - 1 and all(cell.is_head for cell in filled(rows[marked])):
        marked += 1
    if not marked and not can_be_heads(rows[0]):
        return 0
    depth = max(marked, 1)
    while depth < min(_MOST_HEAD_ROWS, len(rows) - 1) and _refines(*rows[depth - 1 : depth + 2]):
        depth += 1
    return depth


def can_be_heads(row: Row) -> bool:
    cells = filled(row)
    return not any(is_amount(cell) or columns(cell.text) > _LONGEST_HEAD for cell in cells)


def _refines(upper: Row, row: Row, below: Row) -> bool:
    """Whether `row` divides the heads above it, or gives their units."""
    upper = [*upper, *[EMPTY] * (len(row) - len(upper))]
    divides = any(
        (upper[at] is upper[at - 1] or not upper[at].text)
        and len(filled(row[at - 1 : at + 1])) == 2
        for at in range(1, len(row))
    )
    is_nameless = row[0] is upper[0] or not row[0].text
    over_figures = [cell for cell, under in zip(row, below, strict=False) if is_figure(under)]
    is_worded = any(cell.text for cell in over_figures) and not any(map(is_figure, over_figures))
    if not divides:
        return is_nameless and is_worded
    is_merged = _has_merged(upper)
    return (is_nameless and is_merged) or (
        (is_nameless or is_merged or is_worded) and can_be_heads(row)
    )


def _has_merged(row: Row) -> bool:
    return len(filled(row)) < sum(bool(cell.text) for cell in row)


def column_heads(rows: list[Row]) -> list[str]:
    width = max(map(len, rows), default=0)
    stacks: list[list[str]] = [[] for _ in range(width)]
    for row in rows:
        # Where cells cannot be merged, as in CSV, a wide head is followed by empty cells.
        carries = row is not rows[-1] and not _has_merged(row)
        head = ""
        for at, cell in enumerate([*row, *[EMPTY] * (width - len(row))]):
            text = join_lines([piece.text for piece in cell.content])
            head = text or (head if carries else "")
            stacks[at].append(head.rstrip(":：") if head.strip("-–—/") else "")
    return [" ".join(dict.fromkeys(filter(None, stack))) for stack in stacks]
