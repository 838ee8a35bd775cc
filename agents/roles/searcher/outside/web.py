"""Gathers from the web: searches in rounds, and reads the best pages whole."""

from functools import partial
from typing import NamedTuple

from factdesk.agents.roles.searcher.outside import cards
from factdesk.agents.roles.searcher.outside.calls import ask, items_of
from factdesk.agents.roles.searcher.outside.context import GatherContext, together
from factdesk.agents.roles.searcher.outside.page_fetcher import PageFetcher, Target
from factdesk.agents.roles.searcher.outside.shares import Share
from factdesk.agents.sources.client import Client
from factdesk.agents.sources.configured import web_clients
from factdesk.agents.sources.web.faults import outside
from factdesk.agents.sources.web.results import Result, reading_order
from factdesk.contracts.usage import Meter

ROUNDS = 2


class Search(NamedTuple):
    wording: str
    page: int  # of its results


async def gather_web(gathering: GatherContext, share: Share, fetcher: PageFetcher) -> None:
    """A further round is made only while there are too few pages to read."""
    engines, grades = web_clients(gathering.settings), gathering.settings.grades
    if not engines:
        gathering.search_failed(gathering.say("web"), outside("web_not_set_up"))
        return
    searches = [Search(wording, 1) for wording in gathering.wordings]
    left = share.searches
    found: dict[Search, tuple[Result, ...]] = {}
    # A follow-up goes through the earlier searches again at no cost: they listed unread pages.
    for _ in range(ROUNDS + gathering.request.effort):
        batch = []
        for search in searches:
            is_new = await _is_ours(gathering, engines[0], search)
            if left or not is_new:
                batch.append(search)
                left -= is_new
        lists = await together(_search(gathering, engines, search) for search in batch)
        found |= zip(batch, lists, strict=True)
        order = reading_order(list(found.values()), grades)
        targets = (Target(r.url, partial(cards.of_page, listed=r, grades=grades)) for r in order)
        await fetcher.read_some(targets, share.fetches)
        if fetcher.read_by_us >= share.fetches or fetcher.is_done:
            return
        searches = [Search(each.wording, each.page + 1) for each in batch if found[each]]


async def _is_ours(gathering: GatherContext, engine: Client[Result], search: Search) -> bool:
    key = f"call:{engine.search(search.wording, page=search.page).identity}"
    shared = await gathering.look(key)
    is_ours = shared.state == "free" or shared.work_id == gathering.lease.work_id
    return is_ours and gathering.wants_first(key)


async def _search(
    gathering: GatherContext, engines: list[Client[Result]], search: Search
) -> tuple[Result, ...]:
    for engine in engines:
        # The second engine only stands in for a search that has been paid for.
        meters: list[Meter] = ["searches"] if engine is engines[0] else []
        answer = await ask(gathering, engine.search(search.wording, page=search.page), *meters)
        results = items_of(gathering, answer)
        if not answer.failed:
            gathering.queries.append(search.wording)
            return results
        if answer.outcome.is_spent:
            break
    return ()
