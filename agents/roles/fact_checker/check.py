"""The FactChecker: a verdict on each sentence of a draft, from the stored sources alone."""

from datetime import date

from msgspec.structs import replace

from factdesk.agents.evidence.assertions import asserts, is_advice
from factdesk.agents.evidence.checker import Checker
from factdesk.agents.evidence.judge import Judge
from factdesk.agents.evidence.policy import has_expired
from factdesk.agents.evidence.reasons import reason
from factdesk.agents.evidence.statement import Ruling, Statement
from factdesk.agents.models.client import Models
from factdesk.agents.ports import Shelf
from factdesk.agents.roles.fact_checker.prose import checked_heads, rulings_on
from factdesk.agents.text.quantities import quantities
from factdesk.contracts.draft import Sentence
from factdesk.contracts.errors import NotFound
from factdesk.contracts.frames import labels
from factdesk.contracts.review import Verdict
from factdesk.contracts.sources import Citation, Source
from factdesk.contracts.values import digest_of
from factdesk.contracts.work import Checked, CheckRequest


async def check(
    request: CheckRequest, shelf: Shelf, models: Models, judge: Judge | None = None
) -> Checked:
    checker, today = Checker(models, judge), date.fromisoformat(request.today[:10])
    heads = checked_heads(request.draft) | labels(request.draft)
    sentences = [s for s in request.draft.sentences() if _needs_check(s) and s.id not in heads]
    cited = {sentence.id: _citations(request, sentence) for sentence in sentences}
    digests = {s.id: _digest(request, s, cited[s.id], checker.version, today) for s in sentences}
    verdicts = {
        v.sentence_id: v for v in request.earlier if v.checked == digests.get(v.sentence_id)
    }
    changed = [sentence for sentence in sentences if sentence.id not in verdicts]

    needed = dict.fromkeys(c.source_id for sentence in changed for c in cited[sentence.id])
    sources = {id_: source for id_ in needed if (source := await _stored(request, shelf, id_))}
    asked = [(s, _statement(request, s, cited[s.id], sources)) for s in changed]
    rulings = await rulings_on(request, asked, checker, models, today)
    for sentence, ruling in zip(changed, rulings, strict=True):
        gone = [c.source_id for c in cited[sentence.id] if c.source_id not in sources]
        if gone and sentence.kind == "claim":
            why = reason("source_gone", request.draft.language, gone[0])
            ruling = Ruling("unknown", why, incomplete=True)
        span = ruling.spans[0] if ruling.spans else None
        decided_by = [span] if span else [c for c in cited[sentence.id] if c.source_id in sources]
        verdicts[sentence.id] = Verdict(
            sentence.id,
            ruling.verdict,
            ruling.reason,
            checker.version,
            checked="" if ruling.incomplete else digests[sentence.id],
            span=span,
            source_version=sources[decided_by[0].source_id].card.version if decided_by else None,
            beyond_use=ruling.beyond_use,
        )
    return Checked(tuple(verdicts[sentence.id] for sentence in sentences), models.used)


def _needs_check(sentence: Sentence) -> bool:
    """The Writer's label is not trusted: only advice that gives no figure goes unchecked."""
    if sentence.kind == "claim":
        return True
    return bool(quantities(sentence.text)) if _is_advice(sentence) else asserts(sentence.text)


def _is_advice(sentence: Sentence) -> bool:
    return sentence.kind == "judgement" and is_advice(sentence.text)


def _citations(request: CheckRequest, sentence: Sentence) -> tuple[Citation, ...]:
    """A frame cites nothing, so it may rest on whatever the draft does."""
    cites_all = sentence.kind == "frame" and not sentence.claim_ids
    claims = (c for c in request.claims if cites_all or c.id in sentence.claim_ids)
    return tuple(dict.fromkeys(citation for claim in claims for citation in claim.citations))


def _digest(
    request: CheckRequest,
    sentence: Sentence,
    cited: tuple[Citation, ...],
    checker: str,
    today: date,
) -> str:
    ids = {citation.source_id for citation in cited}
    cards = [(card, has_expired(card, today)) for card in request.sources if card.id in ids]
    return digest_of((sentence.kind, sentence.text, request.draft.language, cited, cards, checker))


async def _stored(request: CheckRequest, shelf: Shelf, source_id: str) -> Source | None:
    """With the policy that the request gives it."""
    try:
        source = await shelf.source(source_id)
    except NotFound:
        return None
    policy = next((c.policy for c in request.sources if c.id == source_id), source.card.policy)
    return replace(source, card=replace(source.card, policy=policy))


def _statement(
    request: CheckRequest,
    sentence: Sentence,
    cited: tuple[Citation, ...],
    stored: dict[str, Source],
) -> Statement:
    ids = dict.fromkeys(citation.source_id for citation in cited)
    sources = tuple(stored[id_] for id_ in ids if id_ in stored)
    return Statement(sentence.text, sources, request.draft.language, cited, _is_advice(sentence))
