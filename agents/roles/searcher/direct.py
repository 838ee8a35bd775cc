"""Finds statements that answer by themselves: keywords and vectors first, then the reranker."""

from factdesk.agents.roles.searcher.hits import Hit, reranker_for, spots_in, terms_of
from factdesk.agents.roles.searcher.keywords import best_rows, held
from factdesk.agents.roles.searcher.links import names_asked, pointed_to
from factdesk.agents.roles.searcher.query import Query
from factdesk.agents.roles.searcher.weights import SHORTLIST
from factdesk.agents.text.asking import holds
from factdesk.store.search.index import Weights

CONTEXT_SHARE = 0.2
MOST_NAMES = 5
PASSAGES_A_NAME = 2


async def direct_hits(query: Query, width: int) -> list[Hit]:
    """The `width` most promising statements, each with the reranker's opinion."""
    keyword = await query.keywords.scores(query.weights) * query.scope.fit
    keyword /= keyword.max() or 1
    about = await _about_its_names(query, keyword)
    hits = sorted(await _pool(query, keyword, about, width), key=lambda hit: -hit.score(SHORTLIST))
    native = [hit for hit in hits if hit.spot.origin.language == query.language]
    foreign = [hit for hit in hits if hit.spot.origin.language != query.language]
    # Keywords cannot speak for another language, so its statements get places of their own.
    foreign.sort(key=lambda hit: -hit.signals["meaning"] - hit.signals["words"] / 2)
    foreign = foreign[: max(width // 3, width - len(native))]
    hits = native[: width - len(foreign)] + foreign
    # A passage about a name in the question may say nothing else of it, yet lead to the answer.
    for row in about:
        if all(hit.spot.row != row for hit in hits):
            hits += [hit for hit in native if hit.spot.row == row][:1]
    use = reranker_for(query, [hit.spot for hit in hits])
    logits = await query.models.rerank(use, [(query.text, hit.spot.with_title) for hit in hits])
    for hit, logit in zip(hits, logits, strict=True):
        hit.signals[use] = hit.signals["logit"] = logit
    return hits


async def _about_its_names(query: Query, keyword: Weights) -> list[int]:
    rows = []
    for name in names_asked(query)[:MOST_NAMES]:
        named, titled = await pointed_to(query, name)
        rows += best_rows((named + titled) * (1 + keyword) * query.scope.fit, PASSAGES_A_NAME)
    return rows


async def _pool(query: Query, keyword: Weights, about: list[int], width: int) -> list[Hit]:
    fit = query.scope.fit
    covered = await query.keywords.shares(query.weights)
    rows = best_rows(keyword * (1 + CONTEXT_SHARE * query.context), width + width // 2)
    named, titled = await pointed_to(query, *names_asked(query))
    rows += about
    if query.likeness:
        close = query.likeness.best * fit
        rows += best_rows(close, width // 2)
        rows += best_rows(close * query.foreign, width // 2)
    hits = []
    for row, spots in (await spots_in(query, rows)).items():
        for at, spot in enumerate(spots):
            text = spot.statement.in_full
            signals = {
                "passage": float(keyword[row]),
                "covered": float(covered[row]),
                "context": float(query.context[row]),
                "named": float(named[row]),
                "titled": float(titled[row]),
                "fit": float(fit[row]),
                "words": held(query.weights, terms_of(text) | terms_of(spot.origin.label)),
                "meaning": query.likeness.of(row, at) if query.likeness else 0,
                "kind": bool(query.kind and holds(query.kind, text)),
                "opening": at == 0,
            }
            hits.append(Hit(spot, signals))
    return hits
