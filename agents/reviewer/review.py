"""The Reviewer: runs the checklist over a fixed draft. It never edits and never approves."""

from msgspec.structs import replace

from factdesk.agents.reviewer import chapter, figures, structure, wording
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
)


async def review(request: ReviewRequest) -> Reviewed:
    found = {finding.id: finding for check in CHECKLIST for finding in check(request)}
    mended = [replace(old, closed=True) for old in request.earlier if old.id not in found]
    return Reviewed((*found.values(), *mended))
