"""The caption, period and unit that stand around a table go before each of its rows."""

import re

from factdesk.agents.readers.pieces import Piece, RowCells, TableHead
from factdesk.agents.readers.table_units import is_unit, unit_in

# "Table 2 shows…" and "表2显示…" are sentences.
CAPTION = re.compile(
    r"(?:Table|TABLE|Tab\.) ?[A-Z]?\d+(?:[.-]\d+)*+(?! [a-z])"
    r"|[续附]?表 ?[A-Z]?[\d一二三四五六七八九十]++(?:[.-]\d+)*+"
    r"(?! ?(?:[中所是为的]|显示|列出|给出))"
)
LONGEST_CAPTION = 200
_PERIOD = re.compile(r"\d{4} ?年(?:度|[ \d月日—~至-]*[月日]|[上下]半年|第?[一二三四\d]季度)?")
_REACH = 4  # lines above a table, such as its notes, that may stand between it and its lead-in
_LONGEST_NOTE = 100


def with_context(pieces: list[Piece]) -> list[Piece]:
    above: list[Piece] = []  # since the last row
    uncaptioned: TableHead | None = None  # the table that has just ended, if it has no caption
    seen: set[TableHead] = set()
    for piece in pieces:
        if piece.cells:
            table = piece.cells.table
            if table not in seen and not piece.in_form:
                seen.add(table)
                lines = [
                    each
                    for each in above[-_REACH:]
                    if each.sheet == piece.sheet and (piece.page or 0) - (each.page or 0) <= 1
                ]
                uncaptioned = None if _take_from_above(table, lines) else table
            above = []
        elif uncaptioned and piece.text.isascii() and (caption := _caption_in(piece.text)):
            _add_caption(uncaptioned, caption)  # Chinese captions always stand above
            uncaptioned = None
        else:
            above.append(piece)
            uncaptioned = None
    for piece in pieces:
        if piece.cells:
            piece.text = _in_context(piece.text, piece.cells)
    return pieces


def _take_from_above(table: TableHead, lines: list[Piece]) -> bool:
    """Whether there was a numbered caption."""
    is_near = True  # only short lines, such as a title and a date, lie between
    for line in reversed(lines):
        text = line.text
        caption = _caption_in(text) if is_near else ""
        is_short = len(text) < _LONGEST_NOTE and not text.endswith(("。", "."))
        introduces = line is lines[-1] or text.endswith((":", "：")) or caption
        if not table.unit and (introduces or (is_near and is_short)):
            table.unit = unit_in(text)
            period = _PERIOD.search(text) if table.unit and is_short and not caption else None
            if period and not any(period[0][:4] in head for head in table.heads):
                _add_caption(table, period[0])
        if caption:
            _add_caption(table, caption)
            return True
        if line.kind in ("heading", "table_row") and not is_unit(text):
            break
        is_near = is_near and is_short
    return False


def _add_caption(table: TableHead, caption: str) -> None:
    if caption not in table.caption:
        table.caption = f"{caption} {table.caption}".strip()
    table.unit = table.unit or unit_in(caption)


def _caption_in(text: str) -> str:
    label = CAPTION.match(text)
    if not label:
        return ""
    end = re.compile(r"。|\. [A-Z]|$").search(text, label.end() + 2)
    return text[: end.start()] if end and end.start() <= LONGEST_CAPTION else ""


def _in_context(text: str, row: RowCells) -> str:
    caption, unit = row.table.caption.rstrip(".。:："), row.table.unit
    if unit and unit not in caption and not any(unit in head for head in row.table.heads):
        is_chinese = any("\u3400" <= character <= "\u9fff" for character in unit + text)
        caption += f" 单位：{unit}" if is_chinese else f" ({unit})"
    return " — ".join(filter(None, (caption.strip(), row.group, text)))
