"""OpenDocument spreadsheets (.ods). Each cell holds its text as it was shown."""

import io
import re
import zipfile
from collections.abc import Iterator
from datetime import datetime

from lxml import etree
from lxml.etree import _Element as Element
from openpyxl.utils.datetime import to_excel

from factdesk.agents.readers.cells import Cell
from factdesk.agents.readers.conditional_formats import LAST_COLUMN, Rule, area_of, on_own_value
from factdesk.agents.readers.conditions import CellValue, Place
from factdesk.agents.readers.limits import check_cells
from factdesk.agents.readers.marks import Mark, MarkedText, Marks
from factdesk.agents.readers.number_formats import signed
from factdesk.agents.readers.packages import Package, local_name
from factdesk.agents.readers.pieces import Extract
from factdesk.agents.readers.sheets import Sheet, marked_cell, workbook_extract

_SPACES = {"s": " ", "tab": " ", "line-break": "\n"}
_AREA = re.compile(r"\.([A-Z]{1,3}\d+)(?::[^:]*?\.([A-Z]{1,3}\d+))?(?= |$)")  # Fees.A2:Fees.C9


def extract(data: bytes) -> Extract:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        package = Package(archive)
        parts = [package.xml(name) for name in ("styles.xml", "content.xml") if name in package]
    reader = _Reader(parts)
    tables = parts[-1].iterfind("{*}body/{*}spreadsheet/{*}table")
    return workbook_extract(map(reader.sheet, tables), reader.marks)


def _attributes(element: Element) -> dict[str, str]:
    return {etree.QName(name).localname: str(value) for name, value in element.items()}


class _Reader:
    def __init__(self, parts: list[Element]) -> None:
        self.marks = Marks()
        self._styles: dict[str, dict[str, str]] = {}
        for style in (style for part in parts for style in part.iter("{*}style")):
            own = _attributes(style)
            settings = dict(self._styles.get(own.get("parent-style-name", ""), {}))
            for properties in style:
                settings |= _attributes(properties)
            self._styles[own.get("name", "")] = settings
            self._styles.setdefault(own.get("display-name", "?shown"), settings)
        self._values: dict[Place, CellValue] | None = None  # of a sheet that has rules to work out

    def sheet(self, table: Element) -> Sheet:
        said = _attributes(table)
        style = self._styles.get(said.get("style-name", ""), {})
        sheet = Sheet(said.get("name", ""), style.get("display") == "false")
        if sheet.is_hidden:
            return sheet
        styles: list[str] = []  # each column's own
        for column in map(_attributes, table.iter("{*}table-column")):
            count = min(int(column.get("number-columns-repeated", 1)), LAST_COLUMN - len(styles))
            if column.get("visibility", "visible") != "visible":
                sheet.hidden_columns.update(range(len(styles), len(styles) + count))
            styles += [column.get("default-cell-style-name", "")] * count
        rules = list(self._rules(table))
        self._values = {} if any(rule.strikes for rule in rules) else None
        top = 0
        for row in table.iter("{*}table-row"):
            said = _attributes(row)
            count = int(said.get("number-rows-repeated", 1))
            # A row that is empty to the sheet's end is written once, with a count of a million.
            if row.find("*/{*}p") is not None or said.get("visibility", "visible") != "visible":
                check_cells(count)
                self._row(sheet, row, range(top, top + count), styles)
                if said.get("visibility", "visible") != "visible":
                    sheet.hidden_rows.update(range(top, top + count))
            top += count
        if self._values:
            sheet.strike(rules, self._values, self.marks)
        self.marks.left_out["comments"] += len(table.findall(".//{*}annotation"))
        self.marks.left_out["text_boxes"] += len(table.findall(".//{*}text-box"))
        return sheet

    def _rules(self, table: Element) -> Iterator[Rule]:
        """Of one format's conditions, only the first that holds applies."""
        for each in table.iterfind("{*}conditional-formats/{*}conditional-format"):
            named = _attributes(each).get("target-range-address", "")
            areas = [area_of(":".join(filter(None, ends))) for ends in _AREA.findall(named)]
            conditions = list(map(_attributes, each.iterfind("{*}condition")))
            marks = [
                _mark_of(self._styles.get(c.get("apply-style-name", "?"), {})) for c in conditions
            ]
            if not any(Mark.STRUCK in mark for mark in marks):
                continue
            for said, mark in zip(conditions, marks, strict=True):
                rows, columns = area_of(said.get("base-cell-address", "A1").rpartition(".")[2])
                origin = rows.start, columns.start
                formula = _formula(said.get("value", ""), origin)
                yield Rule(areas, formula, origin, Mark.STRUCK in mark, is_last=True)

    def _row(self, sheet: Sheet, row: Element, rows: range, styles: list[str]) -> None:
        left = 0
        for source in row:
            said = _attributes(source)
            count = int(said.get("number-columns-repeated", 1))
            if local_name(source) == "table-cell" and source.find("{*}p") is not None:
                check_cells(count * len(rows))
                style = said.get("style-name", styles[left] if left < len(styles) else "")
                for top, column in ((t, c) for t in rows for c in range(left, left + count)):
                    sheet.put(top, column, self._cell(source, said, style))
                    if self._values is not None:
                        self._values[top, column] = _value(source, said)
                down = int(said.get("number-rows-spanned", 1))
                across = int(said.get("number-columns-spanned", 1))
                if down * across > 1:
                    covered = range(rows.start, rows.start + down), range(left, left + across)
                    sheet.merged.append(covered)
            left += count

    def _cell(self, source: Element, said: dict[str, str], style: str) -> Cell:
        settings = self._styles.get(style, {})
        runs = [
            run
            for paragraph in source.iterfind("{*}p")
            for run in (*self._runs(paragraph, settings), ("\n", Mark.NONE))
        ]
        shown = "".join(text for text, _ in runs)
        if "date-value" in said and "月" not in shown and shown.count("/") + shown.count("-") > 1:
            day = said["date-value"].replace("T", " ").removesuffix(" 00:00:00")
            runs = [(day, _mark_of(settings))]  # year first, as in other spreadsheets
        elif said.get("value", "").startswith("-"):
            runs = [(signed(-1, text), mark) for text, mark in runs]
        return marked_cell(runs, self.marks, is_bold=settings.get("font-weight") == "bold")

    def _runs(self, element: Element, around: dict[str, str]) -> Iterator[MarkedText]:
        settings = around | self._styles.get(_attributes(element).get("style-name", "?"), {})
        mark = _mark_of(settings)
        yield _SPACES.get(local_name(element), element.text or ""), mark
        for child in element:
            yield from self._runs(child, settings)
            yield child.tail or "", mark


