"""The Reviewer needs no port."""

from factdesk.agents.ports import Handler, RoleContext
from factdesk.agents.roles.reviewer.review import review


def build(context: RoleContext) -> Handler:
    return lambda request, _job: review(request)
