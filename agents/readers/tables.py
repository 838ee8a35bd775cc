"""A table becomes rows that can be quoted alone: each value stands beside its column head."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from factdesk.agents.readers.cells import Cell, Row, distinct, filled, is_amount, is_figure
from factdesk.agents.readers.guide_labels import field_of, is_label
from factdesk.agents.readers.pieces import Piece
from factdesk.agents.readers.table_heads import (
    can_be_heads,
    column_heads,
    head_depth,
    rows_above_table,
)
from factdesk.agents.readers.wrapping import join_lines
from factdesk.contracts.language import language_of

# "Table 2 shows…" and "表2显示…" are sentences.
CAPTION = re.compile(
    r"(?:Table|TABLE|Tab\.) ?[A-Z]?\d+(?:[.-]\d+)*+(?! [a-z])"
    r"|[续附]?表 ?[A-Z]?[\d一二三四五六七八九十]++(?:[.-]\d+)*+"
    r"(?! ?(?:[中所是为的]|显示|列出|给出))"
)
_LONGEST_CAPTION = 200


def table_pieces(rows: Sequence[Row], caption: str = "") -> list[Piece]:
    """Each piece's `row` counts from 1 in `rows`, empty ones included."""
    numbered = [(number, row) for number, row in enumerate(rows, 1) if filled(row)]
    if _is_form([row for _, row in numbered]):
        return list(_form_rows(numbered))
    if _is_layout([row for _, row in numbered]):
        return [
            replace(piece, row=number if piece.row else None)
            for number, row in numbered
            for cell in filled(row)
            for piece in cell.content
        ]
    return list(_data_rows(numbered, caption))


def sheet_pieces(rows: Sequence[Row]) -> list[Piece]:
    """As `table_pieces`, for a sheet, which can hold several tables with empty rows between."""
    starts = [0]
    last: Row = ()
    for at, row in enumerate(rows):
        if not any(cell.text for cell in row):
            continue
        if (
            last
            and not any(cell.text for cell in rows[at - 1])
            and _opens_table(rows[at : at + 4], last)
        ):
            starts.append(at)
        last = row
    pieces = []
    for start, end in pairwise([*starts, len(rows)]):
        for piece in table_pieces(rows[start:end]):
            pieces.append(replace(piece, row=piece.row and piece.row + start))
    return pieces


def _opens_table(rows: Sequence[Row], last: Row) -> bool:
    """Words where the table above had figures, and figures again under them."""
    wide = [row for row in rows if len(filled(row)) > 1]
    if len(wide) < 2 or len(filled(last)) < 2 or not can_be_heads(wide[0]):
        return False
    amounts = [at for at, cell in enumerate(last) if is_amount(cell)]
    worded = all(at >= len(wide[0]) or wide[0][at].text for at in amounts)
    return bool(amounts) and worded and any(map(is_figure, wide[1]))


def with_captions(pieces: list[Piece]) -> list[Piece]:
    """A line such as "Table 2: Fees" just above or below a table goes before each of its rows."""
    caption = ""  # waiting for the table under it
    bare: list[Piece] = []  # rows that had none above them
    for piece in pieces:
        if piece.kind == "table_row" and not piece.in_form:
            if not caption:
                bare.append(piece)
            elif caption not in piece.text:
                piece.text = _captioned(caption, piece.text)
        elif _is_unit_note(piece.text):
            caption = f"{caption} {piece.text}".strip()
        else:
            caption = _caption_in(piece.text)
            if caption and bare and piece.text.isascii():  # Chinese captions stand above
                for row in bare:
                    row.text = _captioned(caption, row.text)
                caption = ""
            bare = []
    return pieces


def _caption_in(text: str) -> str:
    label = CAPTION.match(text)
    if not label:
        return ""
    end = re.compile(r"。|\. [A-Z]|$").search(text, label.end() + 2)
    return text[: end.start()] if end and end.start() <= _LONGEST_CAPTION else ""


