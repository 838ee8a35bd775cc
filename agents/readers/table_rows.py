"""A table of data becomes rows that can be quoted alone: each value stands beside its head."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from factdesk.agents.readers.cells import EMPTY, Cell, Numbered, Row, filled, is_amount, is_period
from factdesk.agents.readers.guide_labels import is_label
from factdesk.agents.readers.pieces import Piece, RowCells, TableHead, clean
from factdesk.agents.readers.table_context import CAPTION, LONGEST_CAPTION
from factdesk.agents.readers.table_heads import column_heads, head_depth, rows_above_table
from factdesk.agents.readers.table_units import is_unit, unit_in
from factdesk.contracts.language import language_of

_TOTAL = re.compile(r"(?i:(?:sub-?)?totals?\b|net cash\b)|.*[合小总總][计計]$")
_NOTE = re.compile(r"(?i:notes?|sources?) ?[:\d]|(?:备?注|说明|.{0,2}来源)[:：\d]|\*|\(\w\) ")
_LONGEST_GROUP = 150


def data_rows(rows: list[Numbered], caption: str, unit: str = "") -> Iterator[Piece]:
    """`caption` and `unit` hold unless the rows state their own."""
    width = max(len(row) for _, row in rows)
    rows = [(number, [*row, *[EMPTY] * (width - len(row))]) for number, row in rows]
    above = rows_above_table([row for _, row in rows[:50]])
    titles = [cell.text for _, row in rows[:above] for cell in filled(row)]
    for number, row in rows[:above]:
        yield Piece(" ".join(cell.text for cell in filled(row)), row=number)
    rows = rows[above:]
    depth = head_depth([row for _, row in rows[:20]])
    head_rows, body = [row for _, row in rows[:depth]], rows[depth:]
    heads, stated = column_heads(head_rows)
    heads = heads or [""] * width
    unit = next(filter(None, map(unit_in, [stated, *titles[::-1], caption])), unit)
    caption = " ".join(dict.fromkeys(filter(None, [caption, *_names_in(titles)])))
    repeats = [[cell.text for cell in row] for row in head_rows]  # at the top of each page
    body = [(number, row) for number, row in body if [cell.text for cell in row] not in repeats]
    if heads[0] and width > 2:
        body = _filled_down(body)
    is_chinese = language_of(" ".join([*heads, rows[0][1][0].text])) == "zh"
    used: set[int] = set()
    for part in _halves(heads, body):
        table = TableHead(tuple(heads[part]), caption, unit)
        part_rows = [(number, row[part]) for number, row in body if filled(row[part])]
        for number, row, group in _grouped(part_rows, table.heads):
            lone = _lone_text(row) if any(heads) else ""
            if is_unit(lone):
                table = TableHead(table.heads, caption, unit_in(lone))
            elif lone:
                yield Piece(lone, row=number)
            else:
                used.update(at + part.start for at, cell in enumerate(row) if cell.text)
                yield _row_piece(table, number, row, group, is_chinese=is_chinese)
    if unused := [head for at, head in enumerate(heads) if head and at not in used]:
        # The heads of empty columns stay in the text, but assert nothing.
        yield Piece(
            ("；" if is_chinese else "; ").join(dict.fromkeys(unused)), "contents", row=rows[0][0]
        )


def headed_rows(
    heads: Sequence[str],
    rows: Sequence[tuple[Sequence[str], str]],
    caption: str = "",
    unit: str = "",
) -> list[Piece]:
    """For a reader that knows the heads. `rows` are cells, one for each head, with their group."""
    table = TableHead(tuple(map(clean, heads)), clean(caption), clean(unit))
    is_chinese = language_of(" ".join([*heads, *(cells[0] for cells, _ in rows[:1])])) == "zh"
    return [
        _row_piece(table, number, [*map(Cell.of, cells)], clean(group), is_chinese=is_chinese)
        for number, (cells, group) in enumerate(rows, 1)
    ]


def is_total_label(label: str) -> bool:
    return bool(_TOTAL.match(label))


def _row_piece(table: TableHead, number: int, row: Row, group: str, *, is_chinese: bool) -> Piece:
    colon, semicolon = ("：", "；") if is_chinese else (": ", "; ")
    text = semicolon.join(_beside_heads(row, table.heads, colon))
    cells = RowCells(table, tuple(cell.text for cell in row), group)
    return Piece(text, "table_row", row=number, cells=cells)


def _names_in(titles: list[str]) -> list[str]:
    """The table's name and its period, but no note such as "Exported: 2024-05-01"."""
    names = [
        title
        for title in titles
        if len(title) <= LONGEST_CAPTION
        and (CAPTION.match(title) or not re.search("[:：].", title))
        and not is_unit(title)
    ]
    return [name.rstrip(":：") for name in names[:1] + names[1:][-2:]]


