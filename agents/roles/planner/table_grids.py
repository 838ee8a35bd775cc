"""A comparison of things that one table already sets side by side becomes a grid of its cells."""

from collections.abc import Sequence
from typing import NamedTuple

from factdesk.agents.reading.figures import row_name
from factdesk.agents.reading.keywords import best_rows
from factdesk.agents.reading.library import Library
from factdesk.agents.reading.query import weigh
from factdesk.agents.reading.question import Question, understand, years_in
from factdesk.agents.reading.topic import says
from factdesk.agents.roles.planner.grids import is_comparison, without_differing
from factdesk.agents.text.terms import terms
from factdesk.contracts.documents import Table, TableRow
from factdesk.contracts.task import SubQuestion

PASSAGES = 40
MOST_DOCUMENTS = 5
MOST_CELLS = 240


class _Choice(NamedTuple):
    named: int  # how many of its rows and columns the question names
    rows: Sequence[TableRow]
    heads: Sequence[str]


async def of_table(question: Question, library: Library) -> list[SubQuestion]:
    """None unless one table, and no other as well, has everything that the question names."""
    if not is_comparison(question) or question.way == "changes":
        return []
    scores = await library.keywords.scores(await weigh(question.text, library.keywords))
    layout = library.collection.layout
    documents = dict.fromkeys(int(layout.documents[row]) for row in best_rows(scores, PASSAGES))
    # Read without the library, so that a row's name is not taken for a document's.
    asked = understand(without_differing(question).text)
    words = _words(asked)
    found = [
        (choice, document)
        for document in list(documents)[:MOST_DOCUMENTS]
        for table in (await library.open(document)).source.document.tables
        if (choice := _choice(table, library.origins[document].label, words, asked.years))
    ]
    most = max((choice.named for choice, _ in found), default=0)
    best = [(choice, document) for choice, document in found if choice.named == most]
    if len(best) != 1:
        return []
    [(choice, document)] = best
    own = (layout.document_ids[document],)
    return [
        SubQuestion("", f"{name}: {head}", aspect=head, document_ids=own, row=name, column=head)
        for name in map(row_name, choice.rows)
        for head in choice.heads
    ]


def _choice(table: Table, title: str, words: list[str], years: Sequence[int]) -> _Choice | None:
    corner, *heads = table.heads
    if len(table.rows) > MOST_CELLS or not all(heads) or len(set(heads)) < len(heads):
        return None
    said = [*words, *map(str, years)]
    rows = _named_rows(table.rows, said)
    labels = " ".join(map(row_name, rows))
    rest = [word for word in words if says(f"{corner} {labels}", word) < 1]
    columns = _most_named(heads, rest)
    if dated := [h for h in columns or heads if any(y in years for y, _ in years_in(h))]:
        columns = dated
    held = " ".join([title, table.caption, corner, labels, *columns])
    if not all(says(held, word) == 1 for word in said):
        return None
    # "The routes" means every row.
    means_all = any(says(f"{corner} {table.caption}", word) == 1 for word in words)
    if not (rows or means_all or len(columns) > 1):
        return None
    choice = _Choice(len(rows) + len(columns), rows or table.rows, columns or heads)
    names = {row_name(row) for row in choice.rows if row.cells[0]}
    fits = len(names) == len(choice.rows) > 1 and len(names) * len(choice.heads) <= MOST_CELLS
    return choice if fits else None


def _named_rows(rows: Sequence[TableRow], said: list[str]) -> list[TableRow]:
    """Those whose whole label the question has. "Net income" does not name "Income" too."""
    known = set(terms(" ".join(said)))
    own = {row: _label_terms(row.cells[0]) for row in rows}
    named = {row: each for row, each in own.items() if each and each <= known}
    return [row for row, each in named.items() if not any(each < other for other in named.values())]


def _label_terms(label: str) -> set[str]:
    """As a question's words are taken, so that the two can be compared."""
    asked = understand(label)
    return set(terms(" ".join([*_words(asked), *map(str, asked.years)])))


def _words(asked: Question) -> list[str]:
    return [word.text for word in asked.topic] + [n.text for n in asked.names if n.kind == "place"]


def _most_named(heads: Sequence[str], words: list[str]) -> list[str]:
    """To ask for the crossing time is not to ask for the departure time."""
    named = {head: {word for word in words if says(head, word) == 1} for head in heads}
    return [h for h, own in named.items() if own and not any(own < o for o in named.values())]
