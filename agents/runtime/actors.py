"""The Ray actor classes: for one role, for the local models, and for all of them together.

A later version's gateway finds this version's actors by this module's and these classes' names.
"""

from factdesk.agents.models.client import Pair, Scores
from factdesk.agents.models.files import Download
from factdesk.agents.runtime.actor_config import MODELS, SHARED, ActorConfig, Report, report_of
from factdesk.agents.runtime.garbage import collect_seldom
from factdesk.contracts.errors import FactdeskError
from factdesk.contracts.fleet import Pool
from factdesk.contracts.roles import ROLES
from factdesk.contracts.states import Role

DOWNLOAD_NEWS_SECONDS = 1

# After a download's news, ask again. An error is returned, as Ray would wrap it. None if another
# replica should be asked.
Reply = Scores | Download | FactdeskError | None


class RoleActor:
    def __init__(self, role: Role, config: ActorConfig) -> None:
        collect_seldom()
        config.take_up(role)
        # Imported here, so that the models' actor carries neither the database nor the bus.
        from factdesk.agents.runtime.workers import Workers

        self._role, self._workers = role, Workers([role], config)

    async def report(self, leave: bool) -> Report:
        if leave:
            self._workers.leave()
        return self._workers.report(self._role)


class ModelActor:
    LOG_NAME = MODELS

    def __init__(self, config: ActorConfig) -> None:
        collect_seldom()
        config.take_up(self.LOG_NAME)
        from factdesk.agents.models.engine import LocalEngine

        settings = config.settings
        granted = 0 if config.beside_gateway else int(settings.resources_of("inference").cpus)
        threads = settings.threads or granted or None
        self._engine = LocalEngine(settings.model_copy(update={"threads": threads}))
        self._busy, self._is_leaving = 0, False

    async def infer(self, use: str, model: str, pairs: list[Pair]) -> Reply:
        if self._is_leaving or self._model_for(use) != model:
            return None
        self._busy += 1
        try:
            download = await self._engine.still_downloading(use, DOWNLOAD_NEWS_SECONDS)
            return download or await self._engine.infer(use, pairs)
        except FactdeskError as error:
            return error
        finally:
            self._busy -= 1

    async def report(self, leave: bool) -> Report:
        self._is_leaving |= leave
        if self._is_leaving:
            return report_of("draining" if self._busy else "left", self._busy)
        return report_of("ready", self._busy)

    def _model_for(self, use: str) -> str | None:
        try:
            return self._engine.name_of(use)
        except KeyError:  # a use that a later version brought
            return None


class SharedActor(ModelActor):
    """Each further process would cost 100 MB, a second to start, and Ray's timers when idle."""

    LOG_NAME = SHARED

    def __init__(self, config: ActorConfig) -> None:
        super().__init__(config)
        from factdesk.agents.runtime.workers import Workers

        self._workers = Workers(ROLES, config, self.infer)

    async def reports(self) -> dict[Pool, Report]:
        """It is never asked to leave: it ends with its gateway."""
        return {
            "inference": await self.report(False),
            **{r: self._workers.report(r) for r in ROLES},
        }
