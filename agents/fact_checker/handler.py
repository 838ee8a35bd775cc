"""The FactChecker's ports."""

from factdesk.agents.fact_checker.check import check
from factdesk.agents.ports import Handler, Workplace
from factdesk.agents.tools.checking.judge import judge_from
from factdesk.agents.tools.models.client import Models


def build(place: Workplace) -> Handler:
    judge = judge_from(place.settings)
    return lambda request, _job: check(request, place.shelf, Models(place.engine), judge)
