"""The Reviewer: runs the checklist over a fixed draft. It never edits and never approves."""

from msgspec.structs import replace

from factdesk.agents.roles.reviewer import chapter, figures, prose, structure, wording
from factdesk.agents.roles.reviewer.audience import Audience
from factdesk.agents.roles.reviewer.audience_faults import for_a_person, is_mended
from factdesk.contracts.draft import Draft
from factdesk.contracts.phrases import phrase
from factdesk.contracts.review import Finding
from factdesk.contracts.work import Reviewed, ReviewRequest

CHECKLIST = (
    structure.unanswered,
    structure.missing_sections,
    structure.excess_length,
    wording.out_of_scope,
    wording.repetition,
    wording.unattributed,
    wording.clashing_terms,
    figures.clashing_figures,
    figures.undated_figures,
    chapter.breaches,
    prose.unfounded_judgements,
    prose.unreliable_model,
)


async def review(request: ReviewRequest, audience: Audience | None = None) -> Reviewed:
    read = await audience.read(request) if audience else Reviewed(())
    # What a model raised is not looked for again, so it stands until the draft shows it mended.
    unmended = {
        old.id: for_a_person(old)
        for old in request.earlier
        if old.model and not (old.closed or is_mended(old, request.draft))
    }
    found = {finding.id: finding for finding in read.findings} | unmended
    found |= {finding.id: finding for check in CHECKLIST for finding in check(request)}
    mended = [_closed(old, request.draft) for old in request.earlier if old.id not in found]
    return replace(read, findings=(*found.values(), *mended))


def _closed(finding: Finding, draft: Draft) -> Finding:
    """With what the new draft has at its place."""
    if finding.closed:
        return finding
    now = {c.sentence_id: c.after for section in draft.sections for c in section.changes}
    now |= {s.id: f"{s.attribution} {s.text}".strip() for s in draft.sentences()}
    text = now.get(finding.sentence_id, "")
    seen = "not_found" if not finding.sentence_id else "now_reads" if text else "gone"
    closed_on = phrase(f"review.closed_on.{seen}", draft.language, text=text)
    return replace(finding, closed=True, closed_on=closed_on)
