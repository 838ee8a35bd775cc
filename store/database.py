"""Connections and transactions."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any, Self

from sqlalchemy import URL, Connection, event
from sqlalchemy.exc import ArgumentError, DBAPIError, InvalidRequestError
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from factdesk.contracts.errors import SetupNeeded
from factdesk.store.schema import migrate

BUSY_MILLISECONDS = 60_000


class Database:
    """Never hold `write` across parsing, a model or the network: SQLite has one writer."""

    def __init__(self, where: str | Path) -> None:
        """`where` is a SQLAlchemy URL or a SQLite file. Use `open` unless it is migrated."""
        url = (
            URL.create("sqlite+aiosqlite", database=str(where))
            if isinstance(where, Path)
            else where
        )
        try:
            self._reader = create_async_engine(url, pool_size=4, max_overflow=4, pool_timeout=120)
            self._writer = create_async_engine(url, pool_size=1, max_overflow=0, pool_timeout=120)
        except (ArgumentError, InvalidRequestError, ImportError, ValueError) as error:
            raise SetupNeeded(f"cannot use FACTDESK_DATABASE_URL: {error}") from error
        if self._reader.dialect.name == "sqlite":
            _tune_sqlite(self._reader, "BEGIN")
            # A deferred transaction that reads and then writes loses updates.
            _tune_sqlite(self._writer, "BEGIN IMMEDIATE")

    @classmethod
    async def open(cls, where: str | Path) -> Self:
        database = cls(where)
        try:
            await migrate(database._reader, database._writer)
        except BaseException as error:
            await database.close()
            if isinstance(error, DBAPIError):
                raise SetupNeeded(f"cannot open the database: {error.orig}") from error
            raise
        return database

    @asynccontextmanager
    async def read(self) -> AsyncIterator[AsyncConnection]:
        """One consistent view."""
        async with self._reader.begin() as connection:
            yield connection

    @asynccontextmanager
    async def write(self) -> AsyncIterator[AsyncConnection]:
        """Commits at the end of the block, or rolls back on an exception."""
        async with self._writer.begin() as connection:
            yield connection

    async def close(self) -> None:
        await asyncio.gather(self._reader.dispose(), self._writer.dispose())


def _tune_sqlite(engine: AsyncEngine, begin: str) -> None:
    @event.listens_for(engine.sync_engine, "connect")
    def _on_connect(connection: Any, _record: object) -> None:
        connection.isolation_level = None  # we say BEGIN, not the driver
        cursor = connection.cursor()
        for pragma in (
            f"busy_timeout={BUSY_MILLISECONDS}",
            "journal_mode=WAL",
            "synchronous=FULL",
            "foreign_keys=ON",
        ):
            cursor.execute(f"PRAGMA {pragma}")
        cursor.close()

    @event.listens_for(engine.sync_engine, "begin")
    def _on_begin(connection: Connection) -> None:
        connection.exec_driver_sql(begin)
