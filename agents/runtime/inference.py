"""The local models, as a role's actor reaches them."""

from collections.abc import Sequence

import ray
from ray.exceptions import RayActorError, RayTaskError

from factdesk.agents.settings import Settings
from factdesk.agents.tools.models.catalogue import catalogue
from factdesk.agents.tools.models.client import Pair, Scores
from factdesk.contracts.errors import FactdeskError, TryLater

MODELS = "models"  # the actor's name, within this process's Ray job


class RemoteEngine:
    def __init__(self, settings: Settings) -> None:
        self._actor = ray.get_actor(MODELS)
        self._specs = catalogue(settings)

    def name_of(self, use: str) -> str:
        return self._specs[use].name

    async def infer(self, use: str, pairs: Sequence[Pair]) -> Scores:
        try:
            reply: Scores | FactdeskError = await self._actor.infer.remote(use, list(pairs))
        except RayActorError as error:
            raise TryLater("the models' actor stopped") from error
        except RayTaskError as error:
            raise TryLater(f"the model {self.name_of(use)} failed: {error.cause!r}") from error
        if isinstance(reply, FactdeskError):
            raise reply
        return reply
