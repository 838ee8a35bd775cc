"""How writers take turns on PostgreSQL. On SQLite there is one writer, and these do nothing.

Locks last until the transaction ends. To avoid deadlock they are taken in this order: the whole
database, a record (`records.hold`), its runs, other names (`hold`), then any other rows.
"""

import hashlib
from collections.abc import Iterable

from sqlalchemy import ColumnElement, Table, delete, select, text, tuple_
from sqlalchemy.ext.asyncio import AsyncConnection

WAIT_SECONDS = 60
# A writer whose machine has died holds its locks no longer than this.
IDLE_SECONDS, IDLE_ALONE_SECONDS = 60, 600

_EVERYTHING = "7377286604779172715"  # an advisory lock, which holds for one database only


def _entry(function: str, idle_seconds: int) -> str:
    return (
        f"SELECT set_config('lock_timeout', '{WAIT_SECONDS}s', true), "
        f"set_config('idle_in_transaction_session_timeout', '{idle_seconds}s', true), "
        f"{function}({_EVERYTHING})"
    )


_BESIDE_OTHERS = _entry("pg_advisory_xact_lock_shared", IDLE_SECONDS)
_ALONE = _entry("pg_advisory_xact_lock", IDLE_ALONE_SECONDS)
_HOLD = text("SELECT pg_advisory_xact_lock(key) FROM unnest(CAST(:keys AS bigint[])) AS key")


def are_needed(connection: AsyncConnection) -> bool:
    """Says whether this is a write transaction that others may run beside."""
    inner = connection.sync_connection
    return bool(inner and inner.get_execution_options().get("beside_others"))


async def enter(connection: AsyncConnection, *, alone: bool) -> None:
    """The first thing in a write transaction."""
    if connection.dialect.name == "postgresql":
        await connection.exec_driver_sql(_ALONE if alone else _BESIDE_OTHERS)
        await connection.execution_options(beside_others=not alone)


async def be_alone(connection: AsyncConnection) -> None:
    """Waits for every other writer. Two that do so midway deadlock: begin `alone` if you can."""
    if are_needed(connection):
        await enter(connection, alone=True)


async def hold(connection: AsyncConnection, kind: str, names: Iterable[str] = ("",)) -> None:
    """Takes turns by name, which also covers a row that is not there yet."""
    if are_needed(connection) and (keys := sorted({_key(kind, name) for name in names})):
        await connection.execute(_HOLD, {"keys": keys})


def _key(kind: str, name: str) -> int:
    digest = hashlib.sha256(f"{kind}/{name}".encode(errors="replace")).digest()
    return int.from_bytes(digest[:8], signed=True)


async def sweep(connection: AsyncConnection, table: Table, *expired: ColumnElement[bool]) -> int:
    """Deletes rows that nobody needs any more, and leaves those that another is deleting."""
    key = tuple_(*table.primary_key)
    free = select(*table.primary_key).where(*expired).with_for_update(skip_locked=True)
    return (await connection.execute(delete(table).where(key.in_(free.correlate(None))))).rowcount
