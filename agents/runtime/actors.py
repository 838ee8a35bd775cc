"""The two Ray actor classes: one hosts any role, the other the local models."""

import asyncio
import logging
import os

import psutil

from factdesk.agents.runtime.logs import log_to_file
from factdesk.agents.settings import Settings
from factdesk.agents.tools.models.client import Pair, Scores
from factdesk.contracts.errors import FactdeskError
from factdesk.contracts.states import Role

log = logging.getLogger(__name__)


class RoleActor:
    """Ray revives a killed actor by calling `__init__`, so the loop starts there."""

    def __init__(self, role: Role, settings: Settings, nats_url: str) -> None:
        # Imported here, so that the models' actor carries neither the database nor the bus.
        from factdesk.agents.ports import Workplace
        from factdesk.agents.runtime.handlers import handler_for
        from factdesk.agents.runtime.inference import RemoteEngine
        from factdesk.agents.runtime.worker import Worker
        from factdesk.bus.client import Bus
        from factdesk.store.database import Database
        from factdesk.store.sources import StoredShelf

        log_to_file(settings.home, role)
        db, self._bus = Database(settings.database), Bus(nats_url)
        handler = handler_for(
            role, Workplace(settings, db, StoredShelf(db), RemoteEngine(settings))
        )
        self._worker = Worker(role, handler, db, self._bus, settings)
        self._loop = asyncio.ensure_future(self._work())

    async def _work(self) -> None:
        try:
            await self._bus.connect()
            await self._worker.run()
        except Exception:
            log.exception("the worker's loop ended")
        os._exit(1)  # an actor without its loop would look alive; Ray starts a new one

    async def health(self) -> tuple[int, bool]:
        """Its process id, and whether it can take work."""
        return os.getpid(), self._bus.is_up


class ModelActor:
    def __init__(self, settings: Settings) -> None:
        from factdesk.agents.tools.models.engine import LocalEngine

        log_to_file(settings.home, "models")
        # Ray would leave torch one thread.
        threads = settings.threads or _usable_cores()
        self._engine = LocalEngine(settings.model_copy(update={"threads": threads}))
        self._warm = asyncio.ensure_future(asyncio.to_thread(_import_torch))

    async def infer(self, use: str, pairs: list[Pair]) -> Scores | FactdeskError:
        """Returns an error instead of raising it, which Ray would wrap in a traceback."""
        await self._warm
        try:
            return await self._engine.infer(use, pairs)
        except FactdeskError as error:
            return error

    async def health(self) -> tuple[int, bool]:
        return os.getpid(), self._warm.done()


def _usable_cores() -> int:
    """More threads than real cores make every call several times slower."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, max(psutil.cpu_count(logical=False) or 0, 2))


def _import_torch() -> None:
    """Takes seconds, so it is done beside the other actors' start."""
    import factdesk.agents.tools.models.network  # noqa: F401
