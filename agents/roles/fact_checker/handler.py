"""The FactChecker's ports."""

from factdesk.agents.evidence.second_reader import SecondReaders
from factdesk.agents.models.client import Models
from factdesk.agents.ports import Handler, Workplace
from factdesk.agents.roles.fact_checker.check import check


def build(place: Workplace) -> Handler:
    readers = SecondReaders(place.settings)
    return lambda request, job: check(
        request, place.shelf, Models(place.engine), readers.reader(request.model, job)
    )