def _filled_down(body: list[Numbered]) -> list[Numbered]:
    """A region that is named once, beside the first of its towns, holds for the others too."""
    named = [row[0].text for _, row in body if row[0].text]
    unnamed = [row for _, row in body if not row[0].text]
    if (
        len(unnamed) < max(2, len(body) / 3)
        or not body[0][1][0].text
        or len(set(named)) < len(named)
        or any(not row[1].text or is_amount(row[1]) for row in unnamed)
    ):
        return body
    rows: list[Numbered] = []
    name = EMPTY
    for number, row in body:
        name = row[0] if row[0].text else name
        rows.append((number, [name, *row[1:]]))
    return rows


def _halves(heads: list[str], body: list[Numbered]) -> list[slice]:
    """A balance sheet sets assets beside liabilities, under the same heads again."""
    half = len(heads) // 2
    labels = [row[half] for _, row in body[:200] if row[half].text]
    if half > 1 and heads[1] and heads[1:half] == heads[half + 1 :]:
        are_tables = any(is_amount(cell) for _, row in body[:200] for cell in row[half + 1 :])
        if labels and are_tables and not any(map(is_amount, labels)):
            return [slice(0, half), slice(half, len(heads))]
    return [slice(0, len(heads))]


def _beside_heads(row: Row, heads: tuple[str, ...], colon: str) -> Iterator[str]:
    for cell, places in groupby(range(len(row)), key=row.__getitem__):
        if cell.text:
            head = " / ".join(dict.fromkeys(filter(None, (heads[at] for at in places))))
            yield head + colon + cell.text if head else cell.text


def _lone_text(row: Row) -> str:
    """Of a row that is a note, a unit or the name of a group."""
    cells = filled(row)
    is_lone = len(cells) == 1 and len(row) > 1 and (row[0].text or is_unit(cells[0].text))
    return cells[0].text if is_lone else ""


def _grouped(rows: list[Numbered], heads: tuple[str, ...]) -> Iterator[tuple[int, Row, str]]:
    """Each row with its group. The rows that only name a group are left out."""
    names = _group_rows([row for _, row in rows], heads) if any(heads) else set()
    dependent = set() if heads[0] else _dependent_rows([row[0].text for _, row in rows], names)
    path: list[str] = []
    period, size = "", 0
    for at, (number, row) in enumerate(rows):
        if at in names:
            name = row[0].text.rstrip(":： ")
            path = path if at - 1 in names else []
            if is_period(row[0]) and (not period or not path):
                period = name  # it holds until the next period, over any groups within it
            else:
                path.append(name)
            size = 0
            continue
        parent = rows[at - 1][1][0].text if at in dependent else ""
        yield number, row, " / ".join(filter(None, [period, *path, parent]))
        if size and (not row[0].text or _TOTAL.match(row[0].text)) and _closes(row, path):
            path = []
        size += 1


def _dependent_rows(labels: list[str], names: set[int]) -> set[int]:
    """Such as "Percentage of revenue", which comes again under each of several items."""
    places: dict[tuple[int, str], list[int]] = {}
    group = 0
    for at, label in enumerate(labels):
        group += at in names
        places.setdefault((group, label), []).append(at)
    single = {found[0] for found in places.values() if len(found) == 1} - names
    return {
        at
        for (_, label), found in places.items()
        if len(found) > 1 and label and not _TOTAL.match(label)
        if all(each - 1 in single for each in found)
        for at in found
    }


def _closes(total: Row, path: list[str]) -> bool:
    """A row with no label is a total only where it holds nothing but amounts."""
    return bool(path) and (bool(total[0].text) or is_amount(filled(total)[0]))


def _group_rows(rows: list[Row], heads: tuple[str, ...]) -> set[int]:
    """A label with no values names a group, or is an item whose values are missing."""
    last = max((at for at, row in enumerate(rows) if not _lone_text(row)), default=0)
    lone = {
        at
        for at, row in enumerate(rows[:last])
        if 0 < len(text := _lone_text(row)) <= _LONGEST_GROUP
        and not (is_unit(text) or is_label(text) or text.endswith("。"))
        and not _NOTE.match(text)
    }
    if not lone or not heads[0]:  # a statement leaves its corner empty, and lists no empty items
        return lone
    marked = {
        at
        for at in lone
        if (name := rows[at][0]).text.endswith((":", "："))
        or name is rows[at][1]
        or name.is_bold
        or name.is_head
    }
    if marked:
        return marked
    labels = [row[0].text for at, row in enumerate(rows) if at not in lone and row[0].text]
    are_spaced = all(at + 1 not in lone for at in lone)
    is_regular = 0 in lone and len(lone) > 1 and all(at + 2 not in lone for at in lone)
    totals = [label.lower() for label in labels if _TOTAL.match(label)]
    if are_spaced and is_regular:
        return lone
    counts = Counter(labels)
    if all(counts[rows[at + 1][0].text] > 1 or at + 1 in lone for at in lone):
        return {at for at in lone if rows[at][0].text not in counts}  # the same items under each
    return {at for at in lone if any(rows[at][0].text.lower() in total for total in totals[:100])}
