"""Connections and transactions."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, event
from sqlalchemy.exc import ArgumentError, DBAPIError, InvalidRequestError, SQLAlchemyError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from factdesk.contracts.errors import SetupNeeded
from factdesk.store import faults, locks, schema
from factdesk.store.changes import Changes
from factdesk.store.sqlite_calls import spare_the_thread

BUSY_MILLISECONDS = 60_000
CHECKPOINT_SECONDS = 10
MOST_READERS = 8
MOST_WRITERS = 4  # on PostgreSQL

_FOR_WRITING = ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON")


class Database:
    """Never hold `write` across parsing, a model or the network: SQLite has one writer.

    A database that is down, busy or full raises `faults.Unavailable`, which is a `TryLater`.
    """

    def __init__(
        self, where: str | Path, *, kept: int = 1, read_only: bool = False, in_loop: bool = False
    ) -> None:
        """`where` is a URL or a SQLite file. Use `open` unless it is migrated.

        On PostgreSQL, `kept` readers and as many writers stay connected between transactions.
        `read_only` leaves every byte of a SQLite file as it is.
        `in_loop` runs SQLite's statements in the event loop. That halves the cost of a short one,
        and a long one stalls the loop, so it is for actors and not for a process that serves users.
        """
        self.changes = Changes()
        try:
            self._reader, self._writer = (
                _postgres_engines(str(where), kept)
                if is_postgres(where)
                else _sqlite_engines(where, read_only=read_only, in_loop=in_loop)
            )
        except (ArgumentError, InvalidRequestError, ImportError, ValueError) as error:
            raise SetupNeeded(f"cannot use FACTDESK_DATABASE_URL: {error}") from error

    @classmethod
    async def open(cls, where: str | Path) -> Self:
        database = cls(where, kept=MOST_WRITERS)
        try:
            await database._migrate()
        except BaseException as error:
            await database.close()
            if isinstance(error, DBAPIError):
                raise SetupNeeded(f"cannot open the database: {error.orig}") from error
            raise
        return database

    @property
    def file(self) -> Path | None:
        """The SQLite file, or None on PostgreSQL."""
        name = self._reader.url.database
        return Path(name) if name else None

    @asynccontextmanager
    async def read(self) -> AsyncIterator[AsyncConnection]:
        """Opens a transaction that sees one consistent view."""
        with _explaining():
            async with self._reader.begin() as connection:
                yield connection

    @asynccontextmanager
    async def write(
        self, *, alone: bool = False, quietly: bool = False
    ) -> AsyncIterator[AsyncConnection]:
        """Commits at the end of the block, or rolls back on an exception.

        On PostgreSQL other writers run beside it, and each statement sees what they have committed:
        lock what you read before you act on it (`store.locks`), or be the one writer with `alone`.
        The commit wakes those who watch `changes`, unless it is made `quietly`.
        """
        with _explaining():
            async with self._writer.begin() as connection:
                await locks.enter(connection, alone=alone)
                yield connection
        if not quietly:
            self.changes.note("here")

    @asynccontextmanager
    async def outside_transactions(self) -> AsyncIterator[AsyncConnection]:
        """Opens a connection in autocommit mode, for PostgreSQL's VACUUM."""
        with _explaining():
            async with self._writer.connect() as connection:
                yield await connection.execution_options(isolation_level="AUTOCOMMIT")

    async def checkpoint(self) -> None:
        """Makes a SQLite file whole by itself. Its last connection would, but actors are killed."""
        if self.file:
            await asyncio.to_thread(_checkpoint, self.file)

    async def close(self) -> None:
        await asyncio.gather(self._reader.dispose(), self._writer.dispose())

    aclose = close  # for `contextlib.aclosing`

    async def _migrate(self) -> None:
        """One write transaction is the lock: a second process waits, then finds nothing to do."""
        async with self.read() as connection:
            if await schema.is_current(connection):
                return
        async with self.write(alone=True) as connection:
            await schema.upgrade(connection)


def _checkpoint(file: Path) -> None:
    with closing(sqlite3.connect(file, CHECKPOINT_SECONDS, isolation_level=None)) as raw:
        raw.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def is_postgres(where: str | Path) -> bool:
    scheme = where.partition("://")[0] if isinstance(where, str) else ""
    return scheme.partition("+")[0] in ("postgresql", "postgres")


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except SQLAlchemyError as error:
        if known := faults.explained(error):
            raise known from error
        raise


def _postgres_engines(url: str, kept: int) -> tuple[AsyncEngine, AsyncEngine]:
    from factdesk.store import postgres  # a laptop's processes do without the driver

    address = postgres.Address.of(url)
    return (
        postgres.engine(address, "REPEATABLE READ", kept=kept, most=MOST_READERS),
        postgres.engine(address, "READ COMMITTED", kept=kept, most=MOST_WRITERS),
    )


def _sqlite_engines(
    where: str | Path, *, read_only: bool, in_loop: bool
) -> tuple[AsyncEngine, AsyncEngine]:
    url = URL.create("sqlite+aiosqlite", database=str(where)) if isinstance(where, Path) else where
    if read_only:
        uri = Path(where).absolute().as_uri()
        url = URL.create("sqlite+aiosqlite", database=uri, query={"mode": "ro", "uri": "true"})
    reader = create_async_engine(
        url, hide_parameters=True, pool_size=4, max_overflow=MOST_READERS - 4, pool_timeout=120
    )
    if reader.dialect.name != "sqlite":
        raise ValueError("it must begin with postgresql:// or sqlite+aiosqlite://")
    writer = create_async_engine(
        url, hide_parameters=True, pool_size=1, max_overflow=0, pool_timeout=120
    )
    _tune_sqlite(reader, () if read_only else _FOR_WRITING, writes=False, in_loop=in_loop)
    _tune_sqlite(writer, _FOR_WRITING, writes=True, in_loop=in_loop)
    return reader, writer


def _tune_sqlite(
    engine: AsyncEngine, pragmas: tuple[str, ...], *, writes: bool, in_loop: bool
) -> None:
    @event.listens_for(engine.sync_engine, "connect")
    def _on_connect(connection: Any, _record: object) -> None:
        connection.isolation_level = None  # we say BEGIN, not the driver
        spare_the_thread(connection.driver_connection, writes=writes, in_loop=in_loop)
        cursor = connection.cursor()
        for pragma in (f"busy_timeout={BUSY_MILLISECONDS}", *pragmas):
            cursor.execute(f"PRAGMA {pragma}")
        cursor.close()

    def begin(connection: Any) -> None:
        # A deferred transaction that reads and then writes loses updates.
        with closing(connection.cursor()) as cursor:
            cursor.execute("BEGIN IMMEDIATE" if writes else "BEGIN")

    # With a listener for "begin", every connection and statement would pass through the events.
    engine.dialect.do_begin = begin  # type: ignore[method-assign, assignment]
