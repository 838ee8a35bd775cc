"""Reads one labelled figure: for a cell of a grid, or from a table."""

from msgspec.structs import replace

from factdesk.agents.reading.figures import row_name
from factdesk.agents.reading.lookup import SAME, Match, look_up
from factdesk.agents.reading.question import years_in
from factdesk.agents.roles.searcher.quotes import Marks
from factdesk.agents.roles.searcher.reading import Reading
from factdesk.contracts.documents import TableRow

SURE = 0.7  # the likeness at which a table's row is the answer


async def read_cell(reading: Reading) -> bool | None:
    """Whether a table has a value under the need's own heads. None: no table has those heads."""
    need = reading.need
    for document in reading.scope.documents if need.document_ids else ():
        for table in (await reading.library.open(document)).source.document.tables:
            for row in table.rows if need.column in table.heads[1:] else ():
                if row_name(row) == need.row:
                    if value := row.cells[table.heads.index(need.column, 1)]:
                        await _quote_cell(reading, document, row, value)
                    return bool(value)
    return None


async def _quote_cell(reading: Reading, document: int, row: TableRow, value: str) -> None:
    opened = await reading.library.open(document)
    context = opened.contexts.at(row.start, row.end)
    if years := tuple(year for year, _ in years_in(reading.need.column)):
        context = replace(context, years=years)
    reading.quotes.add(opened.source, [(row.start, row.end)], 1.0, Marks(value), context)


async def read_figure(reading: Reading) -> Match | None:
    """The figure that the need names, if a label plainly says that it is that."""
    question, is_cell = reading.scope.question, reading.need.is_cell
    if not question.topic or question.kind in ("date", "duration"):
        return None
    query = await reading.query()
    is_indicator = is_cell and question.way != "all" and not reading.need.document_ids
    matches = await look_up(
        query, question.topic_text, by_meaning=is_indicator, in_tables=not is_cell
    )
    years = set(question.years)
    fitting = [
        match
        for match in matches
        if match.figure.is_labelled and (is_cell or match.figure.head)
        if is_indicator or match.likeness >= SURE
        if not years or not match.figure.years or years & set(match.figure.years)
    ]
    if not fitting:
        return None
    best = fitting[0]
    figure = best.figure
    if figure.head and not years:  # of a row's columns, the latest
        row = [
            m.figure for m in fitting if m.figure.span == figure.span and m.recall >= best.recall
        ]
        figure = max(row, key=lambda each: each.years)
    opened = await reading.library.open(figure.spot.document)
    # 出口 under a column for 外贸 must say that it is 出口.
    is_plain = figure.head or (best.likeness >= SAME and best.precision >= SAME)
    answer = figure.value if is_plain else opened.source.document.text[slice(*figure.span)]
    await reading.quote_ranges(
        figure.spot.document, [figure.span], 1.0, Marks(answer.strip()), figure.span, figure
    )
    return best
