"""The workers of one actor, on one connection to the database and one to NATS."""

import asyncio
import logging
import os
from collections.abc import Iterable

from factdesk.agents.ports import RoleContext
from factdesk.agents.runtime.actor_config import ActorConfig, Report, report_of
from factdesk.agents.runtime.downloads import telling_of_downloads
from factdesk.agents.runtime.handlers import handler_for
from factdesk.agents.runtime.inference import Infer, RemoteEngine
from factdesk.agents.runtime.worker import Worker
from factdesk.bus.client import Bus
from factdesk.bus.signals import tell_of_commits
from factdesk.contracts.states import Role
from factdesk.store.database import Database
from factdesk.store.sources import SourceCache

log = logging.getLogger(__name__)

KEPT_CONNECTIONS = 2  # to PostgreSQL, for reading and again for writing
SHARED_FETCH_SECONDS = 30  # the shared actor never has to leave, so it may ask NATS seldom


class Workers:
    """They begin at once, since Ray revives a killed actor by calling only its `__init__`."""

    def __init__(
        self, roles: Iterable[Role], config: ActorConfig, models: Infer | None = None
    ) -> None:
        """Only the shared actor has `models` of its own."""
        settings = config.settings
        self._db = Database(settings.database, kept=KEPT_CONNECTIONS, in_loop=True)
        self._bus = Bus(config.nats, SHARED_FETCH_SECONDS if models else None)
        engine = RemoteEngine(settings, models)
        context = RoleContext(settings, self._db, SourceCache(self._db), engine)
        self._workers: dict[Role, Worker] = {}
        for role in sorted(roles, key=lambda role: role != "supervisor"):
            handler = telling_of_downloads(handler_for(role, context))
            supervisor = self._workers.get("supervisor")
            self._workers[role] = Worker(
                role, handler, self._db, self._bus, settings, supervisor, context.loader
            )
        self._loop = asyncio.ensure_future(self._work())

    def leave(self) -> None:
        for worker in self._workers.values():
            worker.leave()

    def report(self, role: Role) -> Report:
        worker = self._workers[role]
        if worker.is_leaving:
            return report_of("left" if self._loop.done() else "draining", worker.busy)
        return report_of("ready" if self._bus.is_up else "starting", worker.busy)

    async def _work(self) -> None:
        try:
            async with asyncio.TaskGroup() as tasks:
                connected = tasks.create_task(self._bus.stay_connected())
                telling = tasks.create_task(tell_of_commits(self._db, self._bus, "actor"))
                await asyncio.gather(*(worker.run() for worker in self._workers.values()))
                connected.cancel()
                telling.cancel()
            await self._bus.close()
        except Exception:
            log.exception("a worker's loop ended")
            os._exit(1)  # an actor without its loop would look alive; Ray starts a new one