def _value(cell: Element, said: dict[str, str]) -> CellValue:
    if "boolean-value" in said:
        return said["boolean-value"] == "true"
    if "date-value" in said:
        return float(to_excel(datetime.fromisoformat(said["date-value"]).replace(tzinfo=None)))
    if "value" in said:
        return float(said["value"])
    return "\n".join("".join(map(str, each.itertext())) for each in cell.iterfind("{*}p"))


def _formula(condition: str, origin: Place) -> str:
    """From `formula-is([.$C2]="void")` or `>=5`, in Excel's notation."""
    parts = condition.split('"')
    parts[::2] = [p.replace("[.", "").replace("]", "").replace(";", ",") for p in parts[::2]]
    condition = '"'.join(parts)
    name, _, inner = condition.removesuffix(")").partition("(")
    if name == "formula-is":
        return inner
    if name in ("between", "not-between") and inner.count(",") == 1:
        return on_own_value(name, origin, *inner.split(","))
    bound = condition.lstrip("<>=!")
    sign = condition.removesuffix(bound).replace("!=", "<>")
    return sign and on_own_value(sign, origin, bound)


def _mark_of(settings: dict[str, str]) -> Mark:
    mark = Mark.NONE
    if settings.get("text-line-through-style", "none") != "none":
        mark |= Mark.STRUCK
    ink, paper = settings.get("color", "").lower(), settings.get("background-color", "").lower()
    is_unseen = ink == ("#ffffff" if paper in ("", "transparent") else paper)
    # Either setting puts other colours in the place of these.
    is_unseen &= settings.get("use-window-font-color") != "true" and "condition" not in settings
    if is_unseen or settings.get("cell-protect") == "hidden-and-protected":
        mark |= Mark.HIDDEN
    position = settings.get("text-position", "0%")
    if position.startswith(("sub", "-")):
        return mark | Mark.LOWERED
    return mark if position.startswith("0") else mark | Mark.RAISED
