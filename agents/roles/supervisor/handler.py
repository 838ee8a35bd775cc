"""The Supervisor needs no port: its input is the run's history."""

from factdesk.agents.ports import Handler, RoleContext
from factdesk.agents.roles.supervisor.supervise import supervise


def build(context: RoleContext) -> Handler:
    return lambda request, _job: supervise(request)
