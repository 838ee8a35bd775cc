"""The basket, and making a task's chosen documents and passages searchable."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.reading import passages_of
from factdesk.agents.text.sentences import sentence_spans
from factdesk.contracts.claims import Shortfall
from factdesk.contracts.documents import Document
from factdesk.contracts.errors import BadInput, NotFound
from factdesk.contracts.failures import failure
from factdesk.contracts.package import LibraryScope
from factdesk.contracts.people import User
from factdesk.contracts.phrases import phrase
from factdesk.contracts.sources import Source
from factdesk.contracts.task import Material
from factdesk.contracts.values import Value
from factdesk.gateway.services.passages import citation_in, found_again
from factdesk.store import materials, rights, sources, users
from factdesk.store.database import Database
from factdesk.store.records import Record
from factdesk.store.search import writing as index

MAX_MATERIALS = 1000

Spans = list[tuple[int, int]]


class BasketItem(Value, frozen=True):
    id: str
    source_id: str
    name: str
    start: int | None
    end: int | None
    quote: str | None


class Selection(Value, frozen=True):
    library: LibraryScope | None = None
    shortfalls: tuple[Shortfall, ...] = ()


async def source_for(connection: AsyncConnection, user: User, material: Material) -> Source:
    """A passage that a visible record cites may be chosen; a whole document only by its readers."""
    if (material.start is None) != (material.end is None):
        raise BadInput("a passage needs both `start` and `end`")
    await sources.library_of(
        connection, user, material.source_id, or_cited=material.start is not None
    )
    source = await sources.get(connection, material.source_id)
    if material.start is not None and material.end is not None:
        citation_in(source, material.start, material.end)
    return source


class Basket:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def add(self, user: User, material: Material) -> BasketItem:
        async with self._db.write() as connection:
            source = await source_for(connection, user, material)
            held = await materials.in_basket(connection, user.id)
            item_id = next((id_ for id_, each in held.items() if each == material), None)
            if item_id is None and len(held) >= MAX_MATERIALS:
                raise BadInput(f"the basket holds at most {MAX_MATERIALS:,} items")
            item_id = item_id or await materials.put_in_basket(connection, user.id, material)
        return _item(item_id, material, source)

    async def items(self, user: User) -> list[BasketItem]:
        async with self._db.read() as connection:
            held = await materials.in_basket(connection, user.id)
            closed = await rights.withheld(connection, user, {m.source_id for m in held.values()})
            items = [
                _item(id_, material, await sources.get(connection, material.source_id))
                for id_, material in held.items()
            ]
        return [replace(i, quote=None) if i.source_id in closed else i for i in items]

    async def remove(self, user: User, item_id: str | None = None) -> None:
        async with self._db.write() as connection:
            if not await materials.empty_basket(connection, user.id, item_id) and item_id:
                raise NotFound(f"the basket has no item {item_id}")


def _item(item_id: str, material: Material, source: Source) -> BasketItem:
    start, end = material.start, material.end
    quote = None if start is None else source.document.text[start:end]
    return BasketItem(item_id, source.card.id, source.card.name, start, end, quote)


async def prepare_selection(db: Database, record: Record) -> Selection:
    """Indexes the newest version of each material that the record's owner may read now.

    The snapshots are shared, never copied.
    """
    if not record.task.materials:
        return Selection()
    async with db.write() as connection:
        library_id = await materials.selection_of(connection, record.owner_id, record.id)
    async with db.read() as connection:
        owner = await users.find(connection, record.owner_id)
        wanted, lost = await _newest(connection, owner, record.task.materials)
        indexed = await materials.indexed_in(connection, library_id)
    for source_id in indexed - {source.card.id for source, _ in wanted}:
        async with db.write() as connection:
            await index.remove(connection, source_id, only_from=library_id)
    for source, spans in wanted:
        card = source.card
        if card.id not in indexed:
            part = (
                await asyncio.to_thread(_only, source.document, spans) if spans else source.document
            )
            passages = await asyncio.to_thread(passages_of, card.path or card.name, part)
            async with db.write() as connection:
                raced = card.id in await materials.indexed_in(connection, library_id)
                if not raced and not await sources.changed(connection, [card.id]):
                    await index.add(connection, library_id, card.id, passages)
    why = failure("file.material_gone")
    return Selection(
        LibraryScope(
            library_id, phrase("record.chosen_material", record.task.report_language), len(wanted)
        ),
        tuple(Shortfall("file_unread", name, why) for name in lost),
    )


async def _newest(
    connection: AsyncConnection, user: User, chosen: Sequence[Material]
) -> tuple[list[tuple[Source, Spans]], list[str]]:
    """Returns each source with its chosen spans (none: all of it), and the names of those gone."""
    by_source: dict[str, list[Material]] = defaultdict(list)
    for material in chosen:
        by_source[material.source_id].append(material)
    wanted, lost = [], []
    for source_id, parts in by_source.items():
        try:
            old = await sources.get(connection, source_id)
        except NotFound:  # purged
            lost.append(source_id)
            continue
        whole = any(part.start is None for part in parts)
        or_cited = not whole or old.card.kind != "file"
        new = await sources.newest(connection, user, source_id, or_cited=or_cited)
        if new and whole:
            wanted.append((new, Spans()))
            continue
        quotes = [(old.document.text[part.start : part.end], part.start or 0) for part in parts]
        found = [c for quote, at in quotes if new and (c := found_again(quote, new, at))]
        if new and found:
            wanted.append((new, [(citation.start, citation.end) for citation in found]))
        if len(found) < len(parts):
            lost.append(old.card.name)
    return wanted, lost


def _only(document: Document, spans: Spans) -> Document:
    """Keeps only the whole sentences that the spans touch, since a fragment can mislead."""
    blocks = []
    for block in document.blocks:
        if any(start < block.end and block.start < end for start, end in spans):
            touched = [
                (first, last)
                for first, last in sentence_spans(document.text, block.start, block.end)
                if any(start < last and first < end for start, end in spans)
            ]
            if touched:
                blocks.append(replace(block, start=touched[0][0], end=touched[-1][1]))
    return replace(document, blocks=tuple(blocks), guide=None)
