"""The gate's ports."""

from factdesk.agents.ports import Handler, Workplace
from factdesk.agents.roles.gate.ruling import give_ruling


def build(place: Workplace) -> Handler:
    return lambda request, _job: give_ruling(request, place.shelf)
