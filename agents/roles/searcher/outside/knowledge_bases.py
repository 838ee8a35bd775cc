"""Knowledge bases: each returned passage is a snapshot of its own."""

from factdesk.agents.roles.searcher.outside import cards
from factdesk.agents.roles.searcher.outside.calls import ask, tell
from factdesk.agents.roles.searcher.outside.outing import Outing
from factdesk.agents.sources.knowledge_bases.retrieval import retrieve


async def gather_passages(outing: Outing, name: str) -> None:
    """One search a step: the part's own words at first, then the next wording at a follow-up."""
    base = outing.settings.knowledge_bases.get(name)
    if base is None:
        outing.search_failed(name, outing.say("base_not_set_up"))
        return
    wording = outing.wordings[outing.request.effort % len(outing.wordings)]
    answer = await ask(outing, retrieve(name, base, wording), "searches")
    if not answer.failed:
        outing.queries.append(wording)
    for passage in tell(outing, answer):
        key = f"passage:{name}/{passage.document}/{passage.text}"
        await outing.keep(key, cards.of_passage(passage, name, base.grade))
