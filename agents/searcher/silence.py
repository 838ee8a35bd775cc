"""Whether the library answers a question at all."""

from factdesk.agents.searcher.hits import Hit
from factdesk.agents.searcher.query import Query


def has_answer(query: Query, direct: list[Hit]) -> bool:
    return any(h.signals["logit"] + 10 * h.signals["covered"] > -1 for h in direct)
