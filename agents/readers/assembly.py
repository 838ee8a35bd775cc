"""Pieces become a document: one text, and everything else as spans of it."""

from itertools import accumulate
from typing import get_args

from msgspec.structs import replace

from factdesk.agents.readers.about import describe, mark_title
from factdesk.agents.readers.contents_and_references import mark_bibliographies, mark_contents
from factdesk.agents.readers.guides import Entry, guide_entries, mark_list_titles, service_name
from factdesk.agents.readers.limits import check_characters
from factdesk.agents.readers.pieces import Extract, Piece, TableHead, clean, visible
from factdesk.agents.readers.structure import classify, locators, mark_unnumbered_headings
from factdesk.agents.readers.table_context import with_context
from factdesk.contracts.documents import Block, Document, GuideField, Span, Table, TableRow
from factdesk.contracts.errors import Unreadable
from factdesk.contracts.failures import as_one, failure


def assemble(extract: Extract) -> Document:
    pieces = with_context(_cleaned(extract.pieces))
    if not pieces:
        raise Unreadable(as_one([failure("file.no_text"), *extract.skipped]), code="no_text")
    mark_contents(pieces)
    mark_list_titles(pieces)
    mark_title(pieces, extract.declared.title)
    classify(pieces)
    mark_bibliographies(pieces)
    about = describe(pieces, extract.declared)
    entries = guide_entries(pieces)
    if not entries:
        mark_unnumbered_headings(pieces)
    elif (name := service_name(pieces)) and name not in about.title:
        about = replace(about, title=name)

    text = "\n".join(piece.text for piece in pieces)
    check_characters(len(text))
    starts = list(accumulate((len(piece.text) + 1 for piece in pieces[:-1]), initial=0))
    blocks = tuple(
        Block(start, start + len(piece.text), piece.kind, locator, piece.ocr)
        for start, piece, locator in zip(starts, pieces, locators(pieces), strict=True)
    )
    guide = _guide(entries, text, starts) if entries else None
    skipped = tuple(dict.fromkeys(extract.skipped))
    return Document(text, blocks, about, guide, skipped, _tables(pieces, blocks))


def _cleaned(pieces: list[Piece]) -> list[Piece]:
    check_characters(sum(len(piece.text) for piece in pieces))
    for piece in pieces:
        piece.text = visible(piece.text).strip("\n") if piece.kind == "code" else clean(piece.text)
    return [piece for piece in pieces if piece.text.strip()]


def _tables(pieces: list[Piece], blocks: tuple[Block, ...]) -> tuple[Table, ...]:
    rows: dict[TableHead, list[TableRow]] = {}
    for piece, block in zip(pieces, blocks, strict=True):
        if (row := piece.cells) and block.kind == "table_row":
            found = TableRow(block.start, block.end, row.cells, row.group)
            rows.setdefault(row.table, []).append(found)
    return tuple(
        Table(table.heads, tuple(found), table.caption, table.unit) for table, found in rows.items()
    )


def _guide(
    entries: list[Entry], text: str, starts: list[int]
) -> dict[GuideField, tuple[Span, ...]]:
    spans: dict[GuideField, list[Span]] = {field: [] for field in get_args(GuideField)}
    for entry in sorted(entries, key=lambda entry: entry.piece):
        start, end = starts[entry.piece] + entry.start, starts[entry.piece] + entry.end
        spans[entry.field].append(Span(start, end, text[start:end]))
    return {field: tuple(found) for field, found in spans.items() if found or field != "other"}
