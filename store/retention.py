"""Removes what has outlived its use, in short transactions. Several processes may do so at once."""

import re
import time
from collections.abc import Collection

from sqlalchemy import ColumnElement, Select, Table, delete, exists, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.states import LIVE_RUN
from factdesk.store import locks, originals, removal, standalone
from factdesk.store.admin_tables import deleted_runs
from factdesk.store.allowances import DAY_SECONDS
from factdesk.store.database import Database
from factdesk.store.gathering.services import CACHE_SECONDS
from factdesk.store.gathering.tables import outside_replies, service_turns, shared_calls
from factdesk.store.libraries import RUN_ORIGIN
from factdesk.store.maps.tables import maps
from factdesk.store.search import writing as index
from factdesk.store.story.tables import snapshots as remembered
from factdesk.store.tables import (
    basket,
    documents,
    events,
    libraries,
    messages,
    packages,
    record_sources,
    records,
    runs,
    sources,
    tokens,
)

RUNS_AT_ONCE = 20
FILES_AT_ONCE = 10
PAGES_AT_ONCE = 50
CLOCK_SLACK_SECONDS = 3600  # between machines, and between a row's time and its commit

_ID = re.compile(r"(?:src|lib)_[0-9a-f]{16}")


async def prune_events(db: Database, ended_before: float) -> int:
    """A run's last event stays, so whoever resumes its stream, from any id, still gets `done`."""
    last = select(runs.c.last_event_id).where(runs.c.id == events.c.run_id).correlate(events)
    return await _of_old_runs(db, events, ended_before, events.c.id < last.scalar_subquery())


async def prune_caches(db: Database, older_than: float) -> int:
    """Deletes what runs fetched on their way, and whatever has expired by itself."""
    now = time.time()
    count = await _of_old_runs(db, shared_calls, older_than)
    for table, spent in (
        (outside_replies, outside_replies.c.expires_at < max(now, older_than + CACHE_SECONDS)),
        (service_turns, service_turns.c.free_at < now - DAY_SECONDS),
        (deleted_runs, deleted_runs.c.created_at < now - DAY_SECONDS),
        (tokens, tokens.c.expires_at < now),
    ):
        async with db.write() as connection:
            count += await locks.sweep(connection, table, spent)
    async with db.write() as connection:
        count += await standalone.prune(connection, now - DAY_SECONDS)
    return count


async def prune_originals(db: Database) -> None:
    """Files of earlier versions whose last record has gone since."""
    while True:
        async with db.read() as connection:
            document_ids = await originals.with_unneeded(connection, FILES_AT_ONCE)
        if not document_ids:
            return
        async with db.write(alone=True) as connection:
            await originals.drop_unneeded(connection, document_ids)


async def _of_old_runs(
    db: Database, table: Table, ended_before: float, *which: ColumnElement[bool]
) -> int:
    has_any = exists().where(table.c.run_id == runs.c.id, *which)
    count, after = 0, ""
    while True:
        async with db.read() as connection:
            query = _ended(ended_before).where(runs.c.id > after, has_any).order_by(runs.c.id)
            run_ids = (await connection.scalars(query.limit(RUNS_AT_ONCE))).all()
        if not run_ids:
            return count
        async with db.write() as connection:
            still = _ended(ended_before).where(runs.c.id.in_(run_ids))
            its = table.c.run_id.in_(still.correlate(None))
            count += await locks.sweep(connection, table, its, *which)
        after = run_ids[-1]


def _ended(before: float) -> Select[str]:
    return select(runs.c.id).where(runs.c.status.not_in(LIVE_RUN), runs.c.ended_at < before)


async def prune_uncited(db: Database, ended_before: float) -> int:
    """Pages and papers that a run gathered and nothing names. Uploaded documents always stay.

    Every version of every package is read, apart from the writers. What they have stored since is
    read again in the transaction that deletes.
    """
    since = time.time() - CLOCK_SLACK_SECONDS
    async with db.read() as connection:
        found = (await connection.execute(_unclaimed(ended_before))).all()
        named = await _named(connection, 0) if found else set()
    spare = [row.id for row in found if not {row.id, row.library_id} & named]
    count = 0
    for at in range(0, len(spare), PAGES_AT_ONCE):
        async with db.write(alone=True) as connection:
            count += await _drop(connection, spare[at : at + PAGES_AT_ONCE], ended_before, since)
    return count


def _unclaimed(ended_before: float) -> Select[str, str, str, str]:
    run_id = func.substr(libraries.c.origin, len(RUN_ORIGIN) + 1)
    version, latest = sources.alias(), runs.alias()
    # A retry takes over a failed run's finished steps, and with them the pages that they quote.
    may_go_on = (runs.c.status == "failed") & exists().where(
        records.c.id == runs.c.record_id,
        records.c.latest_run_id == latest.c.id,
        latest.c.status.in_(("failed", *LIVE_RUN)),
    )
    over = _ended(ended_before).where(~may_go_on)
    return (
        select(sources.c.id, sources.c.document_id, sources.c.text_digest, documents.c.library_id)
        .select_from(sources.join(documents).join(libraries))
        .where(libraries.c.origin.startswith(RUN_ORIGIN), run_id.in_(over))
        .where(*(~exists().where(t.c.source_id == sources.c.id) for t in (record_sources, basket)))
        .where(~exists().where(remembered.c.document_id == documents.c.id))
        # One that was purged, or given a policy, is somebody's doing.
        .where(~exists().where(version.c.document_id == documents.c.id, ~version.c.current))
    )


async def _named(connection: AsyncConnection, since: float) -> set[str]:
    """The ids of sources anywhere, and of the libraries that are still to be searched."""
    changed = records.c.updated_at >= since
    searching = (
        select(records.c.task).where(changed),
        select(runs.c.brief).where(runs.c.status.in_(LIVE_RUN)),
        select(maps.c.recipe).where(maps.c.updated_at >= since),
    )
    citing = (
        select(packages.c.content).where(packages.c.created_at >= since),
        select(records.c.held).where(changed),
        select(messages.c.message).join(records).where(changed),
        select(runs.c.revision).where(runs.c.status.in_(LIVE_RUN)),
        select(maps.c.atlas).where(maps.c.updated_at >= since),
    )
    named: set[str] = set()
    for queries, kinds in ((searching, ("src", "lib")), (citing, ("src",))):
        for query in queries:
            async with connection.stream_scalars(query.execution_options(yield_per=20)) as texts:
                async for text in texts:
                    named.update(id_ for id_ in _ID.findall(text or "") if id_.startswith(kinds))
    return named


async def _drop(
    connection: AsyncConnection, source_ids: Collection[str], ended_before: float, since: float
) -> int:
    named = await _named(connection, since)
    found = await connection.execute(_unclaimed(ended_before).where(sources.c.id.in_(source_ids)))
    going = [row for row in found if not {row.id, row.library_id} & named]
    for row in going:
        await index.remove(connection, row.id)
        await connection.execute(delete(documents).where(documents.c.id == row.document_id))
    await removal.drop_unused_texts(connection, {row.text_digest for row in going})
    return len(going)
