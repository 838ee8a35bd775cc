"""The Writer's ports."""

from factdesk.agents.llm.client import LlmRouter
from factdesk.agents.ports import Handler, RoleContext
from factdesk.agents.roles.writer.prose.write import write_with


def build(context: RoleContext) -> Handler:
    models = LlmRouter(context.settings, "writer")
    return lambda request, job: write_with(models.chat(request.task.model, job), request, job)
