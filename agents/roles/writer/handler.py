"""The Writer's ports."""

from factdesk.agents.llm.client import LlmRouter
from factdesk.agents.ports import Handler, Workplace
from factdesk.agents.roles.writer.prose.write import write_with


def build(place: Workplace) -> Handler:
    models = LlmRouter(place.settings, "writer")
    return lambda request, job: write_with(models.chat(request.task.model, job), request, job)
