"""Follows stored events. They come from the database, so any process can serve any run."""

import asyncio
import logging
from collections.abc import AsyncGenerator

from factdesk.contracts.errors import TryLater
from factdesk.store import events
from factdesk.store.database import Database
from factdesk.store.events import StoredEvent

log = logging.getLogger(__name__)

POLL_SECONDS = 0.05  # for a process that does not hear of others' commits
APART_SECONDS = 0.02
QUIET_SECONDS = 1
PAGES_AT_ONCE = 2  # so that followers never hold every connection


class EventFeed:
    """However many follow, one query after each commit asks which runs have moved.

    Followers of one run who have come equally far share the query for its next events.
    """

    def __init__(self, db: Database) -> None:
        self._db = db
        self._waiting: dict[asyncio.Future[None], tuple[str, int]] = {}
        self._commits = db.changes.watch("here", "actor", "outside")
        self._poller: asyncio.Task[None] | None = None
        self._reading: dict[tuple[str, int], asyncio.Task[list[StoredEvent]]] = {}
        self._turns = asyncio.Semaphore(PAGES_AT_ONCE)

    async def follow(self, run_id: str, after: int = 0) -> AsyncGenerator[StoredEvent | None]:
        """Events up to `done`, and None for each quiet second, when the caller may give up."""
        while True:
            # Shielded: a client that leaves must not cancel a query half way.
            page = await asyncio.shield(self._shared_page(run_id, after))
            for event in page:
                yield event
                if event.type == "done":
                    return
                after = event.id
            while not await self._moved(run_id, after):
                yield None

    async def close(self) -> None:
        self._waiting.clear()
        self._commits.wake()
        if tasks := [*self._reading.values(), *([self._poller] if self._poller else [])]:
            await asyncio.wait(tasks)

    def _shared_page(self, run_id: str, after: int) -> "asyncio.Task[list[StoredEvent]]":
        if (run_id, after) not in self._reading:
            self._reading[run_id, after] = asyncio.create_task(self._page(run_id, after))
        return self._reading[run_id, after]

    async def _page(self, run_id: str, after: int) -> list[StoredEvent]:
        try:
            async with self._turns, self._db.read() as connection:
                return await events.after(connection, run_id, after)
        except TryLater:  # the stream stays open, and the poller says when to ask again
            return []
        finally:
            del self._reading[run_id, after]

    async def _moved(self, run_id: str, after: int) -> bool:
        signal = asyncio.get_running_loop().create_future()
        self._waiting[signal] = (run_id, after)
        self._commits.wake()  # its run may have moved since its page was read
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
            except Exception as error:
                expected = isinstance(error, TryLater)
                log.error(
                    "cannot read events, and will try again: %s", error, exc_info=not expected
                )
                await asyncio.sleep(QUIET_SECONDS)
                continue
            for signal, (run_id, after) in self._waiting.items():
                if last.get(run_id, 0) > after and not signal.done():
                    signal.set_result(None)
            await asyncio.sleep(APART_SECONDS)
            hears = self._db.changes.hears_others
            await self._commits.wait(QUIET_SECONDS if hears else POLL_SECONDS - APART_SECONDS)
