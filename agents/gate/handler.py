"""The gate's ports."""

from factdesk.agents.gate.ruling import give_ruling
from factdesk.agents.ports import Handler, Workplace


def build(place: Workplace) -> Handler:
    return lambda request, _job: give_ruling(request, place.shelf)
