"""After a purge: takes the deleted rows out of the database's own files."""

import asyncio
import logging
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import text
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import TryLater
from factdesk.store.database import BUSY_MILLISECONDS, Database

log = logging.getLogger(__name__)

MOST_BYTES = 2 * 10**9  # a table can be neither read nor written while it is rewritten
READERS_SECONDS = 60
LOOK_AGAIN_SECONDS = 0.05
LOCK_SECONDS = 10

_TABLES = text("""
    SELECT quote_ident(tablename), pg_total_relation_size(quote_ident(tablename)),
           pg_has_role(tableowner, 'USAGE')
    FROM pg_tables WHERE schemaname = current_schema()
""")
_NEXT_TRANSACTION = text("SELECT CAST(xid(pg_snapshot_xmax(pg_current_snapshot())) AS text)")
_OLDER = text("""
    SELECT count(*) FROM pg_stat_activity
    WHERE datname = current_database() AND backend_type <> 'autovacuum worker'
      AND greatest(age(backend_xmin), age(backend_xid)) > age(CAST(CAST(:mark AS text) AS xid))
""")
_BY_HAND = "run VACUUM FULL on it, since the server keeps deleted rows in its files until then"


async def scrub_files(db: Database) -> str:
    """Returns what is left to do."""
    try:
        if db.file:
            await asyncio.to_thread(_rewrite, db.file)
            return ""
        async with db.outside_transactions() as connection:
            return await _rewrite_tables(connection)
    except (sqlite3.OperationalError, TryLater) as error:
        log.warning("a purge could not rewrite the database file: %s", error)
        return f"the database file could not be rewritten ({error}); repeat the purge"


def _rewrite(path: Path) -> None:
    """Rewrites the file on its own connection: neither statement may stand in a transaction."""
    with closing(sqlite3.connect(path, BUSY_MILLISECONDS / 1000, isolation_level=None)) as raw:
        raw.execute("VACUUM")
        busy, _, _ = raw.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if busy:
            raise sqlite3.OperationalError("a reader holds the write-ahead log")


async def _rewrite_tables(connection: AsyncConnection) -> str:
    tables = (await connection.execute(_TABLES)).all()
    if sum(size for _, size, _ in tables) > MOST_BYTES:
        return f"the database is too large to rewrite while it serves; at a quiet time, {_BY_HAND}"
    if not all(is_ours for _, _, is_ours in tables):  # VACUUM would pass over them with a warning
        return f"another role owns the database's tables; as that role, {_BY_HAND}"
    await _outwait_older(connection)
    await connection.execute(text(f"SET lock_timeout = '{LOCK_SECONDS}s'"))
    try:
        for name, _, _ in tables:
            await connection.exec_driver_sql(f"VACUUM (FULL, ANALYZE) {name}")
    finally:
        await connection.invalidate()  # so that no later transaction inherits the setting
    return ""


async def _outwait_older(connection: AsyncConnection) -> None:
    """A rewrite keeps whatever an open transaction could still see."""
    mark, deadline = await connection.scalar(_NEXT_TRANSACTION), time.monotonic() + READERS_SECONDS
    while await connection.scalar(_OLDER, {"mark": mark}):
        if time.monotonic() > deadline:
            raise TryLater("a transaction from before the purge is still open")
        await asyncio.sleep(LOOK_AGAIN_SECONDS)
