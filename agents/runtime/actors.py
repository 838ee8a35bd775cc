"""The two Ray actor classes: one hosts any role, the other the local models."""

import asyncio
import logging
import os
import socket
from dataclasses import dataclass

import psutil

from factdesk.agents.models.client import Pair, Scores
from factdesk.agents.runtime import logs
from factdesk.agents.runtime.release import build
from factdesk.agents.settings import Settings
from factdesk.bus.access import Access
from factdesk.contracts.errors import FactdeskError, SetupNeeded
from factdesk.contracts.fleet import ReplicaState
from factdesk.contracts.states import Role

log = logging.getLogger(__name__)

MODELS = "models"  # what the logs and the status route call the inference replicas
KEPT_CONNECTIONS = 2  # to PostgreSQL, for reading and again for writing

# State, items in hand, host and process id. A later version's gateway drains this version's
# actors through `report`, so neither it nor this may change.
Report = tuple[ReplicaState, int, str, int]


@dataclass(frozen=True)
class ActorConfig:
    """All that an actor is given. It reads no settings, and no data, from its node."""

    settings: Settings
    nats: Access
    build: str
    beside_gateway: bool  # on the embedded Ray, which alone can log to the data folder

    def take_up(self, name: str) -> None:
        if self.build != build():
            raise SetupNeeded(
                f"{socket.gethostname()} has factdesk {build()}, and the gateway {self.build}"
            )
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        if self.beside_gateway:
            logs.log_to_file(self.settings.home, name)
        else:
            logs.log_to_stderr()
        if self.settings.log_format == "json":
            logs.log_as_json(name)


class RoleActor:
    """Ray revives a killed actor by calling `__init__`, so the loop starts there."""

    def __init__(self, role: Role, config: ActorConfig) -> None:
        config.take_up(role)
        # Imported here, so that the models' actor carries neither the database nor the bus.
        from factdesk.agents.ports import RoleContext
        from factdesk.agents.runtime.handlers import handler_for
        from factdesk.agents.runtime.inference import RemoteEngine
        from factdesk.agents.runtime.worker import Worker
        from factdesk.bus.client import Bus
        from factdesk.store.database import Database
        from factdesk.store.sources import SourceCache

        settings = config.settings
        db, self._bus = Database(settings.database, kept=KEPT_CONNECTIONS), Bus(config.nats)
        handler = handler_for(
            role, RoleContext(settings, db, SourceCache(db), RemoteEngine(settings))
        )
        self._worker = Worker(role, handler, db, self._bus, settings)
        self._loop = asyncio.ensure_future(self._work())

    async def _work(self) -> None:
        try:
            async with asyncio.TaskGroup() as both:
                connected = both.create_task(self._bus.stay_connected())
                await self._worker.run()
                connected.cancel()
            await self._bus.close()
        except Exception:
            log.exception("the worker's loop ended")
            os._exit(1)  # an actor without its loop would look alive; Ray starts a new one

    async def report(self, leave: bool) -> Report:
        if leave:
            self._worker.leave()
        if self._worker.is_leaving:
            return _report("left" if self._loop.done() else "draining", self._worker.busy)
        return _report("ready" if self._bus.is_up else "starting", self._worker.busy)


class ModelActor:
    def __init__(self, config: ActorConfig) -> None:
        config.take_up(MODELS)
        from factdesk.agents.models.engine import LocalEngine

        settings = config.settings
        granted = 0 if config.beside_gateway else int(settings.resources_of("inference").cpus)
        threads = settings.threads or granted or _usable_cores()  # Ray would leave torch one
        self._engine = LocalEngine(settings.model_copy(update={"threads": threads}))
        self._warm = asyncio.ensure_future(asyncio.to_thread(_import_torch))
        self._busy, self._is_leaving = 0, False

    async def infer(self, use: str, model: str, pairs: list[Pair]) -> Scores | FactdeskError | None:
        """None if another replica should be asked. An error is returned, as Ray would wrap it."""
        if self._is_leaving or self._model_for(use) != model:
            return None
        self._busy += 1
        try:
            await self._warm
            return await self._engine.infer(use, pairs)
        except FactdeskError as error:
            return error
        finally:
            self._busy -= 1

    async def report(self, leave: bool) -> Report:
        self._is_leaving |= leave
        if self._is_leaving:
            return _report("draining" if self._busy else "left", self._busy)
        return _report("ready" if self._warm.done() else "starting", self._busy)

    def _model_for(self, use: str) -> str | None:
        try:
            return self._engine.name_of(use)
        except KeyError:  # a use that a later version brought
            return None


def _report(state: ReplicaState, busy: int) -> Report:
    return state, busy, socket.gethostname(), os.getpid()


def _usable_cores() -> int:
    """More threads than real cores make every call several times slower."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, max(psutil.cpu_count(logical=False) or 0, 2))


def _import_torch() -> None:
    """Takes seconds, so it is done beside the other actors' start."""
    import factdesk.agents.models.network  # noqa: F401
