"""Which page of a PDF to show, and what to mark on it."""

from factdesk.contracts.documents import Document
from factdesk.contracts.values import Value

MOST_MARKED_CHARACTERS = 5000


class Quoted(Value, frozen=True):
    text: str
    occurrence: int = 0  # how often the same words stand earlier on the page


class PageRequest(Value, frozen=True):
    number: int
    quotes: tuple[Quoted, ...] = ()
    only_marked: bool = False  # just the part of the page around the marks
    caption: str = ""  # not the page, but the figure that has this caption; in a Word file too


def quotes_on(document: Document, page: int, start: int, end: int) -> tuple[Quoted, ...]:
    """A span as the page has it: a table's row without the heads that were put beside its cells.

    A sentence is filed under the page on which it starts, so the page before counts too.
    """
    rows = {row.start: row for table in document.tables for row in table.rows}
    end = min(end, start + MOST_MARKED_CHARACTERS)
    before = ""  # on this page
    quotes = []
    blocks = [block for block in document.blocks if block.locator.page == page - 1][-1:]
    for block in (*blocks, *(each for each in document.blocks if each.locator.page == page)):
        row = rows.get(block.start)
        whole = " ".join(row.cells) if row else document.text[block.start : block.end]
        if block.start < end and start < block.end and (block.locator.page == page or not row):
            first = 0 if row else max(start - block.start, 0)
            text = whole if row else whole[first : end - block.start]
            quotes.append(Quoted(text, (before + whole[:first]).count(text)))
        before += f"{whole}\n" if block.locator.page == page else ""
    return tuple(quotes)
