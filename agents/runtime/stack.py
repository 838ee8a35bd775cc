"""The whole runtime: NATS, Ray, an actor for each role, the models' actor, and housekeeping."""

import asyncio
from collections.abc import Coroutine
from contextlib import AsyncExitStack
from typing import Any

from factdesk.agents.runtime.actors import ModelActor, RoleActor
from factdesk.agents.runtime.cluster import Cluster
from factdesk.agents.runtime.housekeeping import Housekeeping
from factdesk.agents.settings import Settings
from factdesk.agents.tools.models.client import Engine
from factdesk.bus.client import Bus
from factdesk.bus.program import fetch_program, find_program
from factdesk.bus.server import EmbeddedNats
from factdesk.contracts.errors import FactdeskError
from factdesk.contracts.roles import ROLES
from factdesk.contracts.values import Value
from factdesk.store.database import Database

HEALTH_SECONDS = 2


class ActorHealth(Value, frozen=True):
    name: str
    ready: bool
    pid: int | None = None


class Stack:
    def __init__(self, settings: Settings, db: Database) -> None:
        self._settings, self._db = settings, db
        self._actors: dict[str, Any] = {}
        self._housekeeping: Housekeeping | None = None
        self._undo = AsyncExitStack()
        self.engine: Engine | None = None

    async def start(self) -> None:
        """Returns once the actors are ordered; `is_ready` says when they can take work."""
        cluster = Cluster()
        self._undo.push_async_callback(cluster.stop)
        nats_url = await self._start_nats()
        await cluster.start()
        self.engine = self._start_actors(nats_url)
        bus = Bus(nats_url)
        self._undo.push_async_callback(bus.close)
        self._housekeeping = Housekeeping(self._db, bus, self.engine, self._settings)
        self._in_background(self._housekeeping.run())

    async def stop(self) -> None:
        self._housekeeping = None
        await self._undo.aclose()

    def nudge(self) -> None:
        if self._housekeeping:
            self._housekeeping.nudge()

    @property
    def bus_is_ready(self) -> bool:
        return bool(self._housekeeping and self._housekeeping.bus_is_ready)

    async def is_ready(self) -> bool:
        return self.bus_is_ready and all(actor.ready for actor in await self.actors())

    async def actors(self) -> list[ActorHealth]:
        """Raises if one could not be built, since Ray does not try that again."""
        return await asyncio.gather(*(_health(name, a) for name, a in self._actors.items()))

    async def _start_nats(self) -> str:
        settings = self._settings
        if settings.nats_url:
            return settings.nats_url.get_secret_value()
        program = find_program(settings.cache, settings.nats_server)
        program = program or await asyncio.to_thread(fetch_program, settings.cache)
        nats = EmbeddedNats(program, settings.home / "nats")
        self._undo.push_async_callback(nats.stop)
        await nats.start()
        self._in_background(nats.keep_running())
        return nats.url

    def _start_actors(self, nats_url: str) -> Engine:
        import ray  # only now: Cluster has set what Ray reads at import

        from factdesk.agents.runtime.inference import MODELS, RemoteEngine

        revived = {"num_cpus": 0, "max_restarts": -1}
        models = ray.remote(**revived, max_task_retries=2)(ModelActor).options(name=MODELS)
        self._actors[MODELS] = models.remote(self._settings)
        host = ray.remote(**revived)(RoleActor)
        for role in ROLES:
            self._actors[role] = host.remote(role, self._settings, nats_url)
        return RemoteEngine(self._settings)

    def _in_background(self, work: Coroutine[object, object, None]) -> None:
        task = asyncio.create_task(work)

        async def cancel() -> None:
            task.cancel()
            await asyncio.wait([task])

        self._undo.push_async_callback(cancel)


async def _health(name: str, actor: Any) -> ActorHealth:
    from ray.exceptions import ActorDiedError, RayActorError

    try:
        pid, ready = await asyncio.wait_for(actor.health.remote(), HEALTH_SECONDS)
    except ActorDiedError as error:
        if error.actor_init_failed:
            cause = str(error).strip().rpartition("\n")[2]
            raise FactdeskError(f"the {name} could not start: {cause}") from error
        return ActorHealth(name, False)
    except (RayActorError, TimeoutError):
        return ActorHealth(name, False)
    return ActorHealth(name, ready, pid)
