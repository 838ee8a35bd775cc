"""The Searcher's tool for calculating over a whole table."""

import asyncio
from collections.abc import Iterable

from pydantic import BaseModel

from factdesk.agents.evidence.tables.cells import Cells
from factdesk.agents.evidence.tables.programs import Figure, figures_of, table_digest
from factdesk.agents.llm.stored_steps import StoredSteps
from factdesk.agents.ports import Job
from factdesk.agents.reading.quoting import cite
from factdesk.agents.roles.searcher.agent_pages import Line, Lines
from factdesk.contracts.calculations import Calculation, Program
from factdesk.contracts.claims import Candidate
from factdesk.contracts.documents import Table
from factdesk.contracts.errors import BadInput, SetupNeeded
from factdesk.contracts.events import StatusEvent
from factdesk.contracts.sources import Source
from factdesk.contracts.values import Language, digest_of, short_id, shortened
from factdesk.store.database import Database

MOST_TABLES = 8  # described to the model
MOST_CITED = 6  # rows; of more, the first and the last stand for them all
LONGEST_LABEL = 120


class Calculate(BaseModel):
    """Runs Python on a whole table. Arguments: {"line": a line number in it, "code": the code, "need": the need's id}."""  # noqa: E501

    line: int
    code: str
    need: str = ""


def tables_in(lines: Iterable[Line], language: Language) -> list[dict[str, object]]:
    """What the model must know of the tables that these lines are rows of."""
    found: dict[int, dict[str, object]] = {}
    for line in lines:
        if (table := _table_of(line)) and id(table) not in found and len(table.rows) > 1:
            found[id(table)] = {
                "line": line.number,
                "caption": shortened(table.caption, LONGEST_LABEL),
                "columns": Cells(table, language).heads,
                "rows": len(table.rows),
            }
            if len(found) == MOST_TABLES:
                break
    return list(found.values())


async def calculate(
    call: Calculate, lines: Lines, need_id: str, job: Job, db: Database, language: Language
) -> tuple[str, list[Candidate]]:
    """What the model is told, and a candidate for each figure. With none, it is told why."""
    line = next(iter(lines.between(call.line, call.line)), None)
    if not (line and (table := _table_of(line))):
        return "that line is no row of a table", []
    # Of a document, a task may have been given only some passages.
    readable = {each.statement.start for each in lines.in_document(line.document)}
    if any(
        row.start not in readable for row in table.rows if any(map(str.isalnum, "".join(row.cells)))
    ):
        return "only a part of that table may be read", []
    digest = await asyncio.to_thread(table_digest, table)
    if not await _is_paid_for(digest_of(("calculation", digest, call.code)), job, db):
        return "the run has had all its calculations", []
    try:
        figures = await asyncio.to_thread(figures_of, call.code, table, language)
    except (BadInput, SetupNeeded) as error:
        await job.tell(StatusEvent("running", f"searcher: a calculation failed: {error}"))
        return f"it failed: {error}", []
    source, found = line.opened.source, {}
    for figure in figures:
        program = Program(
            call.code, source.card.id, digest, len(table.rows), language, figure.result
        )
        found[figure.sentence] = _candidate(figure, program, source, table, need_id)
    return "\n".join(found), list(found.values())


async def _is_paid_for(key: str, job: Job, db: Database) -> bool:
    """Code always gives the same, so an attempt after a crash runs it again for nothing."""
    steps = StoredSteps(db, job)
    if await steps.get(key) is not None:
        return True
    if paid := await job.budget.reserve({"calculations": 1}):
        await steps.put(key, "paid")
    return paid


def _table_of(line: Line) -> Table | None:
    start = line.statement.start
    near = (
        t for t in line.opened.source.document.tables if t.rows[0].start <= start < t.rows[-1].end
    )
    return next((t for t in near if any(row.start <= start < row.end for row in t.rows)), None)


def _candidate(
    figure: Figure, program: Program, source: Source, table: Table, need_id: str
) -> Candidate:
    used = sorted(figure.rows) or list(range(len(table.rows)))
    shown = [table.rows[at] for at in (used if len(used) <= MOST_CITED else (used[0], used[-1]))]
    return Candidate(
        short_id("k", figure.sentence, program.source_id),
        need_id,
        figure.sentence,
        cite(source, [(row.start, row.end) for row in shown])[1],
        1.0,
        answer=figure.result,
        calculation=Calculation("program", table.caption, (), program),
    )
