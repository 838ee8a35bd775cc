"""The FactChecker's ports."""

from factdesk.agents.evidence.judge import judge_from
from factdesk.agents.models.client import Models
from factdesk.agents.ports import Handler, Workplace
from factdesk.agents.roles.fact_checker.check import check


def build(place: Workplace) -> Handler:
    judge = judge_from(place.settings)
    return lambda request, _job: check(request, place.shelf, Models(place.engine), judge)
