"""Copies every row from one database into another of the same revision, and proves it."""

import hashlib
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from typing import Any

import msgspec
from sqlalchemy import TableClause, delete, func, insert, select, text
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import FactdeskError
from factdesk.contracts.values import Value
from factdesk.store.copying import catalog
from factdesk.store.search import terms
from factdesk.store.search.tables import search_sources, search_terms

BATCH_ROWS = 1000
BATCH_BYTES = 8_000_000
SOURCES_AT_ONCE = 50
SAMPLED_PASSAGES, SAMPLED_TERMS = 20, 5

_FOREIGN_KEYS = text("""
    SELECT format('ALTER TABLE %s DROP CONSTRAINT %I', CAST(conrelid AS regclass), conname),
           format('ALTER TABLE %s ADD CONSTRAINT %I %s',
                  CAST(conrelid AS regclass), conname, pg_get_constraintdef(oid))
    FROM pg_constraint
    WHERE contype = 'f' AND connamespace = to_regnamespace(quote_ident(current_schema()))
""")


class Copied(Value, frozen=True):
    rows: dict[str, int]  # by table
    left_out: tuple[str, ...] = ()  # tables that somebody else has put beside factdesk's
    keys_left_out: int = 0  # of a backup: those that were not encrypted yet


@dataclass
class _Tally:
    """A digest of rows that does not depend on their order."""

    rows: int = 0
    digest: int = 0
    longest: int = 1

    def add(self, row: Sequence[object]) -> None:
        packed = msgspec.msgpack.encode(tuple(row), order="deterministic")
        self.rows += 1
        self.digest += int.from_bytes(hashlib.sha256(packed).digest())
        self.longest = max(self.longest, len(packed))


async def copy(source: AsyncConnection, target: AsyncConnection) -> Copied:
    """Into the caller's transaction, which is the only writer. The target's own rows go."""
    tables, offered = await catalog.tables(target), await catalog.names(source)
    if missing := [table.name for table in tables if table.name not in offered]:
        raise FactdeskError(f"the database is damaged: it has no table {missing[0]}")
    sent = {}
    async with _unlinked(target):
        for table in tables:  # all first, since on SQLite one takes others' rows with it
            await target.execute(delete(table))
        await terms.unpost_all(target)
        for table in tables:
            sent[table.name] = await _send(source, target, table)
        keys = (await target.scalars(select(search_sources.c.key))).all()
        for at in range(0, len(keys), SOURCES_AT_ONCE):
            await terms.post(target, keys[at : at + SOURCES_AT_ONCE])
    await catalog.continue_after(target, await catalog.last_ids(source))
    for table in tables:
        if await _tally(target, table) != sent[table.name]:
            raise _differs(f"the table {table.name}")
    await _compare_search(source, target)
    rows = {name: tally.rows for name, tally in sent.items()}
    return Copied(rows, tuple(name for name in offered if name not in rows))


async def count(connection: AsyncConnection) -> dict[str, int]:
    return {
        table.name: await connection.scalar(select(func.count()).select_from(table)) or 0
        for table in await catalog.tables(connection)
    }


@asynccontextmanager
async def _unlinked(target: AsyncConnection) -> AsyncIterator[None]:
    """Foreign keys are checked at the end, so tables and rows may come in any order."""
    if target.dialect.name == "sqlite":
        await target.execute(text("PRAGMA defer_foreign_keys = ON"))
        yield
        return
    statements = (await target.execute(_FOREIGN_KEYS)).all()
    for drop, _ in statements:
        await target.exec_driver_sql(drop)
    yield
    for _, add in statements:
        await target.exec_driver_sql(add)


async def _send(source: AsyncConnection, target: AsyncConnection, table: TableClause) -> _Tally:
    tally, names = _Tally(), table.c.keys()
    async with aclosing(_batches(source, table, tally)) as batches:
        async for rows in batches:
            await target.execute(insert(table), [dict(zip(names, r, strict=True)) for r in rows])
    return tally


async def _tally(connection: AsyncConnection, table: TableClause) -> _Tally:
    tally = _Tally()
    async for _ in _batches(connection, table, tally):
        pass
    return tally


async def _batches(
    connection: AsyncConnection, table: TableClause, tally: _Tally
) -> AsyncGenerator[Sequence[Sequence[Any]]]:
    """Yields batches that grow while rows prove small, so that memory stays small for any table."""
    async with connection.stream(select(table)) as result:
        size = 1
        while rows := await result.fetchmany(size):
            for row in rows:
                tally.add(row)
            yield rows
            size = max(min(size * 4, BATCH_ROWS, BATCH_BYTES // tally.longest), 1)


async def _compare_search(source: AsyncConnection, target: AsyncConnection) -> None:
    """The postings are derived and not copied, so some terms are looked up on both sides."""
    passages = select(search_terms.c.body).order_by(func.random()).limit(SAMPLED_PASSAGES)
    for body in (await target.scalars(passages)).all():
        for term in body.split()[:SAMPLED_TERMS]:
            here, there = await terms.places(source, term), await terms.places(target, term)
            if sorted(here.split()) != sorted(there.split()):
                raise _differs("the search index")


def _differs(what: str) -> FactdeskError:
    return FactdeskError(
        f"{what} differs from its original, so the copy was discarded", code="copy_differs"
    )
