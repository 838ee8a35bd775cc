"""What spreadsheets of every format share: merged cells, and hidden rows and columns."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from factdesk.agents.readers.cells import EMPTY, Cell
from factdesk.agents.readers.conditional_formats import Rule, struck_cells
from factdesk.agents.readers.conditions import CellValue, Place
from factdesk.agents.readers.limits import check_cells
from factdesk.agents.readers.marks import MarkedText, Marks
from factdesk.agents.readers.pieces import Extract, clean
from factdesk.agents.readers.tables import sheet_pieces
from factdesk.contracts.failures import Failure, failure


@dataclass(slots=True)
class Sheet:
    """Rows and columns count from 0."""

    name: str
    is_hidden: bool = False
    rows: list[list[Cell]] = field(default_factory=list)
    merged: list[tuple[range, range]] = field(default_factory=list)  # rows, then columns
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    has_unsaved_formulas: bool = False
    size: int = 0  # places in `rows`

    def put(self, row: int, column: int, cell: Cell) -> None:
        if cell.text:
            self._reach(row, column + 1)[column] = cell

    def strike(
        self, rules: Sequence[Rule], values: Mapping[Place, CellValue], marks: Marks
    ) -> None:
        """Empties the cells that conditional formats strike out. `values` are as saved."""
        struck, in_doubt = struck_cells(rules, values)
        for row, column in struck:
            if self._reach(row, column + 1)[column].text:
                self.rows[row][column] = EMPTY
                marks.left_out["struck_out_text"] += 1
        marks.left_out["conditional_strikes"] += len(in_doubt)

    def _reach(self, row: int, width: int) -> list[Cell]:
        check_cells(row)
        self.rows.extend([] for _ in range(row + 1 - len(self.rows)))
        cells = self.rows[row]
        if width > len(cells):
            self.size += width - len(cells)
            check_cells(self.size)
            cells.extend([EMPTY] * (width - len(cells)))
        return cells

    def merge(self) -> None:
        width = max(map(len, self.rows), default=0)
        for rows, columns in self.merged:
            if rows.start < len(self.rows) and columns.start < len(self.rows[rows.start]):
                cell, right = self.rows[rows.start][columns.start], min(columns.stop, width)
                for row in range(rows.start, min(rows.stop, len(self.rows))):
                    self._reach(row, right)[columns.start : right] = [cell] * (
                        right - columns.start
                    )


def marked_cell(runs: Iterable[MarkedText], marks: Marks, *, is_bold: bool) -> Cell:
    return Cell.of(*marks.shown(runs).split("\n"), is_bold=is_bold)


def workbook_extract(sheets: Iterable[Sheet], marks: Marks) -> Extract:
    result = Extract([])
    cells = 0
    for sheet in sheets:
        name = clean(sheet.name)
        if sheet.is_hidden:
            result.skipped.append(failure("file.part.hidden_sheet", name=name))
            continue
        sheet.merge()
        cells += sheet.size
        check_cells(cells)
        result.skipped += _not_read(sheet, name)
        numbers = [at for at in range(len(sheet.rows)) if at not in sheet.hidden_rows]
        rows = [sheet.rows[at] for at in numbers]
        if sheet.hidden_columns:
            rows = [[c for at, c in enumerate(r) if at not in sheet.hidden_columns] for r in rows]
        for piece in sheet_pieces(rows):
            piece.sheet, piece.row = name, piece.row and numbers[piece.row - 1] + 1
            result.pieces.append(piece)
    result.skipped += marks.skipped()
    return result


def _not_read(sheet: Sheet, name: str) -> Iterator[Failure]:
    if any(sheet.rows[at] for at in sheet.hidden_rows if at < len(sheet.rows)):
        yield failure("file.part.hidden_rows", name=name)
    if sheet.hidden_columns and any(
        cell.text for row in sheet.rows for at, cell in enumerate(row) if at in sheet.hidden_columns
    ):
        yield failure("file.part.hidden_columns", name=name)
    if sheet.has_unsaved_formulas:
        yield failure("file.part.unsaved_formulas", name=name)
