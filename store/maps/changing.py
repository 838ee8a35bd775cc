"""How a person's edit or a build changes a map that others may be changing too."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from typing import TypeVar

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import TryLater
from factdesk.store.database import Database
from factdesk.store.maps import maps
from factdesk.store.maps.maps import StoredMap
from factdesk.store.maps.purging import rests_on_purged

T = TypeVar("T")

ATTEMPTS = 12


async def change(
    db: Database,
    load: Callable[[], Awaitable[StoredMap]],
    apply: Callable[[StoredMap], tuple[StoredMap, T]],
    may_write: Callable[[AsyncConnection], Awaitable[None]],
) -> tuple[StoredMap, T]:
    """Works the change out with no lock held, and again if another writer came first.

    `may_write` runs first in the transaction that stores it, and raises to refuse.
    """
    for attempt in range(ATTEMPTS):
        old = await load()
        new, result = await asyncio.to_thread(apply, old)
        if new == old:
            return old, result
        async with db.write() as connection:
            await may_write(connection)
            if saved := await save(connection, new):
                return saved, result
        await asyncio.sleep(random.uniform(0, 0.005 * 1.6**attempt))
    raise TryLater("this map is being changed by many at once; try again", code="map_busy")


async def save(connection: AsyncConnection, changed: StoredMap) -> StoredMap | None:
    """Saves as `maps.save` does, but never the words of a source that was purged meanwhile."""
    if await rests_on_purged(connection, changed.atlas):
        raise TryLater("a source of this map was purged just now; try again", code="map_busy")
    return await maps.save(connection, changed)
