"""The Verifier's ports."""

from factdesk.agents.models.client import Models
from factdesk.agents.ports import Handler, RoleContext
from factdesk.agents.roles.verifier.verify import verify


def build(context: RoleContext) -> Handler:
    return lambda request, _job: verify(request, context.loader, Models(context.engine))
