"""Excel's binary workbooks (.xls), which WPS also saves as .et."""

import io
import struct
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

import xlrd

from factdesk.agents.readers.cells import Cell
from factdesk.agents.readers.limits import password_needed
from factdesk.agents.readers.marks import Mark, Marks
from factdesk.agents.readers.number_formats import EAST_ASIAN_FORMATS, shown_number
from factdesk.agents.readers.pieces import Extract
from factdesk.agents.readers.sheets import Sheet, marked_cell, workbook_extract

_POSITIONS = {1: Mark.RAISED, 2: Mark.LOWERED}
_WHITE = (255, 255, 255)
_END_OF_SHEET, _CONDITIONAL_FORMAT = 0x000A, 0x01B0  # record types
_MOST_PAINTED = 1000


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
    painted = list(islice(_conditionally_formatted(book, index), _MOST_PAINTED))
    for row in range(source.nrows):
        for column, cell in enumerate(source.row(row)):
            if cell.value != "":
                fonts = source.rich_text_runlist_map.get((row, column), [])
                font = book.font_list[book.xf_list[cell.xf_index].font_index]
                is_painted = book.colour_map.get(font.colour_index) == _WHITE and any(
                    row in rows and column in columns for rows, columns in painted
                )
                sheet.put(row, column, _cell(book, cell, fonts, marks, is_painted=is_painted))
    sheet.hidden_rows = {at for at, row in source.rowinfo_map.items() if row.hidden}
    sheet.hidden_columns = {at for at, column in source.colinfo_map.items() if column.hidden}
    sheet.merged = [(range(*merged[:2]), range(*merged[2:])) for merged in source.merged_cells]
    marks.left_out["comments"] += len(source.cell_note_map)
    return sheet


def _conditionally_formatted(book: Any, index: int) -> Iterator[tuple[range, range]]:
    """Where a colour may lie behind white text. xlrd reads these records, and keeps nothing."""
    at, depth = book._sh_abs_posn[index], 0
    while at + 4 <= len(book.mem):
        kind, size = struct.unpack_from("<HH", book.mem, at)
        if kind == _CONDITIONAL_FORMAT:
            top, bottom, left, right = struct.unpack_from("<4H", book.mem, at + 8)
            yield range(top, bottom + 1), range(left, right + 1)
        # A chart in the sheet has a start and an end of its own.
        depth += (kind in xlrd.biffh.bofcodes) - (kind == _END_OF_SHEET)
        if not depth:
            return
        at += 4 + size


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
