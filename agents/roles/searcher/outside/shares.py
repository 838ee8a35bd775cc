"""How the run's budget is divided among its parts, and a part's share among the kinds of source."""

import math

import msgspec

from factdesk.agents.roles.searcher.outside.context import GatherContext
from factdesk.contracts.task import Mode
from factdesk.contracts.usage import TOOL_BUDGETS
from factdesk.contracts.values import Value
from factdesk.contracts.work import SearchRequest
from factdesk.store.values import to_json

FIRST_ROUND = 0.75  # the rest replaces failed pages, and pays for follow-up searches
LEAST_FOR_A_FOLLOW_UP = 2
MOST_FETCHES: dict[Mode, int] = {"quick": 6, "deep": 12}  # for one part, in one round
PAPER_WORDINGS: dict[Mode, int] = {"quick": 1, "deep": 2}


class Share(Value, frozen=True):
    """What one step aims to spend. The run's budget has the last word."""

    searches: int
    fetches: int


async def share_of(gathering: GatherContext) -> Share:
    request, parts = gathering.request, max(gathering.request.parts, 1)
    if not request.effort:
        limits = TOOL_BUDGETS[request.task.mode]
        searches, fetches = (limits["searches"], limits["fetches"])
        return Share(*(max(int(FIRST_ROUND * limit / parts), 1) for limit in (searches, fetches)))

    async def of_what_is_left() -> str:
        left = [await gathering.budget.left("searches"), await gathering.budget.left("fetches")]
        return to_json(Share(*(max(math.ceil(n / parts), LEAST_FOR_A_FOLLOW_UP) for n in left)))

    # Stored, so that another attempt at this step aims at the same.
    outcome = await gathering.once(f"share:{gathering.lease.work_id}", of_what_is_left)
    return msgspec.json.decode(outcome.value, type=Share)


def divide(share: Share, request: SearchRequest, *, papers: bool) -> tuple[Share, Share]:
    """For the web and for papers. Each kind that was asked for gets at least one search."""
    task = request.task
    searches = max(share.searches - len(task.knowledge_bases), 1)
    fetches = min(share.fetches, MOST_FETCHES[task.mode])
    for_papers = Share(0, 0)
    if papers:
        kinds = 1 + task.web
        wordings = min(max(searches // kinds, 1), PAPER_WORDINGS[task.mode])
        for_papers = Share(wordings, fetches // kinds)
    return Share(max(searches - for_papers.searches, 1), fetches - for_papers.fetches), for_papers
