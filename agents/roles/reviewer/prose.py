"""Checks of what a language model wrote that no single section's Writer can make."""

from collections.abc import Iterator

from factdesk.agents.evidence.advice import advises
from factdesk.agents.roles.reviewer import faults
from factdesk.contracts.reliance import figure_record, is_unreliable
from factdesk.contracts.review import Finding
from factdesk.contracts.work import ReviewRequest


def unfounded_judgements(request: ReviewRequest) -> Iterator[Finding]:
    draft = request.draft
    stated = {id_ for s in draft.sentences() if s.kind == "claim" for id_ in s.claim_ids}
    for section in draft.sections:
        for each in section.sentences:
            is_advice = each.kind == "judgement" and not each.author and advises(each.text)
            if is_advice and stated.isdisjoint(each.claim_ids):
                yield faults.UNFOUNDED_JUDGEMENT.found(
                    draft.language, section_id=section.id, sentence_id=each.id, text=each.text
                )


def unreliable_model(request: ReviewRequest) -> Iterator[Finding]:
    """A section of advice has nothing to be caught in, so the whole draft speaks for it."""
    draft = request.draft
    # What a person has edited is theirs to answer for.
    if not is_unreliable(draft.sections) or any(s.author for s in draft.sentences()):
        return
    stopped, kept = figure_record(draft.sections)
    for section in draft.sections:
        if section.offered and not section.setback:
            yield faults.UNRELIABLE_MODEL.found(
                draft.language,
                section_id=section.id,
                stopped=str(stopped),
                offered=str(stopped + kept),
            )
