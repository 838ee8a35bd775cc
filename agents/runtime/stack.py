"""The runtime as a gateway has it: the replicas of the roles and the models, and housekeeping."""

import asyncio
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from factdesk.agents.models.catalogue import endpoints
from factdesk.agents.models.client import Engine
from factdesk.agents.models.turns import InTurns
from factdesk.agents.runtime.actor_config import MODELS
from factdesk.agents.runtime.housekeeping import Housekeeping
from factdesk.agents.runtime.replica_manager import ReplicaManager
from factdesk.agents.runtime.services import Services, in_background
from factdesk.agents.settings import Settings
from factdesk.bus.client import Bus
from factdesk.contracts.errors import FactdeskError
from factdesk.contracts.fleet import POOLS, Replica
from factdesk.contracts.values import Value
from factdesk.store import runs
from factdesk.store.database import Database

if TYPE_CHECKING:
    from factdesk.agents.runtime.replicas import Replicas

WATCH_SECONDS = 0.05


class ActorHealth(Value, frozen=True):
    name: str
    ready: bool
    pid: int | None = None


class Stack:
    def __init__(self, settings: Settings, db: Database) -> None:
        self._settings, self._db = settings, db
        self._replicas: Replicas | None = None
        self._housekeeping: Housekeeping | None = None
        self._is_shared = False
        self._undo = AsyncExitStack()
        self.engine: Engine | None = None

    async def start(self, services: Services) -> None:
        """Returns before the actors can take work; `wait_until_ready` does not."""
        settings, started = self._settings, await services.start()
        from factdesk.agents.runtime.inference import RemoteEngine  # it imports Ray

        self._replicas, self._is_shared = started.launcher, started.shared_as is not None
        # Draft checks and indexing yield to runs.
        self.engine = InTurns(RemoteEngine(settings), endpoints(settings))
        bus = Bus(started.config.nats)
        manager = ReplicaManager(self._db, started.launcher, started.config, started.shared_as)
        self._undo.push_async_callback(bus.close)
        self._undo.push_async_callback(manager.retire)
        self._housekeeping = Housekeeping(self._db, bus, self.engine, settings, manager)
        in_background(self._undo, self._housekeeping.run())

    async def stop(self) -> None:
        self._housekeeping = self._replicas = None
        await self._undo.aclose()

    @property
    def bus_is_ready(self) -> bool:
        return bool(self._housekeeping and self._housekeeping.bus_is_ready)

    async def is_ready(self) -> bool:
        """Raises Unavailable while the database is away."""
        if not (self.bus_is_ready and _cover_every_pool(await self._observe())):
            return False
        async with self._db.read() as connection:
            await runs.any_live(connection)
        return True

    async def wait_until_ready(self) -> None:
        """Raises if an actor of our own cannot be built. A cluster may yet get a node that can."""
        while not (_cover_every_pool(seen := await self._observe()) and self.bus_is_ready):
            failed = next((replica for replica in seen if replica.state == "failed"), None)
            if failed and not self._is_shared:
                raise FactdeskError(f"the {failed.role} could not start: {failed.error}")
            await asyncio.sleep(WATCH_SECONDS)

    async def actors(self) -> list[ActorHealth]:
        return [
            ActorHealth(MODELS if r.role == "inference" else r.role, r.state == "ready", r.pid)
            for r in await self._observe()
        ]

    async def _observe(self) -> list[Replica]:
        return await self._replicas.observe() if self._replicas else []


def _cover_every_pool(replicas: list[Replica]) -> bool:
    return {replica.role for replica in replicas if replica.state == "ready"} >= set(POOLS)
