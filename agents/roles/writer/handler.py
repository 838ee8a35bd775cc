"""The Writer's ports."""

from factdesk.agents.llm.allowance import calls_left
from factdesk.agents.llm.client import LlmRouter
from factdesk.agents.ports import Handler, Job, RoleContext
from factdesk.agents.roles.writer.prose.write import write_with
from factdesk.contracts.work import WriteRequest, Written

CALLS_TO_REVISE = 2  # what is reworded is read again


def build(context: RoleContext) -> Handler:
    models = LlmRouter(context.settings, "writer")

    async def handle(request: WriteRequest, job: Job) -> Written:
        chat = models.chat(request.task.model, job)
        left = await calls_left(context.db, job, request.task) if chat else 0
        return await write_with(chat, request, job, may_revise=left >= CALLS_TO_REVISE)

    return handle
