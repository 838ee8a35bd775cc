"""The Planner's ports."""

from datetime import date

from msgspec.structs import replace

from factdesk.agents.llm.allowance import calls_left
from factdesk.agents.llm.client import LlmRouter
from factdesk.agents.ports import Handler, Job, RoleContext
from factdesk.agents.roles.planner.chapter import with_contract
from factdesk.agents.roles.planner.outline import outline
from factdesk.agents.roles.planner.outline_prose import prose_outline
from factdesk.agents.roles.planner.proposal import plan_by_rules, propose
from factdesk.contracts.reliance import has_sources
from factdesk.contracts.work import Outlined, OutlineRequest, Planned, PlanRequest
from factdesk.store.search.index import SearchIndex
from factdesk.store.values import today

CALLS_TO_OUTLINE = 3  # writing and checking come after it


def build(context: RoleContext) -> Handler:
    settings = context.settings
    index = SearchIndex(context.db)
    models = LlmRouter(settings, "planner")

    async def handle(request: PlanRequest | OutlineRequest, job: Job) -> Planned | Outlined:
        task = request.task
        if isinstance(request, OutlineRequest):
            if settings.endpoint_for("writer", task.model):
                can_ask = await calls_left(context.db, job, task) >= CALLS_TO_OUTLINE
                chat = models.chat(task.model, job) if can_ask else None
                return await prose_outline(request, context.loader, chat)
            return await outline(request, context.loader)
        chat, day = models.chat(task.model, job), date.fromisoformat(today())
        if chat and has_sources(task):
            planned = await propose(request, chat, day, settings.plan_seconds, index)
        else:
            planned = await plan_by_rules(request, day, index)
        return replace(planned, plan=with_contract(planned.plan, task))

    return handle
