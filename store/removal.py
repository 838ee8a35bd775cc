"""Putting a record away, or removing it with all that hangs on it."""

from collections.abc import Collection

from sqlalchemy import Select, delete, exists, func, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.states import LIVE_RUN
from factdesk.store import allowances
from factdesk.store import records as record_store
from factdesk.store import sources as source_store
from factdesk.store.libraries import RECORD_ORIGIN, RUN_ORIGIN
from factdesk.store.maps.tables import maps
from factdesk.store.search import writing as index
from factdesk.store.search.tables import (
    search_libraries,
    search_passages,
    search_sources,
    search_terms,
)
from factdesk.store.tables import (
    basket,
    documents,
    libraries,
    record_sources,
    records,
    runs,
    sources,
    texts,
    tokens,
)

KEPT_LIBRARY = "Gathered for a deleted record"


def with_answers(record_id: str) -> Select[tuple[str]]:
    """The ids of a record and of its follow-ups' own records."""
    family = records.alias()
    return select(family.c.id).where(or_(family.c.id == record_id, family.c.answers == record_id))


async def set_archived(connection: AsyncConnection, record_id: str, since: float | None) -> None:
    """Sets or clears the time of archiving. That is no change, so `updated_at` stays."""
    await connection.execute(
        update(records).where(records.c.id == record_id).values(archived_at=since)
    )


async def live_runs(connection: AsyncConnection, record_id: str) -> list[str]:
    query = select(runs.c.id).where(
        runs.c.record_id.in_(with_answers(record_id)), runs.c.status.in_(LIVE_RUN)
    )
    return list(await connection.scalars(query))


async def remove_record(connection: AsyncConnection, record_id: str) -> None:
    """Foreign keys take its runs, packages, decisions, messages, answers and links with it."""
    await record_store.hold(connection, record_id)
    await index.lock(connection)  # removals take turns: each may free what another had spared
    family = with_answers(record_id)
    await allowances.keep_count_of(connection, family)
    streams = select("events:" + runs.c.id).where(runs.c.record_id.in_(family))
    await connection.execute(delete(tokens).where(tokens.c.purpose.in_(streams)))
    parent = select(records.c.parent_record_id).where(records.c.id == record_id)
    await connection.execute(
        update(records)
        .where(records.c.parent_record_id == record_id)
        .values(parent_record_id=await connection.scalar(parent))
    )
    await connection.execute(delete(records).where(records.c.id == record_id))
    for library_id in await _left_behind(connection):
        await _clear(connection, library_id)


async def _left_behind(connection: AsyncConnection) -> list[str]:
    """Libraries whose run or record is gone: this one's, and any that was spared before."""
    origin = libraries.c.origin
    orphans = (
        origin.startswith(prefix)
        & ~exists().where(table.c.id == func.substr(origin, len(prefix) + 1))
        for prefix, table in ((RUN_ORIGIN, runs), (RECORD_ORIGIN, records))
    )
    return list(await connection.scalars(select(libraries.c.id).where(or_(*orphans))))


async def _clear(connection: AsyncConnection, library_id: str) -> None:
    """A gathered page stays for as long as another record, a map or a basket rests on it."""
    found = await connection.execute(
        select(sources.c.id, sources.c.document_id, sources.c.text_digest)
        .join(documents)
        .where(documents.c.library_id == library_id)
        .with_for_update(of=sources)  # whoever is about to rest on one commits first
    )
    held = found.all()
    searched = bool(held) and await _is_named(connection, library_id)
    needed = {row.document_id for row in held if searched or await _is_needed(connection, row.id)}
    going = [row for row in held if row.document_id not in needed]
    for row in going:
        await index.remove(connection, row.id)
    if needed:
        gone = {row.document_id for row in going}
        await connection.execute(delete(documents).where(documents.c.id.in_(gone)))
        await connection.execute(  # it was named after the record
            update(libraries).where(libraries.c.id == library_id).values(name=KEPT_LIBRARY)
        )
    else:
        await _unindex(connection, library_id)
        await connection.execute(delete(libraries).where(libraries.c.id == library_id))
    await drop_unused_texts(connection, {row.text_digest for row in going})


async def _is_needed(connection: AsyncConnection, source_id: str) -> bool:
    named = (exists().where(table.c.source_id == source_id) for table in (record_sources, basket))
    return await connection.scalar(select(or_(*named))) or await _is_named(connection, source_id)


async def _is_named(connection: AsyncConnection, id_: str) -> bool:
    columns = (records.c.task, maps.c.recipe, maps.c.atlas)
    named = (exists().where(column.contains(id_, autoescape=True)) for column in columns)
    return bool(await connection.scalar(select(or_(*named))))


async def _unindex(connection: AsyncConnection, library_id: str) -> None:
    """Empties a library's index but keeps its key, whose reuse would revive a Searcher's cache."""
    its = search_libraries.c.library_id == library_id
    key = select(search_libraries.c.key).where(its).scalar_subquery()
    passages = select(search_passages.c.id).where(search_passages.c.library == key)
    await connection.execute(delete(search_terms).where(search_terms.c.rowid.in_(passages)))
    for table in (search_passages, search_sources):
        await connection.execute(delete(table).where(table.c.library == key))
    await connection.execute(
        update(search_libraries).where(its).values(revision=search_libraries.c.revision + 1)
    )


async def drop_unused_texts(connection: AsyncConnection, digests: Collection[str]) -> None:
    await source_store.hold_texts(connection, digests)
    unused = ~exists().where(sources.c.text_digest == texts.c.digest)
    await connection.execute(delete(texts).where(texts.c.digest.in_(digests), unused))
