"""Where one table ends and the next begins, in a grid that holds several."""

from itertools import pairwise

from factdesk.agents.readers.cells import (
    Numbered,
    Row,
    filled,
    is_amount,
    is_bold,
    is_figure,
    is_period,
    is_placeholder,
)
from factdesk.agents.readers.table_heads import can_be_heads
from factdesk.agents.readers.table_units import is_unit

_SAMPLE = 200


def side_by_side(rows: list[Numbered]) -> list[list[Numbered]]:
    """Cuts at empty columns that have a table with labels of its own on each side."""
    used = {at for _, row in rows if len(filled(row)) > 1 for at, c in enumerate(row) if c.text}
    edges = [0]
    for at in sorted(used):
        if at - 1 not in used and _are_apart(rows[:_SAMPLE], edges[-1], at):
            edges.append(at)
    if len(edges) == 1:
        return [rows] if rows else []
    return [
        [(n, row[left:right]) for n, row in rows if any(cell.text for cell in row[left:right])]
        for left, right in pairwise([*edges, max(len(row) for _, row in rows)])
    ]


def _are_apart(rows: list[Numbered], start: int, at: int) -> bool:
    left = {number: cells for number, row in rows if len(cells := filled(row[start:at])) > 1}
    right = {number: cells for number, row in rows if len(cells := filled(row[at:])) > 1}
    if len(left) < 2 or len(right) < 2 or any(is_amount(cells[0]) for cells in right.values()):
        return False
    have_figures = all(
        any(is_amount(cell) for cells in side.values() for cell in cells[1:])
        for side in (left, right)
    )
    return have_figures or min(left) != min(right)


def stacked(rows: list[Numbered]) -> list[list[Numbered]]:
    """Cuts above each new row of heads, and above the titles that belong to it."""
    usual = min((b[0] - a[0] for a, b in pairwise(rows)), default=1)
    starts = [0]
    heads: Row = ()
    last = -1  # the latest row of data
    for at, (_, row) in enumerate(rows):
        if not _is_wide(row):
            continue
        if not heads:
            heads = row
            continue
        if last < 0 or not can_be_heads(row):
            last = at if last >= 0 or row[0].text or not can_be_heads(row) else last
            continue
        gaps = [b[0] - a[0] - usual for a, b in pairwise(rows[last : at + 1])]
        is_repeat = [cell.text for cell in row] == [cell.text for cell in heads]
        below = [each for _, each in rows[at + 1 : at + 6] if _is_wide(each)]
        if (is_repeat and at - last > 1) or (
            not is_repeat and below and _opens_table(rows[last][1], row, below, gaps)
        ):
            # Lines above the first gap are notes to the table that ends.
            starts.append(last + 1 + next((n for n, gap in enumerate(gaps) if gap), 0))
            heads, last = row, -1
        elif not is_repeat:
            last = at
    return [rows[start:end] for start, end in pairwise([*starts, len(rows)])]


def _is_wide(row: Row) -> bool:
    """Not a title, a unit or the name of a group."""
    cells = filled(row)
    return len(cells) > 2 or (len(cells) == 2 and not is_unit(cells[0].text))


def _opens_table(last: Row, row: Row, below: list[Row], gaps: list[int]) -> bool:
    """`gaps` counts the empty rows above each line from the one after `last` down to `row`."""
    amounts = [at for at, cell in enumerate(last) if at and is_amount(cell)]
    under = [row[at] for at in amounts if at < len(row) and row[at].text]
    if any(map(is_placeholder, under)):
        return False
    is_marked = is_bold(row) and not is_bold(below[0])
    if not amounts:
        is_titled = len(gaps) > 1 and len(filled(row)) != len(filled(last))
        return any(gaps) and (max(gaps) > 1 or is_marked or is_titled)
    over_figures = any(is_amount(cell) for each in below for cell in each[1:])
    if any(gaps):
        has_own_width = len(row) <= amounts[0] and max(gaps) > 1
        is_worded = bool(under) and not any(is_amount(cell) for cell in under)
        return (is_worded and (over_figures or is_marked or max(gaps) > 1)) or has_own_width
    if len(under) < len(amounts) and row[0].text:
        return False
    # With no gap, a lone 2019 may be an amount.
    are_periods = all(map(is_period, under)) and (len(under) > 1 or not all(map(is_figure, under)))
    return bool(under) and over_figures and (are_periods or is_marked or not row[0].text)
