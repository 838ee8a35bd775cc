"""What a language model is asked about a batch, and how much of its reply is believed."""

import re
from collections.abc import Sequence
from typing import get_args

from msgspec.structs import replace
from pydantic import BaseModel

from factdesk.agents.llm import prompts
from factdesk.agents.llm.client import Prompt
from factdesk.agents.llm.replies import links_in, plain, strict_schema
from factdesk.agents.story.documents import told_event
from factdesk.agents.story.items import ItemBuilder
from factdesk.agents.story.naming import LONGEST_NAME
from factdesk.agents.story.wording import short
from factdesk.agents.text.quantities import quantities
from factdesk.agents.text.quantity_agreement import implies
from factdesk.agents.text.terms import terms
from factdesk.contracts.story.findings import MAX_QUOTE_CHARACTERS, NewItem, Piece
from factdesk.contracts.story.graph import EventKind, Reference, RelationKind

SHORTEST_QUOTE = 6
LEAST_SHARED = 0.3  # of a statement's terms, with its quote
MOST_ENTRIES = 200  # of each sort


class _Entry(BaseModel):
    source: int
    quote: str


class _Event(_Entry):
    kind: str  # a wrong one costs the entry, not the reply
    text: str


class _Entity(_Entry):
    name: str


class _Relation(_Entry):
    kind: str
    first: str
    second: str


class _Summary(_Entry):
    text: str


class Notes(BaseModel):
    events: list[_Event]
    entities: list[_Entity] = []
    relations: list[_Relation] = []
    summaries: list[_Summary] = []


SCHEMA = strict_schema(Notes)


def worth_asking(pieces: Sequence[Piece]) -> list[Piece]:
    """Decisions and changes of source are on record exactly; a model could only blur them."""
    return [
        piece
        for piece in pieces
        if piece.snapshot
        and piece.snapshot.kind in ("report", "message", "document")
        and piece.end > piece.start
    ]


def has_documents(pieces: Sequence[Piece]) -> bool:
    return any(piece.snapshot and piece.snapshot.kind == "document" for piece in pieces)


def prompt_on(pieces: Sequence[Piece], reply_tokens: int) -> Prompt:
    sources = [
        {"source": number, "kind": source.kind, "title": source.title}
        | {"text": source.text[piece.start : piece.end]}
        for number, piece in enumerate(pieces, 1)
        if (source := piece.snapshot)
    ]
    words = reply_tokens // 3
    instructions, shown = prompts.fill("memory", words=words), prompts.material(sources=sources)
    return Prompt(instructions, shown, whole_documents=has_documents(pieces))


def take_in(user_id: str, model: str, pieces: Sequence[Piece], notes: Notes) -> int:
    """Adds what is grounded to the pieces. Returns how many entries were refused."""
    refused = 0
    lists = (notes.events, notes.entities, notes.relations, notes.summaries)
    for entry in (entry for each in lists for entry in each[:MOST_ENTRIES]):
        piece = pieces[entry.source - 1] if 1 <= entry.source <= len(pieces) else None
        at = piece and _located(entry.quote, piece)
        source = piece and piece.snapshot
        found = _items(ItemBuilder(user_id, source), entry, at) if source and at else None
        if piece is None or found is None:
            refused += 1
            continue
        by = {"written_by": f"model:{model}", "basis": "inference"}
        piece.items += [replace(item, **by) for item in found if not _is_known(item, piece)]
    return refused


def _located(quote: str, piece: Piece) -> Reference | None:
    """Only spacing may differ. What is stored is the source's own text."""
    letters = "".join(quote.split())
    if piece.snapshot is None or not SHORTEST_QUOTE <= len(letters) <= MAX_QUOTE_CHARACTERS:
        return None
    pattern = re.compile(r"\s*".join(map(re.escape, letters)))
    found = pattern.search(piece.snapshot.text, piece.start, piece.end)
    return piece.snapshot.at(*found.span()) if found else None


def _items(make: ItemBuilder, entry: _Entry, at: Reference) -> list[NewItem] | None:
    match entry:
        case _Event() if _is_borne_out(text := plain(entry.text), at):
            kinds: tuple[EventKind, ...] = get_args(EventKind)
            if kind := next((kind for kind in kinds if kind == entry.kind), None):
                return [replace(told_event(make, None, kind, at), title=short(text), text=text)]
        case _Summary() if _is_borne_out(text := plain(entry.text), at):
            id_, source = make.id("sum", make.source.id), make.source
            summary = make.item(id_, "summary", "stage", source.title, text, at)
            return [summary] if source.kind == "document" else []
        case _Entity() if _is_named(entry.name, at):
            return list(make.name(entry.name.strip(), at))
        case _Relation() if _is_named(entry.first, at) and _is_named(entry.second, at):
            first, second = (make.name(name.strip(), at) for name in (entry.first, entry.second))
            links: tuple[RelationKind, ...] = get_args(RelationKind)
            link = next((link for link in links if link == entry.kind), None)
            if link and first[0].id != second[0].id:
                title = f"{first[0].title} → {second[0].title}"
                ends = (first[0].id, second[0].id)
                return [*first, *second, make.relation(link, *ends, title, text=at.quote, at=at)]
    return None


def _is_named(name: str, at: Reference) -> bool:
    return 2 <= len(name.strip()) <= LONGEST_NAME and name.strip() in at.quote


def _is_borne_out(text: str, at: Reference) -> bool:
    its = set(terms(text[:MAX_QUOTE_CHARACTERS]))
    if not its or len(text) > MAX_QUOTE_CHARACTERS:
        return False
    stated = quantities(at.quote)
    return (
        len(its & set(terms(at.quote))) >= LEAST_SHARED * len(its)
        and all(any(implies(each, figure) for each in stated) for figure in quantities(text))
        and all(link in at.quote for link in links_in(text))
    )


def _is_known(item: NewItem, piece: Piece) -> bool:
    """The rules' event on the same words stands."""
    at = item.references[0]
    return any(
        other.id == item.id
        or (
            other.type == item.type == "event"
            and other.kind == item.kind
            and any(each.start < at.end and at.start < each.end for each in other.references)
        )
        for other in piece.items
    )
