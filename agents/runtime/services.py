"""NATS and Ray, and on the embedded Ray its first actor.

Nothing here imports the store, so a gateway can start them first and load its own code meanwhile.
"""

import asyncio
from collections.abc import Coroutine
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING

from factdesk.agents.runtime.actor_config import ActorConfig
from factdesk.agents.runtime.cluster import Cluster
from factdesk.agents.runtime.release import build, outside_nats, release_of
from factdesk.agents.runtime.tracing import require_libraries
from factdesk.agents.settings import Settings
from factdesk.bus.access import Access
from factdesk.bus.program import fetch_program, find_program
from factdesk.bus.server import EmbeddedNats

if TYPE_CHECKING:
    from factdesk.agents.runtime.launcher import Launcher


@dataclass(frozen=True)
class Started:
    config: ActorConfig
    launcher: "Launcher"
    shared_as: str | None  # names the Ray whose actors other gateways share, if they do


class Services:
    def __init__(self, settings: Settings) -> None:
        require_libraries(settings)
        self._settings, self._outside = settings, outside_nats(settings)
        # Actors can outlive a gateway only if their Ray and their NATS do.
        self.cluster = Cluster(settings.ray_namespace if self._outside else None)
        self.embedded_nats_url = ""
        self._started: Started | None = None
        self._undo = AsyncExitStack()

    async def start(self) -> Started:
        """Does nothing the second time."""
        self._started = self._started or await self._start()
        return self._started

    async def stop(self) -> None:
        await self._undo.aclose()

    async def _start(self) -> Started:
        settings, cluster = self._settings, self.cluster
        nats = self._outside or await self._start_nats()
        self._undo.push_async_callback(cluster.stop)
        await cluster.start()
        from factdesk.agents.runtime.launcher import Launcher  # it imports Ray

        launcher = Launcher()
        self._undo.callback(launcher.close)
        config = ActorConfig(settings, nats, build(), beside_gateway=not cluster.address)
        if config.beside_gateway:
            await launcher.start_shared(release_of(settings, nats), config)
        return Started(config, launcher, cluster.shared_as)

    async def _start_nats(self) -> Access:
        settings = self._settings
        program = find_program(settings.cache, settings.nats_server)
        program = program or await asyncio.to_thread(fetch_program, settings.cache)
        nats = EmbeddedNats(program, settings.home / "nats")
        self._undo.push_async_callback(nats.stop)
        await nats.start()
        in_background(self._undo, nats.keep_running())
        self.embedded_nats_url = nats.url
        return Access(nats.url)


def in_background(undo: AsyncExitStack, work: Coroutine[object, object, None]) -> None:
    task = asyncio.create_task(work)

    async def cancel() -> None:
        task.cancel()
        await asyncio.wait([task])

    undo.push_async_callback(cancel)
