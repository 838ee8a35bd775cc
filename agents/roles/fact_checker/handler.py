"""The FactChecker's ports."""

from factdesk.agents.evidence.second_reader import SecondReaders
from factdesk.agents.models.client import Models
from factdesk.agents.ports import Handler, RoleContext
from factdesk.agents.roles.fact_checker.check import check


def build(context: RoleContext) -> Handler:
    readers = SecondReaders(context.settings)
    return lambda request, job: check(
        request, context.loader, Models(context.engine), readers.reader(request.model, job)
    )
