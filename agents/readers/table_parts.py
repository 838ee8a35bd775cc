"""Where one table ends and the next begins, in a grid that holds several."""

from itertools import pairwise

from factdesk.agents.readers.cells import (
    Numbered,
    Row,
    are_periods,
    filled,
    is_amount,
    is_bold,
    is_figure,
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
        above = [each for _, each in rows[max(last - 4, 0) : last + 1] if each is not heads]
        if (is_repeat and at - last > 1) or (
            not is_repeat and below and _opens_table(heads, above, row, below, gaps)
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


def _opens_table(heads: Row, above: list[Row], row: Row, below: list[Row], gaps: list[int]) -> bool:
    """`gaps` counts the empty rows above each line, from the one after `above` down to `row`."""
    amounts = [at for at, cell in enumerate(above[-1]) if at and is_amount(cell)]
    under = [row[at] for at in amounts if at < len(row) and row[at].text]
    if any(map(is_placeholder, under)):
        return False
    is_marked = is_bold(row) and not is_bold(below[0])
    if not amounts:
        is_titled = len(gaps) > 1 and len(filled(row)) != len(filled(above[-1]))
        is_other = is_marked or is_titled or _changes_sort(above, [row, *below])
        return any(gaps) and (max(gaps) > 1 or is_other)
    over_figures = any(is_amount(cell) for each in below for cell in each[1:])
    if any(gaps):
        if not under:
            return len(row) <= amounts[0] and max(gaps) > 1
        is_remark = under[0].text.islower() and not any(cell.text.islower() for cell in heads)
        return not is_remark and (over_figures or is_marked or max(gaps) > 1)
    if not over_figures or not under or (len(under) < len(amounts) and row[0].text):
        return False
    if all(map(is_figure, under)):  # years, or amounts that look like years
        return is_marked or (are_periods(under) and row[0].text in ("", heads[0].text))
    are_names = len({cell.text for cell in under}) == len(under) > 1
    return is_marked or are_names or are_periods(under) or not (row[0].text or heads[0].text)


def _changes_sort(above: list[Row], below: list[Row]) -> bool:
    """Whether the rows differ in width, or some column is of one sort above and another below."""

    def sorts(rows: list[Row], at: int) -> set[tuple[bool, bool]]:
        texts = (row[at].text for row in rows if at < len(row) and row[at].text)
        return {(" " in text, any(map(str.isdigit, text))) for text in texts}

    if len(above) < 2 or len(below) < 3:
        return False
    return any(
        len(upper := sorts(above, at)) <= 1
        and upper != (lower := sorts(below[1:], at))
        and len(lower) <= 1
        for at in range(max(len(above[-1]), len(below[0])))
    )
