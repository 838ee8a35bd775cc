"""Calls the paper services outside a run, for a map or a search that somebody waits for."""

import asyncio
import time
from collections.abc import Iterable

import msgspec

from factdesk.agents.settings.outside_sources import OutsideSourceSettings
from factdesk.agents.sources.calls import Call, Service, send
from factdesk.agents.sources.configured import paper_clients
from factdesk.agents.sources.papers.paper import Paper
from factdesk.agents.sources.web.faults import Fault, TransientFault
from factdesk.contracts.values import digest_of
from factdesk.store.database import Database
from factdesk.store.gathering import services
from factdesk.store.values import to_json

LONGEST_HOLD_OFF_SECONDS = 20


class PaperLookup:
    """Lasts for one request. It shares the runs' cache and their turns at each service.

    Nothing is tried twice, and a service that is down or too slow is not asked again.
    """

    def __init__(self, settings: OutsideSourceSettings, db: Database, seconds: float) -> None:
        self.clients = paper_clients(settings)
        self.answered: dict[str, None] = {}
        self.failures: dict[str, Fault] = {}  # the last of each service
        self._db, self._call_seconds = db, settings.service_seconds
        self._deadline = time.monotonic() + seconds

    async def ask(self, call: Call[Paper] | None) -> tuple[Paper, ...]:
        """A failure gives no papers, and is noted in `failures`."""
        if call is None:
            return ()
        name = call.service.name
        async with self._db.read() as connection:
            cached = await services.cached(connection, call.identity)
        if cached:
            papers = msgspec.json.decode(cached, type=tuple[Paper, ...])
        elif name in self.failures and not _is_about_one_call(self.failures[name]):
            return ()
        else:
            try:
                papers = await self._send(call)
            except Fault as fault:
                self.failures[name] = fault
                return ()
        self.answered[name] = None
        return papers

    async def first(self, calls: Iterable[Call[Paper] | None]) -> tuple[Paper, ...]:
        """From the first service that has any."""
        for call in calls:
            if papers := await self.ask(call):
                return papers
        return ()

    async def _send(self, call: Call[Paper]) -> tuple[Paper, ...]:
        service = call.service
        key = digest_of([service.name, service.url])
        await self._take_turn(service, key)
        papers: tuple[Paper, ...] = ()
        pause = 0.0
        try:
            papers = await send(call, self._call_seconds)
        except TransientFault as fault:
            pause = min(fault.wait or 0, LONGEST_HOLD_OFF_SECONDS)
            raise
        finally:
            async with self._db.write() as connection:
                if service.one_at_a_time:
                    await services.end_turn(connection, key, max(pause, service.pause))
                elif pause:
                    await services.hold_off(connection, key, pause)
                if papers:
                    await services.cache(connection, call.identity, to_json(papers))
        return papers

    async def _take_turn(self, service: Service, key: str) -> None:
        hold = service.pause + (self._call_seconds if service.one_at_a_time else 0)
        while time.monotonic() < self._deadline:
            async with self._db.write() as connection:
                if await services.take_turn(connection, key, hold):
                    return
                wait = await services.free_at(connection, key) - time.time()
            await asyncio.sleep(min(max(wait, 0.01), 0.5))
        raise Fault("long_queue")


def _is_about_one_call(fault: Fault) -> bool:
    """Such as a 404 for one paper's references, which says nothing of the next paper's."""
    return not isinstance(fault, TransientFault) and fault.code in (
        "references_hidden",
        "service_status",
    )
