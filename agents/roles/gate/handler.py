"""The gate's ports."""

from factdesk.agents.ports import Handler, RoleContext
from factdesk.agents.roles.gate.ruling import give_ruling


def build(context: RoleContext) -> Handler:
    return lambda request, _job: give_ruling(request, context.loader)
