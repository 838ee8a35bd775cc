"""The database as an admin sees it, and its retention."""

import asyncio
import logging
import time

from factdesk.contracts.errors import TryLater
from factdesk.contracts.people import User
from factdesk.contracts.values import Value
from factdesk.gateway.services.access import require_admin
from factdesk.gateway.services.desk import Desk
from factdesk.store import retention, schema
from factdesk.store.allowances import DAY_SECONDS

log = logging.getLogger(__name__)

FIRST_PRUNING_SECONDS = 60  # a server that was started for one short run has better things to do
PRUNING_SECONDS = 6 * 3600


class StorageView(Value, frozen=True):
    database: str  # "sqlite" or "postgresql"
    revision: str | None
    bytes: int
    keep_events_days: float | None
    keep_uncited_days: float | None
    keep_caches_days: float


class Pruned(Value, frozen=True):
    events: int
    uncited_sources: int
    cache_entries: int


class Storage:
    def __init__(self, desk: Desk) -> None:
        self._db, self._settings, self._ingest = desk.db, desk.settings, desk.ingest

    async def view(self, admin: User) -> StorageView:
        require_admin(admin)
        settings = self._settings
        async with self._db.read() as connection:
            return StorageView(
                connection.dialect.name,
                await schema.revision_of(connection),
                await schema.size_of(connection),
                settings.keep_events_days,
                settings.keep_uncited_days,
                settings.keep_caches_days,
            )

    async def prune(self, admin: User) -> Pruned:
        require_admin(admin)
        return await self._prune()

    async def keep_pruning(self) -> None:
        await asyncio.sleep(FIRST_PRUNING_SECONDS)
        while True:
            try:
                log.info("retention removed %s", await self._prune())
                await self._ingest.read_kept_again()
            except TryLater as error:
                log.warning("retention is put off: %s", error)
            except Exception:
                log.exception("retention failed, and will try again")
            await asyncio.sleep(PRUNING_SECONDS)

    async def _prune(self) -> Pruned:
        db, settings, events, uncited = self._db, self._settings, 0, 0
        if days := settings.keep_events_days:
            events = await retention.prune_events(db, _ago(days))
        if days := settings.keep_uncited_days:
            uncited = await retention.prune_uncited(db, _ago(days))
        cached = await retention.prune_caches(db, _ago(settings.keep_caches_days))
        await retention.prune_originals(db)
        return Pruned(events, uncited, cached)


def _ago(days: float) -> float:
    return time.time() - days * DAY_SECONDS
