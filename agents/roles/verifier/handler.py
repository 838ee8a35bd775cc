"""The Verifier's ports."""

from factdesk.agents.llm.allowance import calls_left
from factdesk.agents.llm.client import LlmRouter
from factdesk.agents.llm.stored_steps import StoredSteps
from factdesk.agents.models.client import Models
from factdesk.agents.ports import Handler, Job, RoleContext
from factdesk.agents.roles.verifier.auditor import Auditor
from factdesk.agents.roles.verifier.verify import verify
from factdesk.contracts.work import Verified, VerifyRequest


def build(context: RoleContext) -> Handler:
    router = LlmRouter(context.settings, "verifier")

    async def handle(request: VerifyRequest, job: Job) -> Verified:
        task, auditor = request.task, None
        if chat := router.chat(task.model, job):
            auditor = Auditor(
                chat,
                StoredSteps(context.db, job),
                calls_left=await calls_left(context.db, job, task),
                has_read=bool(context.settings.endpoint_for("searcher", task.model)),
            )
        return await verify(request, context.loader, Models(context.engine), auditor)

    return handle
