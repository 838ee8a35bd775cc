"""The Planner's ports."""

from factdesk.agents.planner.outline import outline
from factdesk.agents.planner.plan import plan
from factdesk.agents.ports import Handler, Job, Workplace
from factdesk.contracts.work import Outlined, OutlineRequest, Planned, PlanRequest


def build(place: Workplace) -> Handler:
    async def handle(request: PlanRequest | OutlineRequest, job: Job) -> Planned | Outlined:
        if isinstance(request, PlanRequest):
            return await plan(request)
        return await outline(request, place.shelf)

    return handle
