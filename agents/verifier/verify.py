"""The Verifier: from the Searcher's candidates to claims, conflicts and coverage."""

from msgspec.structs import replace

from factdesk.agents.ports import Shelf
from factdesk.agents.tools.models.client import Models
from factdesk.contracts.claims import Claim, Coverage
from factdesk.contracts.values import short_id
from factdesk.contracts.work import Verified, VerifyRequest


async def verify(request: VerifyRequest, shelf: Shelf, models: Models) -> Verified:
    texts = {card.id: (await shelf.source(card.id)).document.text for card in request.sources}
    claims: dict[str, Claim] = {}
    for found in request.candidates:
        holds = all(texts[c.source_id][c.start : c.end] == c.quote for c in found.citations)
        if found.reserve or not holds:
            continue
        claim = claims.get(found.text) or Claim(
            short_id("c", found.text), (), found.text, (), "unverified", 0.0
        )
        claims[found.text] = replace(
            claim,
            sub_question_ids=tuple(dict.fromkeys((*claim.sub_question_ids, found.sub_question_id))),
            citations=tuple(dict.fromkeys((*claim.citations, *found.citations))),
            relevance=max(claim.relevance, found.relevance),
        )
    answered = {asked for claim in claims.values() for asked in claim.sub_question_ids}
    coverage = tuple(
        Coverage(asked.id, "answered" if asked.id in answered else "unanswered")
        for asked in request.plan.sub_questions
    )
    return Verified(tuple(claims.values()), (), coverage, models.used)
