"""A grid of cells is a frame for layout, a form of labels and values, or tables of data."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from factdesk.agents.readers.cells import (
    Cell,
    Numbered,
    Row,
    distinct,
    filled,
    is_bold,
    is_figure,
    is_period,
    is_placeholder,
)
from factdesk.agents.readers.guide_labels import field_of, is_label
from factdesk.agents.readers.pieces import Piece
from factdesk.agents.readers.table_parts import side_by_side, stacked
from factdesk.agents.readers.table_rows import data_rows
from factdesk.agents.readers.table_signs import with_signs_joined
from factdesk.agents.readers.wrapping import join_lines
from factdesk.contracts.language import language_of

_ITEM_MARK = re.compile(r"[•●○◦▪■·*\ue000-\uf8ff]|\(\w{1,2}\)")


def table_pieces(rows: Sequence[Row], caption: str = "") -> list[Piece]:
    """Each piece's `row` counts from 1 in `rows`, empty ones included."""
    return _grid_pieces(_numbered(rows), caption)


def sheet_pieces(rows: Sequence[Row]) -> list[Piece]:
    """As `table_pieces`, for a sheet, where each table may be of another kind."""
    return [
        piece
        for band in side_by_side(_numbered(rows))
        for part in stacked(band)
        for table in side_by_side(part)
        for piece in _grid_pieces(table, "")
    ]


def _numbered(rows: Sequence[Row]) -> list[Numbered]:
    return [(number, row) for number, row in enumerate(rows, 1) if any(c.text for c in row)]


def _grid_pieces(numbered: list[Numbered], caption: str) -> list[Piece]:
    rows = [row for _, row in numbered]
    if _is_list(rows):
        return [Piece(" ".join(cell.text for cell in filled(row)), "list_item") for row in rows]
    if _is_form(rows) or _lists_particulars(rows):
        return list(_form_rows(numbered))
    if _is_layout(rows):
        return [
            replace(piece, row=number if piece.row else None)
            for number, row in numbered
            for cell in filled(row)
            for piece in cell.content
        ]
    pieces: list[Piece] = []
    for part in stacked(with_signs_joined(numbered)):
        above = next((piece.cells.table for piece in reversed(pieces) if piece.cells), None)
        pieces += data_rows(part, caption, above.unit if above else "")
    return pieces


def _lists_particulars(rows: Sequence[Row]) -> bool:
    """Labels beside values of all sorts. Under a column head, values are of one sort."""
    pairs = [cells for row in rows[:200] if len(cells := filled(row)) > 1]
    if len(pairs) < 2 or any(len(cells) not in (2, 4) for cells in pairs) or is_bold(pairs[0]):
        return False
    if any(len(distinct(row)) > 4 for row in rows[:200]):
        return False
    if all(is_bold(cells[::2]) and not any(c.is_bold for c in cells[1::2]) for cells in pairs):
        return True
    if len(rows) >= 40 or any(
        len(distinct(row)) != len(pairs[0]) for row in rows if len(filled(row)) > 1
    ):
        return False
    if any(is_period(head) or re.search("[(（%]", head.text) for head in pairs[0][1::2]):
        return False
    if len({len(cells) for cells in pairs}) > 1:
        return False
    labels = [cell.text for cells in pairs for cell in cells[::2]]
    are_labels = len(set(labels)) == len(labels) and not re.search(r"\d", "".join(labels))
    sorts = [_sorts([cells[at] for cells in pairs[1:]]) for at in range(1, len(pairs[0]), 2)]
    return "mixed" in sorts and "figures" not in sorts and (are_labels or len(sorts) == 1)


def _sorts(values: list[Cell]) -> str:
    values = [value for value in values if not is_placeholder(value)]
    sorts = Counter(
        "date" if is_period(value) else re.sub(r"[\d\s.,()$+−-]|s$", "", value.text)
        for value in values
        if re.match(r"\W?\d", value.text)
    )
    if not sorts:
        return "words"
    most = max(sorts.values())
    return "mixed" if 2 * most < len(values) or (most == 1 and len(values) > 1) else "figures"


def _is_list(rows: Sequence[Row]) -> bool:
    """A bullet or a note's mark in one cell, and its text in the next."""
    return all(
        len(cells := filled(row)) == 2
        and _ITEM_MARK.fullmatch(cells[0].text)
        and not is_figure(cells[1])
        for row in rows
    )


