"""The models as one piece of work may use them.

A plain `Models(engine)` never reaches a remote endpoint. Only what is made here does.
"""

from collections.abc import Awaitable, Callable, Sequence

from factdesk.agents.models.catalogue import REMOTE, endpoints
from factdesk.agents.models.client import Engine, Models
from factdesk.agents.models.spec import Pair, Scores
from factdesk.agents.settings import Settings
from factdesk.contracts.errors import TryLater

IsLocalOnly = Callable[[], Awaitable[bool]]


async def models_for(engine: Engine, settings: Settings, is_local_only: IsLocalOnly) -> Models:
    """Work that draws on a local-only library gets the local models in a remote one's place."""
    remote = {use.removeprefix(REMOTE) for use in endpoints(settings) if use.startswith(REMOTE)}
    if not remote or await is_local_only():
        return Models(engine)
    return Models(_WithRemote(engine, remote, is_local_only))


class _WithRemote:
    def __init__(self, engine: Engine, remote: set[str], is_local_only: IsLocalOnly) -> None:
        self._engine, self._remote, self._is_local_only = engine, remote, is_local_only

    def name_of(self, use: str) -> str:
        return self._engine.name_of(REMOTE + use if use in self._remote else use)

    async def infer(self, use: str, pairs: Sequence[Pair]) -> Scores:
        if use not in self._remote:
            return await self._engine.infer(use, pairs)
        if await self._is_local_only():  # marked since the work began; its next try stays here
            raise TryLater(
                f"{self.name_of(use)} is remote, and a library here is never sent to one"
            )
        return await self._engine.infer(REMOTE + use, pairs)
