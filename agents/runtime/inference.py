"""The local models, as a role's actor reaches them: spread over the inference replicas."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence

from ray.exceptions import RayActorError, RayTaskError

from factdesk.agents.models.catalogue import names
from factdesk.agents.models.client import Pair, Scores
from factdesk.agents.models.files import Download
from factdesk.agents.runtime.actor_config import is_shared
from factdesk.agents.runtime.downloads import DownloadNews
from factdesk.agents.runtime.replicas import Replicas
from factdesk.agents.settings import Settings
from factdesk.contracts.errors import FactdeskError, TryLater

FRESH_SECONDS = 2
LOOK_AGAIN_SECONDS = 0.25
WAIT_SECONDS = 180  # for a replica to be ready
MAX_DEATHS = 3  # under one call, which may be what kills them

Infer = Callable[[str, str, list[Pair]], Awaitable[Scores | Download | FactdeskError | None]]


class RemoteEngine:
    def __init__(self, settings: Settings, own: Infer | None = None) -> None:
        """The shared actor gives its `own` replica, which it then reaches without Ray."""
        self._names, self._own = names(settings), own
        self._replicas = Replicas(("inference",))
        self._ready: list[str] = []  # the one that was asked longest ago comes first
        self._calls: Counter[str] = Counter()
        self._looking: asyncio.Task[None] | None = None
        self._looked_at = 0.0

    def name_of(self, use: str) -> str:
        return self._names[use]

    async def infer(self, use: str, pairs: Sequence[Pair]) -> Scores:
        deadline, deaths = time.monotonic() + WAIT_SECONDS, 0
        while deaths < MAX_DEATHS:
            name = await self._choose(deadline)
            try:
                reply = await self._call(name, use, pairs)
            except RayActorError:
                reply, deaths = None, deaths + 1
                deadline = time.monotonic() + WAIT_SECONDS
            except RayTaskError as error:
                raise TryLater(f"the model {self.name_of(use)} failed: {error.cause!r}") from error
            if isinstance(reply, FactdeskError):
                raise reply
            if reply is not None:
                return reply
            self._ready = [other for other in self._ready if other != name]
        raise TryLater("the models' actor stopped")

    async def _call(
        self, name: str, use: str, pairs: Sequence[Pair]
    ) -> Scores | FactdeskError | None:
        if (actor := self._replicas.handle(name)) is None:
            return None
        infer = self._own if self._own and is_shared(name) else actor.infer.remote
        self._calls[name] += 1
        news = DownloadNews()
        try:
            while True:
                reply = await infer(use, self.name_of(use), list(pairs))
                if not isinstance(reply, Download):
                    await news.tell(None)
                    return reply
                await news.tell(reply)
        finally:
            self._calls -= Counter([name])

    async def _choose(self, deadline: float) -> str:
        """The one with the fewest of this process's calls; equals take turns."""
        if time.monotonic() - self._looked_at > FRESH_SECONDS:
            self._look()
        while not self._ready:
            if time.monotonic() > deadline:
                raise TryLater("no inference replica is ready")
            await asyncio.sleep(self._looked_at + LOOK_AGAIN_SECONDS - time.monotonic())
            await asyncio.shield(self._look())
        name = min(self._ready, key=self._calls.__getitem__)
        self._ready.remove(name)
        self._ready.append(name)
        return name

    def _look(self) -> "asyncio.Task[None]":
        if self._looking is None or self._looking.done():
            self._looking = asyncio.create_task(self._find_the_ready())
        return self._looking

    async def _find_the_ready(self) -> None:
        ready = [r.name for r in await self._replicas.observe() if r.state == "ready"]
        if set(ready) != set(self._ready):
            self._ready = random.sample(ready, len(ready))  # so that callers begin apart
        self._looked_at = time.monotonic()
