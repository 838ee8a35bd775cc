"""Whether the library answers a question at all. The best of bad matches is still a bad match."""

from factdesk.agents.roles.searcher import weights
from factdesk.agents.roles.searcher.hits import Hit
from factdesk.agents.roles.searcher.keywords import held
from factdesk.agents.roles.searcher.links import names_asked
from factdesk.agents.roles.searcher.query import Query

HITS_HEARD = 3
USUAL_MEANING = 0.5  # stands in for the cosine of a statement that has no vector yet


def has_answer(query: Query, direct: list[Hit]) -> bool:
    best = sorted(direct, key=lambda hit: -hit.score(weights.DIRECT))[:HITS_HEARD]
    return any(evidence(query, hit) > 0 for hit in best)


def evidence(query: Query, hit: Hit) -> float:
    """Above 0 where the statement is more likely to bear on the question than not."""
    row = hit.spot.row
    # A capital that only opens the question makes no name.
    names = [name for name in names_asked(query) if " " in name or not query.text.startswith(name)]
    signals = hit.signals | {
        "base": 1,
        "unseen": held(query.weights, query.unseen),
        "nameless": bool(names) and not hit.signals["named"] and not query.foreign[row],
        "foreign": bool(query.foreign[row]),
        "steered": query.scope.steered,
    }
    if not (query.likeness and query.likeness.embedded[row]):
        signals["meaning"] = USUAL_MEANING
    table = weights.EVIDENCE_ENGLISH if "rerank_en" in signals else weights.EVIDENCE_MULTILINGUAL
    return sum(weight * signals[name] for name, weight in table.items())
