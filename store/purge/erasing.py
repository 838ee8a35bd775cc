"""The purge itself: one transaction, with no other writer."""

import asyncio
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from sqlalchemy import delete, insert, select, text, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.documents import Document
from factdesk.contracts.failures import failure
from factdesk.contracts.values import text_digest
from factdesk.store import idempotency, originals, removal, runs
from factdesk.store.gathering.tables import outside_replies
from factdesk.store.maps import purging as maps
from factdesk.store.purge import affected
from factdesk.store.purge.affected import Affected
from factdesk.store.purge.content import blank_card, marks_in
from factdesk.store.purge.redacting import redact
from factdesk.store.purge.tombstones import Resealed
from factdesk.store.purge.words import Mask, Words
from factdesk.store.search import writing as index
from factdesk.store.story import purging as memory
from factdesk.store.tables import basket, documents, libraries, sources, texts
from factdesk.store.transfers import forget_packs
from factdesk.store.values import to_json

STOPPED = failure("run.purged")


async def documents_for_good(
    connection: AsyncConnection, doomed: Sequence[Affected]
) -> list[Resealed]:
    cards = [card for each in doomed for card in each.cards]
    source_ids, digests = {card.id for card in cards}, {card.digest for card in cards}
    stored = await connection.scalars(select(texts.c.text).where(texts.c.digest.in_(digests)))
    words = await asyncio.to_thread(Words, stored.all(), _names(doomed))

    record_ids = await affected.records_holding(connection, doomed)
    searching = await affected.runs_searching(connection, {each.library_id for each in doomed})
    await stop(connection, searching, record_ids)
    for each in doomed:
        await _blank(connection, each, words)
    await removal.drop_unused_texts(connection, digests)
    await forget_packs(connection, record_ids, digests)
    resealed, document_ids = [], [each.target.id for each in doomed]
    for record_id in record_ids:
        resealed += await redact(connection, record_id, source_ids, document_ids, words)
    await maps.erase(connection, source_ids, words)
    await memory.erase(connection, document_ids, record_ids, words)
    await _clear_caches(connection)
    return resealed


async def records_for_good(connection: AsyncConnection, record_ids: Collection[str]) -> None:
    await stop(connection, (), record_ids)
    for record_id in record_ids:
        await removal.remove_record(connection, record_id)
    await _clear_caches(connection)


async def stop(
    connection: AsyncConnection, run_ids: Collection[str], record_ids: Collection[str]
) -> None:
    """A step of a run that has ended can store nothing."""
    wanted = set(run_ids)
    for record_id in record_ids:
        wanted.update(await removal.live_runs(connection, record_id))
    for run_id in sorted(wanted):
        if run := await runs.live(connection, run_id):
            await runs.end(connection, run, "cancelled", STOPPED)


def _names(doomed: Sequence[Affected]) -> set[str]:
    names = {name for d in doomed for name in (d.target.name, PurePosixPath(d.target.name).name)}
    for card in (card for each in doomed for card in each.cards):
        names |= {card.name, card.path, card.url or "", card.about.title, card.about.number}
    return names


async def _blank(connection: AsyncConnection, doomed: Affected, words: Words) -> None:
    """Leaves empty, withdrawn snapshots, so that whatever cited them is stale and still opens."""
    empty = text_digest("")
    if not await connection.scalar(select(texts.c.digest).where(texts.c.digest == empty)):
        await connection.execute(insert(texts).values(digest=empty, text=""))
    for card in doomed.cards:
        await index.remove(connection, card.id)
        await connection.execute(delete(basket).where(basket.c.source_id == card.id))
        await connection.execute(
            update(sources)
            .where(sources.c.id == card.id)
            .values(
                current=False,
                text_digest=empty,
                card=to_json(blank_card(card)),
                structure=to_json(Document(text="", blocks=())),
                skipped=None,
            )
        )
    mark, document_id = marks_in("en").short, doomed.target.id
    await originals.erase(connection, document_id)
    await connection.execute(
        update(documents)
        .where(documents.c.id == document_id)
        .values(name=f"{mark} {document_id}", fingerprint="", error=None)
    )
    if doomed.origin:  # such a library is named after its files
        its = libraries.c.id == doomed.library_id
        name = (await connection.execute(select(libraries.c.name).where(its))).scalar_one()
        await connection.execute(
            update(libraries).where(its).values(name=Mask(words, mark).text(name))
        )


async def _clear_caches(connection: AsyncConnection) -> None:
    """Outside replies are filed by request, so any of them may hold the words."""
    await connection.execute(delete(outside_replies))
    await idempotency.blank(connection)
    if connection.dialect.name == "sqlite":
        # FTS5 only marks a row as deleted, and keeps its terms until their segment is merged.
        await connection.execute(text("INSERT INTO search_terms(search_terms) VALUES ('optimize')"))