def _is_table_name(text: str) -> bool:
    """Not a note such as "Exported: 2024-05-01"."""
    is_note = re.search("[:：]", text) and not CAPTION.match(text)
    return len(text) <= _LONGEST_CAPTION and not is_note and not _is_unit_note(text)


def _is_unit_note(text: str) -> bool:
    return len(text) < 40 and bool(
        re.match(
            r"[（(]?(?:(?:金额)?[单單]位[:：] ?[万亿千百元人个%％吨]"
            r"|Units?:|[Ii]n (?:thou|mill|bill))",
            text,
        )
    )


def _captioned(caption: str, row: str) -> str:
    return f"{caption.rstrip('.。:：')} — {row}" if caption else row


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


def _form_rows(rows: list[tuple[int, Row]]) -> Iterator[Piece]:
    """Under a label with a row to itself, unlabelled rows are a table, such as of materials."""
    is_headed = False
    for is_inner, group in groupby(rows, key=lambda numbered: _is_inner_row(numbered[1])):
        part = list(group)
        if is_inner and is_headed and len(part) > 1:
            yield from _data_rows(part, "")
        else:
            yield from _labelled_rows(part)
        last = filled(part[-1][1])
        is_headed = len(last) == 1 and bool(field_of(last[0].text))


def _is_inner_row(row: Row) -> bool:
    cells = distinct(row)
    return len(cells) > 2 and not any(
        is_label(cell.text) or cell.text.endswith((":", "：")) for cell in cells[:-1]
    )


def _labelled_rows(rows: list[tuple[int, Row]]) -> Iterator[Piece]:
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


def form_field(label: str, value: Sequence[Piece], row: int | None = None) -> Iterator[Piece]:
    """One line of "label: value", or the label and then each line of a longer value."""
    label = label.rstrip(":： ") + ("：" if language_of(label) == "zh" else ": ")
    is_single = len(value) == 1 and value[0].kind not in ("table_row", "code")
    yield Piece(label + (value[0].text if is_single else ""), "table_row", row=row, in_form="label")
    for line in () if is_single else value:
        kind = line.kind if line.kind in ("table_row", "code") else "list_item"
        yield Piece(line.text, kind, row=row, in_form="more")


def _data_rows(rows: list[tuple[int, Row]], caption: str) -> Iterator[Piece]:
    above = rows_above_table([row for _, row in rows])
    titles = [" ".join(cell.text for cell in filled(row)) for _, row in rows[:above]]
    for (number, _), title in zip(rows, titles, strict=False):
        yield Piece(title, row=number)
    if not caption:
        names = [title for title in titles if _is_table_name(title)]
        caption = " ".join([*names[:1], *filter(_is_unit_note, titles)])
    rows = rows[above:]
    depth = head_depth([row for _, row in rows[:20]])
    head_rows = [row for _, row in rows[:depth]]
    heads = column_heads(head_rows)
    head_texts = [[cell.text for cell in row] for row in head_rows]
    chinese = language_of(" ".join(heads) or " ".join(cell.text for cell in rows[0][1])) == "zh"
    colon, semicolon = ("：", "；") if chinese else (": ", "; ")
    used: set[int] = set()
    for number, row in rows[depth:]:
        if [cell.text for cell in row] in head_texts:  # repeated at the top of a page
            continue
        if len(values := filled(row)) == 1 and row[0].text and len(heads) > 1:
            yield Piece(values[0].text, row=number)  # a note, or the name of a group of rows
            continue
        parts = []
        for cell, group in groupby(enumerate(row), key=lambda placed: placed[1]):
            places = [at for at, _ in group if at < len(heads)]
            if cell.text:
                used.update(places)
                head = " / ".join(dict.fromkeys(filter(None, (heads[at] for at in places))))
                parts.append(head + colon + cell.text if head else cell.text)
        yield Piece(_captioned(caption, semicolon.join(parts)), "table_row", row=number)
    if unused := [head for at, head in enumerate(heads) if head and at not in used]:
        # The heads of empty columns stay in the text, but assert nothing.
        yield Piece(semicolon.join(dict.fromkeys(unused)), "contents", row=rows[0][0])
