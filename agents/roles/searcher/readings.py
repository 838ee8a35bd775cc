"""The several things that one name can mean."""

from factdesk.agents.roles.searcher.hits import Ranked, terms_of
from factdesk.agents.roles.searcher.links import names_asked
from factdesk.agents.roles.searcher.query import Query

BESIDE_A_NAME = 4  # the most words that a question about a name has beside it
CHINESE_TERMS = 3  # a Chinese word makes about this many terms

# How far behind the best score a statement may be.
WIDE_MARGIN = 9.0
RIVAL_MARGIN = 5.5  # to show that there is a second reading
OWN_MARGIN = 4.5  # behind the best of its own document


def readings_of(query: Query, behind: Ranked) -> Ranked:
    """Where a question is little but a name that several documents have, each may be another."""
    name = terms_of(" ".join(names_asked(query)))
    rest = len(query.weights.keys() - name) / (CHINESE_TERMS if query.language == "zh" else 1)
    if not name or rest > BESIDE_A_NAME:
        return []
    rarest = max(hit.signals["named"] for hit, _ in behind)
    about = [(h, gap) for h, gap in behind if h.signals["named"] > rarest / 2 and gap < WIDE_MARGIN]
    about = [(hit, gap) for hit, gap in about if hit.signals["kind"]] or about
    # One document about it, and others that only mention it, leave no doubt what is meant.
    titled = [hit for hit, _ in about if hit.signals["titled"] == 1]
    rivals = titled or [hit for hit, gap in about if gap < RIVAL_MARGIN]
    subjects = {hit.spot.origin.title or hit.spot.source_id for hit in rivals}
    own_best = {hit.spot.source_id: gap for hit, gap in reversed(about)}
    # The opening sentence says which of them a document is about.
    kept = [
        (hit, gap - hit.signals["opening"])
        for hit, gap in about
        if gap - hit.signals["opening"] < own_best[hit.spot.source_id] + OWN_MARGIN
    ]
    return kept if len(subjects) > 1 else []