def _is_layout(rows: list[Row]) -> bool:
    """One column, or a frame that holds headings or other tables side by side."""
    if all(len(filled(row)) == 1 for row in rows):
        return True
    if any(cell.is_head for row in rows[:2] for cell in row):
        return False
    cells = [cell for row in rows for cell in filled(row)]
    has_sections = any(
        piece.kind == "heading" for cell in cells if len(cell.content) > 1 for piece in cell.content
    )
    return has_sections or any(len(cell.content) > 3 and len(cell.text) > 500 for cell in cells[:4])


def _is_form(rows: Sequence[Row]) -> bool:
    """Labels with their values to the right, one or more pairs a row."""
    pairs = [cells for row in rows[:200] if len(cells := distinct(row)) > 1]
    if not pairs:
        return False
    labelled = [
        sum(
            is_label(label.text) and not is_label(value.text)
            for label, value in zip(cells[::2], cells[1::2], strict=False)
        )
        for cells in pairs
    ]
    marked = all(
        len(cells) % 2 == 0
        and all(label.is_head or label.text.endswith((":", "：")) for label in cells[::2])
        and not any(value.is_head for value in cells[1::2])
        for cells in pairs
    )
    # Labels in the first row alone are column heads.
    return marked or (sum(labelled) >= min(2, len(pairs)) and any(labelled[1:] or labelled))


def _form_rows(rows: list[Numbered]) -> Iterator[Piece]:
    """Under a label with a row to itself, unlabelled rows are a table, such as of materials."""
    is_headed = False
    for is_inner, group in groupby(rows, key=lambda numbered: _is_inner_row(numbered[1])):
        part = list(group)
        if is_inner and is_headed and len(part) > 1:
            yield from data_rows(part, "")
        else:
            yield from _labelled_rows(part)
        last = filled(part[-1][1])
        is_headed = len(last) == 1 and bool(field_of(last[0].text))


def _is_inner_row(row: Row) -> bool:
    cells = distinct(row)
    return len(cells) > 2 and not any(
        is_label(cell.text) or cell.text.endswith((":", "：")) for cell in cells[:-1]
    )


def _labelled_rows(rows: list[Numbered]) -> Iterator[Piece]:
    """A label that covers several rows has a table of its own to its right."""
    for label, group in groupby(rows, key=lambda numbered: numbered[1][0]):
        covered = list(group)
        inner = [[cell for cell in row if cell is not label] for _, row in covered]
        if len(covered) > 1 and label.text and all(inner) and not _is_form(inner):
            yield from form_field(label.text, table_pieces(inner), covered[0][0])
        else:
            yield from (piece for number, row in covered for piece in _form_row(row, number))


def _form_row(row: Row, number: int) -> Iterator[Piece]:
    cells = distinct(row)
    if len(filled(row)) == 1 and cells[0].text:
        yield from cells[0].content
        return
    if len(cells) % 2 and is_label(cells[1].text):  # a group's name to the left of its pairs
        yield Piece(cells[0].text, "contents", row=number)
        cells = cells[1:]
    elif len(cells) % 2:
        rest = [piece for cell in cells[-2:] for piece in cell.content]
        cells = [*cells[:-2], Cell.of(" ".join(piece.text for piece in rest))]
    for label, value in zip(cells[::2], cells[1::2], strict=True):
        if not label.text:
            yield from (replace(piece, in_form="more") for piece in value.content)
        elif value.text:
            name = join_lines([piece.text for piece in label.content])
            yield from form_field(name, value.content, number)
        else:  # a field that was left empty stays in the text, but asserts nothing
            yield Piece(label.text, "contents", row=number)


def form_field(label: str, value: Sequence[Piece], row: int | None = None) -> Iterator[Piece]:
    """One line of "label: value", or the label and then each line of a longer value."""
    label = label.rstrip(":： ") + ("：" if language_of(label) == "zh" else ": ")
    is_single = len(value) == 1 and value[0].kind not in ("table_row", "code")
    yield Piece(label + (value[0].text if is_single else ""), "table_row", row=row, in_form="label")
    for line in () if is_single else value:
        kind = line.kind if line.kind in ("table_row", "code") else "list_item"
        yield Piece(line.text, kind, row=row, in_form="more", cells=line.cells)
