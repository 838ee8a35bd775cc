"""Puts other rows in place of a database's own, under processes that go on using it."""

import time

from sqlalchemy import delete, insert, select, text, update
from sqlalchemy.exc import DBAPIError
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import TryLater
from factdesk.store import locks
from factdesk.store.copying import catalog, rights, rows
from factdesk.store.copying.rows import Copied
from factdesk.store.fleet.tables import gateways
from factdesk.store.search.tables import search_libraries
from factdesk.store.search.writing import first_revisions

# Under PostgreSQL's second of patience with a deadlock, so that no reader is chosen as its victim.
LOCK_MILLISECONDS = 500
_LOCK_NOT_AVAILABLE = "55P03"


async def replace(source: AsyncConnection, target: AsyncConnection) -> Copied:
    """Copies in the caller's transaction, which is the only writer. Who serves, and who may
    come in, stays."""
    if target.dialect.name == "postgresql":
        await _outwait_readers(target)
    serving = (await target.execute(select(gateways))).mappings().all()
    granted = await rights.of(target)

    copied = await rows.copy(source, target)

    # Or a Searcher would take a layout that it remembers for the present one.
    await target.execute(update(search_libraries).values(first_revisions()))
    await target.execute(delete(gateways))
    if serving:
        await target.execute(insert(gateways), [dict(row) for row in serving])
    await rights.restore(target, granted)
    return copied


async def _outwait_readers(target: AsyncConnection) -> None:
    """The copy needs every table to itself, and readers take theirs in any order."""
    names = ", ".join(f'"{name}"' for name in (*await catalog.names(target), "search_postings"))
    deadline = time.monotonic() + locks.WAIT_SECONDS
    await target.execute(text(f"SET LOCAL lock_timeout = {LOCK_MILLISECONDS}"))
    while time.monotonic() < deadline:
        try:
            async with target.begin_nested():
                await target.execute(text(f"LOCK {names}"))
        except DBAPIError as error:
            if getattr(error.orig, "sqlstate", None) != _LOCK_NOT_AVAILABLE:
                raise
        else:
            return
    raise TryLater("a long reading, such as a backup, holds the database; nothing was changed")
