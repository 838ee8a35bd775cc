"""What a signer compares a quote with: its page, its table, and the file."""

from dataclasses import dataclass

from factdesk.contracts.documents import Document, Table, TableRow
from factdesk.contracts.people import User
from factdesk.contracts.sources import Source
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.originals import Originals

ROWS_AROUND = 25  # a sheet may have a million


@dataclass(frozen=True)
class CitedTable:
    table: Table
    rows: tuple[TableRow, ...]  # those that are shown
    cited: frozenset[int]  # by their starts


@dataclass(frozen=True)
class Beside:
    source_id: str
    start: int
    end: int
    page: int | None  # where it can be shown
    last_page: int
    has_file: bool
    table: CitedTable | None


async def beside(
    desk: Desk, user: User, source: Source, span: tuple[int, int], rows: int = ROWS_AROUND
) -> Beside:
    card, document, originals = source.card, source.document, Originals(desk)
    start, end = span
    pages = [b.locator.page for b in document.blocks if b.locator.page and b.end > start]
    has_page = start < end and pages and await originals.offered(user, card, as_file=False)
    has_file = bool(await originals.offered(user, card, as_file=True))
    page, table = pages[0] if has_page else None, cited_table(document, start, end, rows)
    return Beside(card.id, start, end, page, max(pages, default=0), has_file, table)


def cited_table(document: Document, start: int, end: int, around: int) -> CitedTable | None:
    for table in document.tables:
        cited = [at for at, row in enumerate(table.rows) if row.start < end and start < row.end]
        if cited:
            last = min(cited[-1], cited[0] + ROWS_AROUND)
            rows = table.rows[max(cited[0] - around, 0) : last + around + 1]
            return CitedTable(table, rows, frozenset(table.rows[at].start for at in cited))
    return None
