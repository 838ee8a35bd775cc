"""Gathers from knowledge bases. Each returned passage is a snapshot of its own."""

from factdesk.agents.roles.searcher.outside import cards
from factdesk.agents.roles.searcher.outside.calls import ask, items_of
from factdesk.agents.roles.searcher.outside.context import GatherContext
from factdesk.agents.sources.configured import knowledge_base_client
from factdesk.agents.sources.web.faults import outside


async def gather_passages(gathering: GatherContext, name: str) -> None:
    """One search a step: the part's own words at first, then the next wording at a follow-up."""
    base = gathering.settings.knowledge_bases.get(name)
    if base is None:
        gathering.search_failed(name, outside("base_not_set_up"))
        return
    wording = gathering.wordings[gathering.request.effort % len(gathering.wordings)]
    answer = await ask(gathering, knowledge_base_client(name, base).search(wording), "searches")
    if not answer.failed:
        gathering.queries.append(wording)
    for passage in items_of(gathering, answer):
        key = f"passage:{name}/{passage.document}/{passage.text}"
        await gathering.keep(key, cards.of_passage(passage, name, base.grade))
