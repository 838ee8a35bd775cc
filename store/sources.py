"""Source snapshots and their versions. A snapshot never changes; it only stops being current."""

import time
from collections import OrderedDict
from collections.abc import Collection

import msgspec
from msgspec.structs import replace
from sqlalchemy import bindparam, func, insert, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.documents import Document
from factdesk.contracts.errors import NotFound
from factdesk.contracts.failures import as_one, to_column
from factdesk.contracts.people import User
from factdesk.contracts.sources import Source, SourceCard
from factdesk.store import locks
from factdesk.store.admin_tables import purged_sources
from factdesk.store.database import Database
from factdesk.store.rights import may_read
from factdesk.store.tables import documents, sources, texts
from factdesk.store.values import to_json

SHELF_CHARACTERS = 5_000_000
CACHE_SECONDS = 0.25  # the longest that the cache serves from memory without asking about purges

# Every step runs these, and building a statement costs more than running it.
_CHANGED = select(sources.c.id).where(sources.c.id.in_(bindparam("ids")), ~sources.c.current)
_ONE = (
    select(sources.c.card, sources.c.structure, texts.c.text)
    .join(texts)
    .where(sources.c.id == bindparam("source"))
)


async def hold_texts(connection: AsyncConnection, digests: Collection[str]) -> None:
    """Libraries share texts. A writer of several names them all at once, to avoid deadlock."""
    await locks.hold(connection, "text", digests)


async def add(connection: AsyncConnection, card: SourceCard, document: Document) -> None:
    await hold_texts(connection, [card.digest])
    if not await connection.scalar(select(texts.c.digest).where(texts.c.digest == card.digest)):
        await connection.execute(insert(texts), {"digest": card.digest, "text": document.text})
    await connection.execute(
        insert(sources),
        {
            "id": card.id,
            "document_id": card.document_id,
            "version": card.version,
            "current": True,
            "text_digest": card.digest,
            "card": to_json(card),
            "structure": to_json(replace(document, text="")),
            "skipped": to_column(as_one(document.skipped)) or None,
        },
    )


async def last_card(connection: AsyncConnection, document_id: str) -> SourceCard | None:
    """The newest version, also of a document that was withdrawn."""
    mine = sources.c.document_id == document_id
    newest = select(func.max(sources.c.version)).where(mine).scalar_subquery()
    card = await connection.scalar(select(sources.c.card).where(mine, sources.c.version == newest))
    return msgspec.json.decode(card, type=SourceCard) if card else None


async def retire(connection: AsyncConnection, source_id: str) -> None:
    """Alone, so that whatever another writer found to be current stays so until it commits."""
    await locks.be_alone(connection)
    await connection.execute(update(sources).where(sources.c.id == source_id).values(current=False))


async def changed(connection: AsyncConnection, source_ids: Collection[str]) -> frozenset[str]:
    """Returns the sources that have been replaced or withdrawn."""
    if not source_ids:
        return frozenset()
    return frozenset(await connection.scalars(_CHANGED, {"ids": list(source_ids)}))


async def get(connection: AsyncConnection, source_id: str) -> Source:
    row = (await connection.execute(_ONE, {"source": source_id})).first()
    if row is None:
        raise NotFound(f"there is no source {source_id}")
    return Source(
        msgspec.json.decode(row.card, type=SourceCard),
        replace(msgspec.json.decode(row.structure, type=Document), text=row.text),
    )


async def read(connection: AsyncConnection, user: User, source_id: str) -> Source:
    """Returns a source if the user may read it. `get` is for the runtime, with checked inputs."""
    await library_of(connection, user, source_id, or_cited=True)
    return await get(connection, source_id)


async def newest(
    connection: AsyncConnection, user: User, source_id: str, *, or_cited: bool = True
) -> Source | None:
    """The current version of its document, if there is one that the user may read."""
    earlier = sources.alias()
    document_id = select(earlier.c.document_id).where(earlier.c.id == source_id).scalar_subquery()
    current_id = await connection.scalar(
        select(sources.c.id)
        .where(sources.c.document_id == document_id, sources.c.current)
        .where(may_read(user, sources.c.id, or_cited=or_cited))
    )
    return await get(connection, current_id) if current_id else None


async def library_of(
    connection: AsyncConnection, user: User, source_id: str, *, or_cited: bool = False
) -> str:
    """Raises unless the user may read that version: see `rights.may_read`."""
    query = (
        select(documents.c.library_id)
        .select_from(sources.join(documents))
        .where(sources.c.id == source_id, may_read(user, source_id, or_cited=or_cited))
    )
    if locks.are_needed(connection):  # the writer is about to name it, so it must not be deleted
        query = query.with_for_update(of=sources, read=True, key_share=True)
    library_id = await connection.scalar(query)
    if library_id is None:
        raise NotFound(f"there is no source {source_id}")
    return str(library_id)


class SourceCache:
    """Snapshots for the roles, keeping those last used in memory."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._kept: OrderedDict[str, Source] = OrderedDict()
        self._characters = 0
        self._purged, self._asked_at = 0, -CACHE_SECONDS

    async def source(self, source_id: str) -> Source:
        if time.monotonic() - self._asked_at >= CACHE_SECONDS:
            await self._heed_purges()
        if source_id not in self._kept:
            async with self._db.read() as connection:
                loaded = await get(connection, source_id)
            if self._kept.setdefault(source_id, loaded) is loaded:
                self._characters += len(loaded.document.text)
        self._kept.move_to_end(source_id)
        while self._characters > SHELF_CHARACTERS and len(self._kept) > 1:
            self._characters -= len(self._kept.popitem(last=False)[1].document.text)
        return self._kept[source_id]

    async def _heed_purges(self) -> None:
        """A purge happens in another process, so only the database can tell of it."""
        asked_at = time.monotonic()
        async with self._db.read() as connection:
            purged = await connection.scalar(select(func.count()).select_from(purged_sources)) or 0
        if purged != self._purged:
            self._kept.clear()
            self._characters = 0
        self._purged, self._asked_at = purged, asked_at


async def versions_of(connection: AsyncConnection, document_id: str) -> list[SourceCard]:
    """Returns the cards of a document's versions, newest first."""
    query = select(sources.c.card).where(sources.c.document_id == document_id)
    cards = await connection.scalars(query.order_by(sources.c.version.desc()))
    return [msgspec.json.decode(card, type=SourceCard) for card in cards]
