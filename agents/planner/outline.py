"""The outline step: choose what fits the word budget, then lay it out by template."""

from collections.abc import Sequence

from factdesk.agents.planner.outline_layout import Evidence, lay_out
from factdesk.agents.planner.selection import select
from factdesk.agents.ports import Shelf
from factdesk.agents.tools.templates import template_named
from factdesk.contracts.claims import Claim, Conflict
from factdesk.contracts.documents import GuideField, Span
from factdesk.contracts.draft import Outline
from factdesk.contracts.language import count_words
from factdesk.contracts.work import Outlined, OutlineRequest

Guide = dict[GuideField, tuple[Span, ...]]


async def outline(request: OutlineRequest, shelf: Shelf) -> Outlined:
    task, verified = request.task, request.verified
    template = template_named(task.template)
    selection = select(task, request.plan, verified)
    claims = {claim.id: claim for claim in verified.claims}
    conflicts = [c for c in verified.conflicts if c.id in selection.conflict_ids]
    # Where one text supersedes the others it leads, at no further cost: it is a side already.
    settled = (side for c in conflicts if not c.needs_person for side in c.sides)
    current = [side.claim_id for side in settled if not side.superseded and side.claim_id in claims]
    chosen = [claims[id_] for id_ in dict.fromkeys((*current, *selection.claim_ids))]
    chosen.sort(key=lambda claim: -claim.relevance)
    chosen = _with_missed_parts(chosen, conflicts, request)

    quoted = dict.fromkeys(claim.citations[0].source_id for claim in chosen if claim.citations)
    guides = {id_: (await shelf.source(id_)).document.guide or {} for id_ in quoted}
    fields = {claim.id: field for claim in chosen if (field := _guide_field(claim, guides))}
    used_guides = {claims[id_].citations[0].source_id for id_ in fields}
    evidence = Evidence(
        plan=request.plan,
        verified=verified,
        chosen=tuple(chosen),
        conflicts=tuple(conflicts),
        fields=fields,
        guide_has=frozenset(f for id_ in used_guides for f, spans in guides[id_].items() if spans),
        official=frozenset(card.id for card in request.sources if card.about.official),
    )
    # One stray quote from a guide does not make the question one about that service.
    form = template.form(task.mode, guide=bool(fields) and 2 * len(fields) >= len(chosen))
    shown = _texts(chosen, conflicts)
    return Outlined(
        Outline(
            title=" ".join(task.question.split()),
            sections=lay_out(form, evidence, task.report_language),
            left_out=tuple(claim.id for claim in verified.claims if claim.text not in shown),
        )
    )


def _with_missed_parts(
    chosen: list[Claim], conflicts: Sequence[Conflict], request: OutlineRequest
) -> list[Claim]:
    """Adds the best claim that fits for each part that the Reviewer found unanswered.

    Its other structural findings, a missing section and excess length, close because the outline
    is always made afresh from the template and the budget.
    """
    missed = [f.sub_question_id for f in request.findings if f.sub_question_id and not f.closed]
    for part in missed:
        if any(part in claim.sub_question_ids for claim in chosen):
            continue
        texts = _texts(chosen, conflicts)
        for claim in request.verified.claims:
            fits = sum(map(count_words, texts | {claim.text})) <= request.task.word_budget
            if part in claim.sub_question_ids and claim.standing != "disputed" and fits:
                chosen = [*chosen, claim]
                break
    return chosen


def _texts(claims: Sequence[Claim], conflicts: Sequence[Conflict]) -> set[str]:
    return {claim.text for claim in claims} | {side.text for c in conflicts for side in c.sides}


def _guide_field(claim: Claim, guides: dict[str, Guide]) -> GuideField | None:
    """The field of a service guide that the claim quotes most of."""
    if not claim.citations:
        return None
    source_id = claim.citations[0].source_id
    quotes = [citation for citation in claim.citations if citation.source_id == source_id]
    shared = {
        field: sum(max(0, min(s.end, q.end) - max(s.start, q.start)) for s in spans for q in quotes)
        for field, spans in guides[source_id].items()
    }
    return max(shared, key=shared.__getitem__) if any(shared.values()) else None
