"""The Searcher: from one sub-question to quotes that answer it."""

import math

from factdesk.agents.ports import Shelf
from factdesk.agents.searcher.keywords import Keywords, best_rows, overlap
from factdesk.agents.searcher.quoting import Wanted, cite, widen
from factdesk.agents.tools.models.client import Models
from factdesk.agents.tools.text.terms import terms
from factdesk.contracts.claims import Candidate
from factdesk.contracts.language import language_of
from factdesk.contracts.values import short_id
from factdesk.contracts.work import Found, SearchRequest
from factdesk.store.search.index import SearchIndex


async def search(request: SearchRequest, index: SearchIndex, shelf: Shelf, models: Models) -> Found:
    question = request.sub_question.text
    async with index.open(request.task.library_ids) as collection:
        if not len(collection):
            return Found((), (), (question,))
        keywords = Keywords(collection)
        weights = await keywords.rarity(terms(question))
        scores = await keywords.scores(weights)
        excerpts = await collection.excerpts(best_rows(scores, 30))
        pool = [(row, each) for row, excerpt in excerpts.items() for each in excerpt.statements]
        pool.sort(
            key=lambda p: -scores[p[0]] / scores.max() - overlap(weights, terms(p[1].in_full))
        )
        pool = pool[:24]
        pairs = [(question, f"{collection.origin(row).title}: {s.in_full}") for row, s in pool]
    use = "rerank_en" if language_of(question) == "en" else "rerank_multi"
    ranked = sorted(zip(await models.rerank(use, pairs), pool, strict=True), key=lambda r: -r[0])
    wanted = Wanted(request.task.word_budget / 2, True, frozenset(weights))
    candidates, cards = {}, {}
    for place, (score, (row, statement)) in enumerate(ranked[:10]):
        if ranked[0][0] < -3:
            break
        source = await shelf.source(collection.source_id(row))
        text, citations = cite(source, widen(source.document, statement, wanted))
        id_ = short_id("k", [(c.source_id, c.start, c.end) for c in citations])
        reserve = place > 2 or score < ranked[0][0] - 3
        relevance = 1 / (1 + math.exp(-score / 3))
        cards[source.card.id] = source.card
        candidates.setdefault(
            id_, Candidate(id_, request.sub_question.id, text, citations, relevance, reserve)
        )
    return Found(tuple(candidates.values()), tuple(cards.values()), (question,), (), models.used)
