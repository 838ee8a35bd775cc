"""The web: search in rounds, and read the best pages whole."""

from functools import partial

from factdesk.agents.roles.searcher.outside import cards
from factdesk.agents.roles.searcher.outside.calls import ask, tell
from factdesk.agents.roles.searcher.outside.context import GatherContext, together
from factdesk.agents.roles.searcher.outside.page_fetcher import PageFetcher, Target
from factdesk.agents.roles.searcher.outside.shares import Share
from factdesk.agents.sources.web.engines import SearchEngine, engines_of
from factdesk.agents.sources.web.results import Result, reading_order
from factdesk.contracts.usage import Meter

ROUNDS = 2

Search = tuple[str, int]  # a wording, and a page of its results


async def gather_web(gathering: GatherContext, share: Share, visits: PageFetcher) -> None:
    """A further round is made only while there are too few pages to read."""
    engines, grades = engines_of(gathering.settings), gathering.settings.grades
    if not engines:
        gathering.search_failed(gathering.say("web"), gathering.say("web_not_set_up"))
        return
    searches = [(wording, 1) for wording in gathering.wordings]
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
        await visits.read_some(targets, share.fetches)
        if visits.read_by_us >= share.fetches or visits.is_done:
            return
        searches = [(wording, page + 1) for wording, page in batch if found[wording, page]]


async def _is_ours(gathering: GatherContext, engine: SearchEngine, search: Search) -> bool:
    errand = await gathering.look(key := f"call:{engine.search(*search).identity}")
    is_ours = errand.state == "free" or errand.work_id == gathering.holder.work_id
    return is_ours and gathering.wants_first(key)


async def _search(
    gathering: GatherContext, engines: list[SearchEngine], search: Search
) -> tuple[Result, ...]:
    for engine in engines:
        # The second engine only stands in for a search that has been paid for.
        meters: list[Meter] = ["searches"] if engine is engines[0] else []
        answer = await ask(gathering, engine.search(*search), *meters)
        results = tell(gathering, answer)
        if not answer.failed:
            gathering.queries.append(search[0])
            return results
        if answer.outcome.is_spent:
            break
    return ()
