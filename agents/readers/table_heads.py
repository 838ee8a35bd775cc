"""Which of a table's first rows are titles, which are column heads, and what each head covers."""

import re
from itertools import groupby

from factdesk.agents.readers.cells import (
    Cell,
    Row,
    are_periods,
    filled,
    is_amount,
    is_figure,
    is_period,
    is_placeholder,
)
from factdesk.agents.readers.table_units import is_unit
from factdesk.agents.readers.wrapping import columns, join_lines

_LONGEST_HEAD = 160  # columns; more is prose
_MOST_HEAD_ROWS = 6


def rows_above_table(rows: list[Row]) -> int:
    """A title, a date, a unit: leading rows that are much emptier than the table under them."""
    sample = rows[:50]
    width = max(len(filled(row)) for row in sample)
    for at, row in enumerate(sample[:-1]):
        values = filled(row)
        said = [cell for cell in values if not is_unit(cell.text)]
        if len(values) == 1 and not row[0].text and said:
            is_title = width > 2 and not _has_merged(row) and not _only_heads(sample[at + 1])
        else:
            is_note = bool(re.search("[:：]", values[0].text)) or len(said) <= 1
            is_title = is_note and len(values) < width
        if not is_title:
            return at
    return len(sample) - 1 if len(filled(sample[-1])) == width > 1 else 0


def _only_heads(row: Row) -> bool:
    """It has no label, or names periods, and so is never a row of data."""
    values = filled(row[1:])
    is_nameless = not row[0].text or is_unit(row[0].text)
    return bool(values) and can_be_heads(row) and (is_nameless or are_periods(values))


def head_depth(rows: list[Row]) -> int:
    if len(rows) < 2:
        return 0
    marked = 0
    while marked < len(rows) - 1 and all(cell.is_head for cell in filled(rows[marked])):
        marked += 1
    while marked > 1 and len(filled(rows[marked - 1])) == 1 and rows[marked - 1][0].text:
        marked -= 1  # the name of the first group
    if not marked and not can_be_heads(rows[0]) and not _figures_head(rows[0], rows[1:6]):
        return 0
    depth = max(marked, 1)
    while depth < min(_MOST_HEAD_ROWS, len(rows) - 1) and (
        _refines(*rows[depth - 1 : depth + 2])
        or _heads_amounts(rows[depth - 1], rows[depth], rows[depth + 1 :])
    ):
        depth += 1
    return depth


def can_be_heads(row: Row) -> bool:
    return not any(is_amount(cell) or columns(cell.text) > _LONGEST_HEAD for cell in filled(row))


def _figures_head(row: Row, below: list[Row]) -> bool:
    """Figures are heads under an empty corner, or where they are of another sort: 0-14, 10%."""
    values = [at for at, cell in enumerate(row) if at and cell.text]
    if not row[0].text:
        return len(values) > 1 and all(each[0].text for each in below)
    return len(values) > 1 and all(
        is_amount(each[at]) and _shape(each[at]) != _shape(row[at])
        for each in below
        for at in values
    )


def _shape(cell: Cell) -> str:
    return re.sub(r"\d[\d,. ]*", "9", cell.text).lstrip("$€£¥-−+( ").rstrip(")")


def _heads_amounts(upper: Row, row: Row, below: list[Row]) -> bool:
    """Words or years with no label, in columns that hold amounts further down."""
    places = [at for at, cell in enumerate(row) if at and cell.text]
    if not _only_heads(row) or any(is_placeholder(row[at]) for at in places):
        return False
    if row[0].text and any(map(is_period, upper[1:])) and all(is_figure(row[at]) for at in places):
        return False
    return any(is_amount(each[at]) for each in below[:5] for at in places)


