"""Reads one labelled figure: for a cell of a grid, or from a table."""

from factdesk.agents.reading.lookup import SAME, Match, look_up
from factdesk.agents.roles.searcher.quotes import Marks
from factdesk.agents.roles.searcher.reading import Reading

SURE = 0.7  # the likeness at which a table's row is the answer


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
