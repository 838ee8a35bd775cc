"""Excel's binary workbooks (.xls), which WPS also saves as .et."""

import io
import struct
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import xlrd

from factdesk.agents.readers.cells import Cell
from factdesk.agents.readers.conditional_formats import MOST_PAINTED, Area, is_within
from factdesk.agents.readers.limits import password_needed
from factdesk.agents.readers.marks import Mark, Marks
from factdesk.agents.readers.number_formats import EAST_ASIAN_FORMATS, shown_number
from factdesk.agents.readers.pieces import Extract
from factdesk.agents.readers.sheets import Sheet, marked_cell, workbook_extract

_POSITIONS = {1: Mark.RAISED, 2: Mark.LOWERED}
_WHITE = (255, 255, 255)
_END_OF_SHEET, _CONDITIONAL_FORMAT, _CONDITION = 0x000A, 0x01B0, 0x01B1  # record types
_HAS_NUMBER_FORMAT, _HAS_FONT, _STRUCK = 1 << 25, 1 << 26, 1 << 7


def extract(data: bytes) -> Extract:
    try:
        book = xlrd.open_workbook(
            file_contents=data,
            formatting_info=True,
            ragged_rows=True,
            on_demand=True,
            logfile=io.StringIO(),
        )
    except xlrd.XLRDError as error:
        if "encrypted" in str(error):
            raise password_needed() from error
        raise
    marks = Marks()
    return workbook_extract((_sheet(book, at, marks) for at in range(book.nsheets)), marks)


def _sheet(book: Any, index: int, marks: Marks) -> Sheet:
    source = book.sheet_by_index(index)
    book.unload_sheet(index)
    sheet = Sheet(source.name, bool(source.visibility))
    if sheet.is_hidden:
        return sheet
    records = list(_records(book, index))
    # A colour may lie behind white text there.
    painted = [_area(data) for kind, data in records if kind == _CONDITIONAL_FORMAT][:MOST_PAINTED]
    # Their formulas are compiled, and are not worked out.
    strikes = sum(_strikes(data) for kind, data in records if kind == _CONDITION)
    marks.left_out["conditional_strikes"] += strikes
    for row in range(source.nrows):
        for column, cell in enumerate(source.row(row)):
            if cell.value != "":
                fonts = source.rich_text_runlist_map.get((row, column), [])
                font = book.font_list[book.xf_list[cell.xf_index].font_index]
                is_painted = book.colour_map.get(font.colour_index) == _WHITE and is_within(
                    (row, column), painted
                )
                sheet.put(row, column, _cell(book, cell, fonts, marks, is_painted=is_painted))
    sheet.hidden_rows = {at for at, row in source.rowinfo_map.items() if row.hidden}
    sheet.hidden_columns = {at for at, column in source.colinfo_map.items() if column.hidden}
    sheet.merged = [(range(*merged[:2]), range(*merged[2:])) for merged in source.merged_cells]
    marks.left_out["comments"] += len(source.cell_note_map)
    return sheet


def _records(book: Any, index: int) -> Iterator[tuple[int, bytes]]:
    """Those of a sheet's conditional formats, which xlrd reads and does not keep."""
    at, depth = book._sh_abs_posn[index], 0
    while at + 4 <= len(book.mem):
        kind, size = struct.unpack_from("<HH", book.mem, at)
        if kind in (_CONDITIONAL_FORMAT, _CONDITION):
            yield kind, book.mem[at + 4 : at + 4 + size]
        # A chart in the sheet has a start and an end of its own.
        depth += (kind in xlrd.biffh.bofcodes) - (kind == _END_OF_SHEET)
        if not depth:
            return
        at += 4 + size


def _area(record: bytes) -> Area:
    top, bottom, left, right = struct.unpack_from("<4H", record, 4)
    return range(top, bottom + 1), range(left, right + 1)


def _strikes(condition: bytes) -> bool:
    """By the font of a CF record, which follows its 12 bytes of head and any number format."""
    if len(condition) < 14:
        return False
    parts, more, size = struct.unpack_from("<IHH", condition, 6)
    font = 12 + ((size if more & 1 else 2) if parts & _HAS_NUMBER_FORMAT else 0)
    if not parts & _HAS_FONT or len(condition) < font + 92:
        return False
    style, unchanged = condition[font + 68], condition[font + 88]
    return bool(style & ~unchanged & _STRUCK)


def _cell(
    book: Any, cell: Any, fonts: list[tuple[int, int]], marks: Marks, *, is_painted: bool
) -> Cell:
    """`fonts` has the places in the text at which another font begins."""
    style = book.xf_list[cell.xf_index]
    known = book.format_map.get(style.format_key)
    number_format = (known and known.format_str) or EAST_ASIAN_FORMATS.get(style.format_key)
    unseen = Mark.HIDDEN if number_format == ";;;" else Mark.NONE
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        text = str(bool(cell.value)).upper()
    elif cell.ctype == xlrd.XL_CELL_ERROR:
        text = xlrd.error_text_from_code.get(cell.value, "#N/A")
    elif isinstance(cell.value, str) or unseen:
        text = str(cell.value)
    else:
        text = shown_number(cell.value, number_format, date1904=bool(book.datemode))
    fill = style.background
    paper = {0: _WHITE, 1: book.colour_map.get(fill.pattern_colour_index)}.get(fill.fill_pattern)
    if is_painted:
        paper = None
    runs = [
        (text[start:end], _mark_of(book, book.font_list[font], paper) | unseen)
        for (start, font), (end, _) in pairwise([(0, style.font_index), *fonts, (len(text), 0)])
    ]
    return marked_cell(runs, marks, is_bold=book.font_list[style.font_index].weight >= 700)


def _mark_of(book: Any, font: Any, paper: tuple[int, int, int] | None) -> Mark:
    struck = Mark.STRUCK if font.struck_out else Mark.NONE
    is_unseen = paper and book.colour_map.get(font.colour_index) == paper
    unseen = Mark.HIDDEN if is_unseen else Mark.NONE
    return _POSITIONS.get(font.escapement, Mark.NONE) | struck | unseen
