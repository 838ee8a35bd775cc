"""The models and outside services that the settings name, and a test of each, for admins."""

import asyncio
from typing import get_args

from factdesk.agents.settings import Settings
from factdesk.agents.settings.language_models import ModelRole
from factdesk.agents.sources.availability import Availability, availability
from factdesk.agents.sources.registry import Kind
from factdesk.contracts.errors import NotFound, WrongState
from factdesk.contracts.people import User
from factdesk.contracts.values import Value
from factdesk.gateway.services.access import require_admin


class LanguageModel(Value, frozen=True):
    name: str
    model: str
    url: str
    research: bool  # tasks may choose it
    roles: tuple[ModelRole, ...]  # those that it serves when a task chooses none
    context_tokens: int
    input_price: float | None
    output_price: float | None
    remote: bool
    whole_documents: bool  # it may read them


class LocalModel(Value, frozen=True):
    use: str
    name: str
    present: bool  # on this gateway's machine


class ModelList(Value, frozen=True):
    language_models: tuple[LanguageModel, ...]
    local_models: tuple[LocalModel, ...]


class Tried(Value, frozen=True):
    answers: bool
    detail: str  # what is wrong and what to do; never holds a key


class Connections:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    async def models(self, admin: User) -> ModelList:
        require_admin(admin)
        settings = self._settings
        listed = tuple(
            LanguageModel(
                name,
                each.model,
                each.url,
                each.research,
                tuple(r for r in get_args(ModelRole) if settings.endpoint_for(r) == each),
                each.context_tokens,
                each.input_price,
                each.output_price,
                each.is_remote,
                each.reads_whole_documents,
            )
            for name, each in settings.endpoints.items()
        )
        return ModelList(listed, await asyncio.to_thread(_local_models, settings))

    async def test_model(self, admin: User, name: str) -> Tried:
        from factdesk.agents.llm.health import check_endpoints  # the gateway seldom needs it

        require_admin(admin)
        if name not in self._settings.endpoints:
            raise NotFound(f"no model is named {name}")
        alone = {"llm_url": "", "llms": {name: self._settings.endpoints[name]}}
        [health] = await check_endpoints(self._settings.model_copy(update=alone))
        return Tried(not health.problem, health.problem)

    async def services(self, admin: User) -> list[Availability]:
        """Calls none of them."""
        require_admin(admin)
        return await availability(self._settings)

    async def test_service(self, admin: User, kind: Kind, name: str) -> Tried:
        """Sends one search to this service alone. A paid service bills it."""
        require_admin(admin)
        found = await availability(self._settings, reach=True, only=(kind, name))
        if not found:
            raise NotFound(f"there is no service {name}")
        [tried] = found
        if not tried.set_up:
            raise WrongState(f"{name} is not set up", code="not_set_up")
        return Tried(bool(tried.reachable), "" if tried.reachable else tried.mend)


def _local_models(settings: Settings) -> tuple[LocalModel, ...]:
    from factdesk.agents.models.catalogue import catalogue
    from factdesk.agents.models.files import find_model  # slow to import

    return tuple(
        LocalModel(use, spec.name, find_model(spec.name, settings.models_dir) is not None)
        for use, spec in catalogue(settings).items()
    )
