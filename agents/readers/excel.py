"""Excel workbooks, with each value as the sheet shows it."""

import datetime
import io
import re
import warnings
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

import openpyxl
from openpyxl.utils.cell import range_boundaries

from factdesk.agents.readers.cells import EMPTY, Cell
from factdesk.agents.readers.limits import check_cells
from factdesk.agents.readers.pieces import Extract, clean
from factdesk.agents.readers.tables import sheet_pieces

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_NEVER_CALCULATED = re.compile(
    rb'<c r="[A-Z]+\d+"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)
_NUMBER_FORMAT = re.compile(r"([^#0?]*)([#0,]*[#0])(?:\.([0#]+))?([^#0?,E/]*)")
_LAYOUT = re.compile(r'\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|["\\]')


def extract(data: bytes) -> Extract:
    result = Extract([])
    cells = 0
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # about styles and validation, not values
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        for sheet in book.worksheets:
            if sheet.sheet_state != "visible":
                result.skipped.append(f"the hidden sheet {sheet.title}")
                continue
            rows = _rows(sheet, cells)
            cells += sum(map(len, rows))
            # openpyxl's streaming mode, the only one with bounded memory, leaves these two out.
            with sheet._get_source() as source:
                markup = source.read()
            _merge(rows, [found.decode() for found in _MERGED.findall(markup)])
            if _NEVER_CALCULATED.search(markup):
                result.skipped.append(
                    f"formulas in the sheet {sheet.title} that have no saved value;"
                    " open the file in a spreadsheet program and save it"
                )
            for piece in sheet_pieces(rows):
                piece.sheet = clean(sheet.title)
                result.pieces.append(piece)
    return result


def _rows(sheet: Any, cells: int) -> list[list[Cell]]:
    sheet.reset_dimensions()  # some programs write a wrong size
    rows = []
    for source in sheet.iter_rows():
        row = [
            EMPTY
            if cell.value is None
            else Cell.of(*_shown(cell.value, cell.number_format).split("\n"))
            for cell in source
        ]
        while row and row[-1] is EMPTY:
            row.pop()
        cells += len(row)
        check_cells(cells)
        rows.append(row)
    return rows


def _merge(rows: list[list[Cell]], ranges: list[str]) -> None:
    width = max(map(len, rows), default=0)
    for cells in ranges:
        left, top, right, bottom = range_boundaries(cells)
        if top <= len(rows) and left <= len(rows[top - 1]):
            cell, right = rows[top - 1][left - 1], min(right, width)
            for row in rows[top - 1 : bottom]:
                row += [EMPTY] * (right - len(row))
                row[left - 1 : right] = [cell] * (right - left + 1)


def _shown(value: object, number_format: str | None) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, number_format or "")
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()[: 10 if "d" in (number_format or "d").lower() else 7]
    return str(value)


def _number(value: float, number_format: str) -> str:
    """0.052 under 0.0% is 5.2%. A format that is not understood leaves the full value."""
    pattern = _LAYOUT.sub(lambda found: found[1] or "", number_format.split(";")[0])
    parts = _NUMBER_FORMAT.fullmatch(pattern)
    if not parts or abs(value) >= 1e15:
        return str(value) if isinstance(value, int) else f"{value:.15g}"
    before, whole, decimals, after = parts.groups("")
    amount = Decimal(repr(abs(value))) * (100 if "%" in after else 1)
    amount = amount.quantize(Decimal(10) ** -min(len(decimals), 10), ROUND_HALF_UP)
    digits = f"{amount:,f}" if "," in whole else f"{amount:f}".zfill(whole.count("0"))
    return f"{'-' if value < 0 else ''}{before}{digits}{after}"
