"""What a user's next task may use, and why not the rest."""

from collections.abc import Collection
from typing import get_args

from factdesk.agents.settings.language_models import NO_MODEL, ModelRole
from factdesk.contracts.people import User
from factdesk.contracts.values import Value
from factdesk.gateway.services.administration import Standing, Users
from factdesk.gateway.services.desk import Desk
from factdesk.store.allowances import refusal_by


class Refusal(Value, frozen=True):
    code: str  # the one that starting a run would fail with
    detail: str


class ModelChoice(Value, frozen=True):
    name: str | None  # for the task's `model`; null leaves it to the settings
    models: tuple[str, ...]  # the providers' own names; none in quote mode
    refusal: Refusal | None


class Choices(Value, frozen=True):
    refusal: Refusal | None  # why the user can start no run at all just now
    models: tuple[ModelChoice, ...]  # what a task gets by default comes first
    web: bool
    papers: bool
    knowledge_bases: tuple[str, ...]


async def choices_of(desk: Desk, user: User) -> Choices:
    settings, standing = desk.settings, await Users(desk.db).get(user, user.id)
    endpoints = settings.research_endpoints

    def choice(name: str | None, used: Collection[str]) -> ModelChoice:
        models = tuple(endpoints[each].model for each in used if each != NO_MODEL)
        return ModelChoice(name, models, _refusal(standing, used))

    names = [*endpoints, NO_MODEL]
    usual = sorted({settings.llm_roles.get(role) or names[0] for role in get_args(ModelRole)})
    mixed = [choice(None, usual)] if len(usual) > 1 else []
    names.sort(key=lambda name: [name] != usual)
    return Choices(
        refusal=_refusal(standing, [NO_MODEL]),  # whoever may run anything may run quote mode
        models=(*mixed, *(choice(name, [name]) for name in names)),
        web=bool(settings.turned_on("web")),
        papers=bool(settings.turned_on("papers")),
        knowledge_bases=tuple(settings.knowledge_bases),
    )


def _refusal(standing: Standing, models: Collection[str]) -> Refusal | None:
    granted = sorted(standing.allowances, key=lambda allowance: not allowance.research)
    refusals = [refusal_by(allowance, models, standing.spent) for allowance in granted]
    first = refusals[0] if refusals and all(refusals) else None
    return Refusal(first.code, str(first)) if first else None
