"""From a model's code and a table to figures, each with its sentence. All of it blocks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from factdesk.agents.evidence.tables.cells import Cells
from factdesk.agents.evidence.tables.sandbox import formulas_from
from factdesk.agents.evidence.tables.wording import Wording
from factdesk.agents.evidence.tables.working import Working, check_conditions
from factdesk.contracts.calculations import Program
from factdesk.contracts.documents import Table
from factdesk.contracts.errors import BadInput
from factdesk.contracts.values import Language, digest_of

MOST_CELLS = 500_000
MOST_FIGURES = 12  # from one piece of code
LARGEST_FORMULA = 20  # operations and values; the sentence of a larger one cannot be followed


@dataclass(frozen=True)
class Figure:
    sentence: str
    result: str  # as the sentence gives it
    rows: tuple[int, ...]  # that went into it


def table_digest(table: Table) -> str:
    """Of the fields by name, so that a field which is added later changes no stored digest."""
    rows = [(row.start, row.end, row.cells, row.group) for row in table.rows]
    return digest_of((table.heads, rows, table.caption, table.unit))


def is_table_of(table: Table, text: str) -> bool:
    """Whether each row stands at its own place in this snapshot, with its cells in their order."""
    end = 0
    for row in table.rows:
        if not end <= row.start <= row.end <= len(text) or len(row.cells) != len(table.heads):
            return False
        at, end = row.start, row.end
        for cell, _ in groupby(filter(None, row.cells)):  # a merged cell is written once
            if (found := text.find(cell, at, end)) < 0:
                return False
            at = found + len(cell)
    return True


def figures_of(code: str, table: Table, language: Language) -> list[Figure]:
    """Raises BadInput, in words for the model; and SetupNeeded if there is no sandbox."""
    if len(table.rows) * len(table.heads) > MOST_CELLS:
        raise BadInput(f"the table has more than {MOST_CELLS:,} cells")
    cells = Cells(table, language)
    formulas = formulas_from(code, cells.heads, cells.rows)
    if not 0 < len(formulas) <= MOST_FIGURES:
        raise BadInput(f"call report() with 1 to {MOST_FIGURES} figures; nothing else is kept")
    working, wording, figures = Working(cells), Wording(table, cells, language), []
    for formula in formulas:
        if formula.size > LARGEST_FORMULA or not formula.is_whole:
            raise BadInput("a figure is too involved to be put into one sentence")
        check_conditions(formula, cells)
        worked = working.of(formula, range(len(cells.rows)))
        rows = tuple(dict.fromkeys(worked.rows))
        figures.append(Figure(wording.sentence(worked), wording.amount(worked.amount), rows))
    return figures


class Reruns:
    """Runs stored code again, each piece once however many figures it gave."""

    def __init__(self) -> None:
        self._figures: dict[tuple[str, str, Language], list[Figure]] = {}

    def bears_out(self, sentence: str, program: Program, tables: Sequence[Table]) -> bool:
        """Whether the code gives this sentence, on the one of these tables that it names."""
        key = (program.code, program.table_digest, program.language)
        alike = (table for table in tables if len(table.rows) == program.rows)
        if not (table := next((t for t in alike if table_digest(t) == program.table_digest), None)):
            return False
        if key not in self._figures:
            try:
                self._figures[key] = figures_of(program.code, table, program.language)
            except BadInput:
                self._figures[key] = []
        return any((f.sentence, f.result) == (sentence, program.result) for f in self._figures[key])
