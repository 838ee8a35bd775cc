"""The Verifier's ports."""

from factdesk.agents.models.client import Models
from factdesk.agents.ports import Handler, Workplace
from factdesk.agents.roles.verifier.verify import verify


def build(place: Workplace) -> Handler:
    return lambda request, _job: verify(request, place.shelf, Models(place.engine))