def _refines(upper: Row, row: Row, below: Row) -> bool:
    """Whether `row` divides the heads above it, or gives their units."""
    if any(map(is_placeholder, filled(row))) and row[0].text and row[0] is not upper[0]:
        return False
    divides = any(
        (upper[at] is upper[at - 1] or not upper[at].text)
        and len(filled(row[at - 1 : at + 1])) == 2
        for at in range(1, len(row))
    )
    is_nameless = row[0] is upper[0] or not row[0].text
    over_figures = [cell for cell, under in zip(row, below, strict=False) if is_figure(under)]
    is_worded = any(cell.text for cell in over_figures) and not any(map(is_figure, over_figures))
    if not divides:
        return is_nameless and is_worded and can_be_heads(row)
    is_merged = _has_merged(upper)
    return (is_nameless and is_merged and not _holds_amounts(row, below)) or (
        (is_nameless or is_merged or is_worded) and can_be_heads(row)
    )


def _holds_amounts(row: Row, below: Row) -> bool:
    """As data does, where heads such as 1, 2, 3 or 0-14 do not."""
    over_amounts = [cell for cell, under in zip(row, below, strict=True) if is_amount(under)]
    return any(is_amount(cell) and re.search(r"\d[.,]\d|\$", cell.text) for cell in over_amounts)


def _has_merged(row: Row) -> bool:
    return len(filled(row)) < sum(bool(cell.text) for cell in row)


def column_heads(rows: list[Row]) -> tuple[list[str], str]:
    """One head for each column of the equally wide `rows`, and the unit that they state."""
    unit = ""
    stacks: list[list[str]] = [[] for _ in rows[0]] if rows else []
    for depth, row in enumerate(rows):
        texts = [_head_text(cell) for cell in row]
        units = [cell for cell in filled(row) if is_unit(cell.text)]
        if len({cell.text for cell in units}) == 1:
            # One that is said once is the table's. One under each column belongs to the heads too.
            unit = units[0].text
            if len(units) == 1 and (units[0] is row[0] or len(filled(row[1:])) == 1):
                texts = ["" if is_unit(text) else text for text in texts]
        lower = next((each for each in rows[depth + 1 :] if len(filled(each)) > 1), None)
        if lower is not None and not _has_merged(row):
            texts = _spanning(texts, lower)
        for stack, text in zip(stacks, texts, strict=True):
            stack.append(text)
    return [" ".join(dict.fromkeys(filter(None, stack))) for stack in stacks], unit


def _head_text(cell: Cell) -> str:
    text = join_lines([piece.text for piece in cell.content])
    return text.rstrip(":：") if text.strip("-–—/") else ""


def _spanning(texts: list[str], lower: Row) -> list[str]:
    """Where cells are not merged, a wide head stands in the first or the middle of its columns."""
    heads = [at for at, text in enumerate(texts) if text and at]
    result = list(texts)
    if blocks := _repeated_blocks(lower, heads):
        for block, at in zip(blocks, heads, strict=True):
            result[block.start : block.stop] = [texts[at]] * len(block)
        return result
    for sort, group in groupby(range(len(texts)), key=lambda at: _sort_of(lower[at])):
        run = list(group)
        own = [texts[at] for at in run if texts[at]]
        head = own[0] if sort == "period" and len(own) == 1 else ""
        for at in run if sort else ():
            result[at] = head = texts[at] or head
    return result


def _repeated_blocks(lower: Row, heads: list[int]) -> list[range]:
    """As 2024, 2023, 2024, 2023 under two heads."""
    texts = [cell.text for cell in lower]
    for start in range(1, heads[0] + 1) if len(heads) > 1 else ():
        if not texts[start] or texts[start] not in texts[start + 1 :]:
            continue
        size = texts.index(texts[start], start + 1) - start
        blocks = [range(start + n * size, start + (n + 1) * size) for n in range(len(heads))]
        if all(
            at in block and texts[block.start : block.stop] == texts[start : start + size]
            for at, block in zip(heads, blocks, strict=True)
        ):
            return blocks
    return []


def _sort_of(cell: Cell) -> str:
    if not cell.text:
        return ""
    return "period" if is_period(cell) else "words"
