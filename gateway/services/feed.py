"""Follows stored events. They come from the database, so any process can serve any run."""

import asyncio
import logging
from collections.abc import AsyncGenerator

from factdesk.store import events
from factdesk.store.database import Database
from factdesk.store.events import StoredEvent

log = logging.getLogger(__name__)

POLL_SECONDS = 0.05
QUIET_SECONDS = 1


class EventFeed:
    """However many follow, one query a tick asks which runs have moved."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._waiting: dict[asyncio.Future[None], tuple[str, int]] = {}
        self._poller: asyncio.Task[None] | None = None

    async def follow(self, run_id: str, after: int = 0) -> AsyncGenerator[StoredEvent | None]:
        """Events up to `done`, and None for each quiet second, when the caller may give up."""
        while True:
            # Shielded: a client that leaves must not cancel a query half way.
            page = await asyncio.shield(self._page(run_id, after))
            for event in page:
                yield event
                if event.type == "done":
                    return
                after = event.id
            while not await self._moved(run_id, after):
                yield None

    async def close(self) -> None:
        self._waiting.clear()
        if self._poller:
            await self._poller

    async def _page(self, run_id: str, after: int) -> list[StoredEvent]:
        async with self._db.read() as connection:
            return await events.after(connection, run_id, after)

    async def _moved(self, run_id: str, after: int) -> bool:
        signal = asyncio.get_running_loop().create_future()
        self._waiting[signal] = (run_id, after)
        if self._poller is None or self._poller.done():
            self._poller = asyncio.create_task(self._poll())
        try:
            await asyncio.wait([signal], timeout=QUIET_SECONDS)
            return signal.done()
        finally:
            self._waiting.pop(signal, None)

    async def _poll(self) -> None:
        while self._waiting:
            try:
                async with self._db.read() as connection:
                    run_ids = {run_id for run_id, _ in self._waiting.values()}
                    last = await events.last_ids(connection, run_ids)
            except Exception:
                log.exception("cannot read events; will try again")
                await asyncio.sleep(QUIET_SECONDS)
                continue
            for signal, (run_id, after) in self._waiting.items():
                if last.get(run_id, 0) > after and not signal.done():
                    signal.set_result(None)
            await asyncio.sleep(POLL_SECONDS)
