"""The Reviewer's ports."""

from factdesk.agents.llm.allowance import calls_left
from factdesk.agents.llm.client import LlmRouter
from factdesk.agents.llm.stored_steps import StoredSteps
from factdesk.agents.ports import Handler, Job, RoleContext
from factdesk.agents.roles.reviewer.audience import Audience
from factdesk.agents.roles.reviewer.review import review
from factdesk.contracts.work import Reviewed, ReviewRequest

# Its own call, the FactChecker's, and two to write and check again, which it must not use up.
CALLS_TO_READ = 4


def build(context: RoleContext) -> Handler:
    router = LlmRouter(context.settings, "reviewer")

    async def handle(request: ReviewRequest, job: Job) -> Reviewed:
        if not (chat := router.chat(request.task.model, job)):
            return await review(request)
        # The FactChecker works at the same time, and may or may not have made its call yet.
        left = await calls_left(context.db, job, request.task, besides="checker")
        may_rewrite = context.settings.rework_rounds > 0
        steps = StoredSteps(context.db, job)
        audience = Audience(chat, steps, may_call=left >= CALLS_TO_READ, may_rewrite=may_rewrite)
        return await review(request, audience)

    return handle
