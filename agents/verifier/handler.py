"""The Verifier's ports."""

from factdesk.agents.ports import Handler, Workplace
from factdesk.agents.tools.models.client import Models
from factdesk.agents.verifier.verify import verify


def build(place: Workplace) -> Handler:
    return lambda request, _job: verify(request, place.shelf, Models(place.engine))
