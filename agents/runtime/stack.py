"""The whole runtime: NATS, Ray, the replicas of each role and of the models, and housekeeping."""

import asyncio
from collections.abc import Coroutine
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from factdesk.agents.models.client import Engine
from factdesk.agents.models.turns import InTurns
from factdesk.agents.runtime.actors import MODELS, ActorConfig
from factdesk.agents.runtime.cluster import Cluster
from factdesk.agents.runtime.housekeeping import Housekeeping
from factdesk.agents.runtime.release import build, outside_nats
from factdesk.agents.runtime.replica_manager import ReplicaManager
from factdesk.agents.runtime.tracing import require_libraries
from factdesk.agents.settings import Settings
from factdesk.bus.access import Access
from factdesk.bus.client import Bus
from factdesk.bus.program import fetch_program, find_program
from factdesk.bus.server import EmbeddedNats
from factdesk.contracts.errors import FactdeskError
from factdesk.contracts.fleet import POOLS, Replica
from factdesk.contracts.values import Value
from factdesk.store import runs
from factdesk.store.database import Database

if TYPE_CHECKING:
    from factdesk.agents.runtime.replicas import Replicas

WATCH_SECONDS = 0.1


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

    async def start(self) -> None:
        """Returns before the actors can take work; `wait_until_ready` does not."""
        settings = self._settings
        require_libraries(settings)
        outside = outside_nats(settings)
        # Actors can outlive a gateway only if their Ray and their NATS do.
        cluster = Cluster(settings.ray_namespace if outside else None)
        self._undo.push_async_callback(cluster.stop)
        nats = outside or await self._start_nats()
        await cluster.start()
        self._is_shared = cluster.shared_as is not None
        # Only now: Cluster has set what Ray reads at import.
        from factdesk.agents.runtime.inference import RemoteEngine
        from factdesk.agents.runtime.replicas import Replicas

        self._replicas, bus = Replicas(), Bus(nats)
        self.engine = InTurns(RemoteEngine(settings))  # draft checks and indexing yield to runs
        config = ActorConfig(settings, nats, build(), beside_gateway=not cluster.address)
        replica_manager = ReplicaManager(self._db, self._replicas, config, cluster.shared_as)
        self._undo.callback(self._replicas.close)
        self._undo.push_async_callback(bus.close)
        self._undo.push_async_callback(replica_manager.retire)
        self._housekeeping = Housekeeping(self._db, bus, self.engine, settings, replica_manager)
        self._in_background(self._housekeeping.run())

    async def stop(self) -> None:
        self._housekeeping = self._replicas = None
        await self._undo.aclose()

    def nudge(self) -> None:
        if self._housekeeping:
            self._housekeeping.nudge()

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

    async def _start_nats(self) -> Access:
        settings = self._settings
        program = find_program(settings.cache, settings.nats_server)
        program = program or await asyncio.to_thread(fetch_program, settings.cache)
        nats = EmbeddedNats(program, settings.home / "nats")
        self._undo.push_async_callback(nats.stop)
        await nats.start()
        self._in_background(nats.keep_running())
        return Access(nats.url)

    def _in_background(self, work: Coroutine[object, object, None]) -> None:
        task = asyncio.create_task(work)

        async def cancel() -> None:
            task.cancel()
            await asyncio.wait([task])

        self._undo.push_async_callback(cancel)


def _cover_every_pool(replicas: list[Replica]) -> bool:
    return {replica.role for replica in replicas if replica.state == "ready"} >= set(POOLS)
