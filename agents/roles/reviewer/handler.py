"""The Reviewer needs no port."""

from factdesk.agents.ports import Handler, Workplace
from factdesk.agents.roles.reviewer.review import review


def build(place: Workplace) -> Handler:
    return lambda request, _job: review(request)
