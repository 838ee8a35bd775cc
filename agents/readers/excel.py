"""Excel workbooks, with each value as the sheet shows it."""

import io
import re
import warnings
import zipfile
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import openpyxl
from openpyxl.cell.rich_text import CellRichText
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.datetime import CALENDAR_MAC_1904, to_excel
from openpyxl.worksheet._reader import WorkSheetParser

from factdesk.agents.readers.cells import Cell
from factdesk.agents.readers.conditional_formats import (
    LAST_COLUMN,
    MOST_PAINTED,
    Area,
    Rule,
    area_of,
    is_within,
    on_own_value,
)
from factdesk.agents.readers.conditions import CellValue, Place
from factdesk.agents.readers.marks import Mark, MarkedText, Marks
from factdesk.agents.readers.number_formats import EAST_ASIAN_FORMATS, shown_number
from factdesk.agents.readers.packages import Package
from factdesk.agents.readers.pieces import Extract
from factdesk.agents.readers.sheets import Sheet, marked_cell, workbook_extract

_NEVER_CALCULATED = re.compile(
    rb'<c r="[A-Z]+\d+"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)
_CONDITIONAL = re.compile(rb'<conditionalFormatting [^>]*?sqref="([^"]*)"')
_COLOUR = re.compile(r"\[(?:black|blue|cyan|green|magenta|red|yellow|color ?\d+)\]", re.I)
_POSITIONS = {"superscript": Mark.RAISED, "subscript": Mark.LOWERED}
_SIGNS = {
    "equal": "=",
    "notEqual": "<>",
    "lessThan": "<",
    "lessThanOrEqual": "<=",
    "greaterThan": ">",
    "greaterThanOrEqual": ">=",
}


@dataclass(frozen=True, slots=True)
class _Style:
    number_format: str | None
    mark: Mark
    is_bold: bool
    is_white: bool = False  # its font
    is_on_white: bool = False


def extract(data: bytes) -> Extract:
    marks = Marks()
    _count_drawings(data, marks)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # about styles and validation, not values
        book = openpyxl.load_workbook(
            io.BytesIO(data), read_only=True, data_only=True, rich_text=True
        )
        reader = _Reader(book, marks)
        return workbook_extract(map(reader.sheet, book.worksheets), marks)


def _count_drawings(data: bytes, marks: Marks) -> None:
    """A chart is not counted: it is drawn from cells that are read."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for name in archive.namelist():
            if re.fullmatch(r"xl/(?:comments/)?comments?\d*\.xml", name):
                marks.left_out["comments"] += len(
                    Package(archive).xml(name).findall("*/{*}comment")
                )
            elif re.fullmatch(r"xl/drawings/drawing\d*\.xml", name):
                drawing = Package(archive).xml(name)
                marks.left_out["pictures"] += len(drawing.findall(".//{*}pic"))
                boxes = drawing.iter("{*}txBody")
                marks.left_out["text_boxes"] += sum(b.find(".//{*}t") is not None for b in boxes)


class _Reader:
    """openpyxl's streaming mode, the only one with bounded memory, gives neither hidden rows nor
    merged cells nor all rich text, so the parser under it is used."""

    def __init__(self, book: Any, marks: Marks) -> None:
        self._book, self._marks = book, marks
        self._style = cache(self._style_of)

    def sheet(self, source: Any) -> Sheet:
        sheet = Sheet(source.title, source.sheet_state != "visible")
        if sheet.is_hidden:
            return sheet
        with source._get_source() as file:
            markup = file.read()
        sheet.has_unsaved_formulas = bool(_NEVER_CALCULATED.search(markup))
        parser = WorkSheetParser(
            io.BytesIO(markup), source._shared_strings, data_only=True, rich_text=True
        )
        painted = self._painted(source, markup)
        fonts = [style.font for style in self._book._differential_styles.styles]
        may_strike = any(font and font.strike for font in fonts)
        values: dict[Place, CellValue] = {}
        for number, cells in parser.parse():
            if _is_hidden(parser.row_dimensions.pop(str(number), {}), "ht"):
                sheet.hidden_rows.add(number - 1)
            for cell in cells:
                if cell["value"] is not None:
                    place = number - 1, cell["column"] - 1
                    if may_strike:
                        value = cell["value"]
                        values[place] = value if isinstance(value, int | float) else str(value)
                    style = self._style(cell["style_id"] or 0)
                    if style.is_white and is_within(place, painted):
                        style = replace(style, is_on_white=False)
                    sheet.put(*place, self._cell(cell["value"], style))
        if may_strike:
            sheet.strike(_rules(parser.formatting, fonts), values, self._marks)
        # A rule that refers to another sheet is saved apart, with its own font.
        self._marks.left_out["conditional_strikes"] += markup.partition(b"<x14:dxf>")[2].count(
            b"<strike/>"
        )
        for columns in parser.column_dimensions.values():
            if _is_hidden(columns, "width"):
                last = min(int(columns["max"]), LAST_COLUMN)
                sheet.hidden_columns.update(range(int(columns["min"]) - 1, last))
        for merged in parser.merged_cells.mergeCell if parser.merged_cells else ():
            left, top, right, bottom = range_boundaries(merged.ref)
            sheet.merged.append((range(top - 1, bottom), range(left - 1, right)))
        return sheet

    def _painted(self, source: Any, markup: bytes) -> list[Area]:
        """Where a table's style or a conditional format may lay a colour behind white text."""
        ranges = [each for found in _CONDITIONAL.findall(markup) for each in found.decode().split()]
        archive, listing = self._book._archive, get_rels_path(source._worksheet_path)
        if b"tablePart" in markup and listing in archive.namelist():
            for link in get_dependents(archive, listing):
                if link.Type.endswith("/table") and link.target in archive.namelist():
                    ranges.append(Package(archive).xml(link.target).get("ref", "A1"))
        return [area_of(each) for each in ranges[:MOST_PAINTED]]

    def _style_of(self, index: int) -> _Style:
        book = self._book
        if index >= len(book._cell_styles):
            return _Style(None, Mark.NONE, is_bold=False)
        style = book._cell_styles[index]
        code = style.numFmtId
        if code >= BUILTIN_FORMATS_MAX_SIZE:
            number_format = book._number_formats[code - BUILTIN_FORMATS_MAX_SIZE]
        else:
            number_format = BUILTIN_FORMATS.get(code) or EAST_ASIAN_FORMATS.get(code)
        font, fill = book._fonts[style.fontId], book._fills[style.fillId]
        pattern = getattr(fill, "patternType", "gradient")
        is_solid = pattern == "solid"
        is_on_white = pattern is None or (is_solid and _is_white(fill.fgColor))
        is_unseen = number_format == ";;;" or (is_solid and font.color == fill.fgColor)
        mark = _mark_of(font) | (Mark.HIDDEN if is_unseen else Mark.NONE)
        shown_as = None if is_unseen else number_format
        # A number format's colour takes the place of the font's.
        is_white = _is_white(font.color) and not _COLOUR.search(number_format or "")
        return _Style(shown_as, mark, bool(font.b), is_white, is_on_white)

    def _cell(self, value: Any, style: _Style) -> Cell:
        def hidden(is_white: bool) -> Mark:
            return Mark.HIDDEN if is_white and style.is_on_white else Mark.NONE

        runs: list[MarkedText]
        mark = style.mark | hidden(style.is_white)
        if isinstance(value, CellRichText):
            unseen = style.mark & Mark.HIDDEN
            runs = [
                (run, mark)
                if isinstance(run, str)
                else (run.text, _mark_of(run.font) | unseen | hidden(_is_white(run.font.color)))
                for run in value
            ]
        elif isinstance(value, bool | str):
            runs = [(value if isinstance(value, str) else str(value).upper(), mark)]
        else:
            number = value if isinstance(value, int | float) else to_excel(value, self._book.epoch)
            is_1904 = self._book.epoch == CALENDAR_MAC_1904
            runs = [(shown_number(number, style.number_format, date1904=is_1904), mark)]
        return marked_cell(runs, self._marks, is_bold=style.is_bold)


def _rules(formats: list[Any], fonts: list[Any]) -> list[Rule]:
    rules = []
    for each in formats:
        areas = [area_of(area.coord) for area in each.sqref.ranges]
        origin = min(((rows.start, columns.start) for rows, columns in areas), default=(0, 0))
        for rule in each.rules:
            font = fonts[rule.dxfId] if rule.dxfId in range(len(fonts)) else None
            formula = rule.formula[0] if rule.formula else ""
            if rule.type == "cellIs":
                test = _SIGNS.get(rule.operator, rule.operator)
                formula = on_own_value(test, origin, *rule.formula)
            strikes = bool(font and font.strike)
            rules.append(
                (rule.priority, Rule(areas, formula, origin, strikes, bool(rule.stopIfTrue)))
            )
    return [rule for _, rule in sorted(rules, key=lambda pair: pair[0])]


def _mark_of(font: Any) -> Mark:
    return _POSITIONS.get(font.vertAlign, Mark.NONE) | (Mark.STRUCK if font.strike else Mark.NONE)


def _is_white(colour: Any) -> bool:
    if colour is None or colour.tint < 0:
        return False
    if colour.type == "rgb":
        return str(colour.rgb)[-6:].upper() == "FFFFFF"
    return (colour.type, colour.value) in (("theme", 0), ("indexed", 1), ("indexed", 9))


def _is_hidden(attributes: dict[str, str], size: str) -> bool:
    return attributes.get("hidden") in ("1", "true") or float(attributes.get(size) or 1) == 0
