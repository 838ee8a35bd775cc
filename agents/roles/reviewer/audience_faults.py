"""The findings that a language model may raise, and what mends each. No I/O."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from factdesk.agents.roles.reviewer import faults
from factdesk.agents.text.normal import fold
from factdesk.agents.text.quantities import quantities
from factdesk.agents.text.terms import terms
from factdesk.contracts.claims import Claim
from factdesk.contracts.draft import RESTATING_FORMS, Draft, Section, Sentence, claims_cited
from factdesk.contracts.review import Finding
from factdesk.contracts.values import one_line, short_id, shortened
from factdesk.contracts.work import ReviewRequest

OPENING = 2  # statements
MOST_NEW_WORDS = 0.3  # of a sentence that can be taken out as a repeat
LONGEST_EXCERPT = 160


def missed(request: ReviewRequest, asked: str, claims: Sequence[Claim]) -> Finding | None:
    task, asked = request.task, one_line(asked)
    said = one_line(" ".join((task.question, task.goal, task.scope, task.guidance)))
    if not terms(asked) or fold(asked) not in fold(said):
        return None
    ids = tuple(claim.id for claim in claims)
    home = _home_for(request, ids)
    fault = faults.MISSES_EVIDENCE if ids else faults.MISSES_QUESTION
    text = _excerpt(claims[0].text) if claims else ""
    found = fault.found(request.draft.language, section_id=home, asked=_excerpt(asked), text=text)
    found = replace(found, id=short_id("f", found.id, asked), claim_ids=ids)
    return found if home else for_a_person(found)


def buried(request: ReviewRequest, sentence: Sentence) -> Finding | None:
    home, draft = _home_for(request, sentence.claim_ids), request.draft
    if not home or _opens_with(draft, home, sentence.claim_ids):
        return None
    found = faults.BURIED.found(draft.language, section_id=home, text=_excerpt(sentence.text))
    return replace(found, claim_ids=sentence.claim_ids)


def repeated(request: ReviewRequest, sentence: Sentence, earlier: Sentence) -> Finding:
    """It is taken out only if nothing goes with it. So no caveat can be struck as a repeat."""
    section, first = (_section_of(request.draft, each) for each in (sentence, earlier))
    found = faults.SAID_AGAIN.found(
        request.draft.language,
        section_id=section.id,
        sentence_id=sentence.id,
        text=_excerpt(sentence.text),
        other=_excerpt(earlier.text),
    )
    words = set(terms(sentence.text))
    adds_nothing = (
        set(sentence.claim_ids) <= set(earlier.claim_ids)
        and _figures(sentence) <= _figures(earlier)
        and len(words - set(terms(earlier.text))) <= MOST_NEW_WORDS * len(words)
    )
    summaries = {s.id for s in request.outline.sections if s.form in RESTATING_FORMS}
    develops_summary = first is not section and not summaries.isdisjoint((first.id, section.id))
    in_prose = any(sentence.id in block.sentence_ids for block in section.blocks)
    can_go = adds_nothing and in_prose and _is_prose(section) and not develops_summary
    return found if can_go else for_a_person(found)


def for_a_person(finding: Finding) -> Finding:
    """A model's taste neither holds the gate nor sends a draft round a second time."""
    return replace(finding, severity="should_fix", owner="person")


def is_mended(finding: Finding, draft: Draft) -> bool:
    if finding.check == faults.BURIED.check:
        stated = not claims_cited(draft.sections).isdisjoint(finding.claim_ids)
        return not stated or _opens_with(draft, finding.section_id, finding.claim_ids)
    if finding.sentence_id:
        return all(sentence.id != finding.sentence_id for sentence in draft.sentences())
    return not claims_cited(draft.sections).isdisjoint(finding.claim_ids)


def _home_for(request: ReviewRequest, claim_ids: Collection[str]) -> str:
    """The first section that a model wrote and in which it may cite one of these."""
    prose = {section.id for section in request.draft.sections if _is_prose(section)}
    homes = (s for s in request.outline.sections if not set(s.claim_ids).isdisjoint(claim_ids))
    return next((section.id for section in homes if section.id in prose), "")


def _opens_with(draft: Draft, section_id: str, claim_ids: Collection[str]) -> bool:
    own = (s for section in draft.sections if section.id == section_id for s in section.sentences)
    opening = [sentence for sentence in own if sentence.kind != "frame"][:OPENING]
    return any(id_ in claim_ids for sentence in opening for id_ in sentence.claim_ids)


def _section_of(draft: Draft, sentence: Sentence) -> Section:
    return next(section for section in draft.sections if sentence in section.sentences)


def _is_prose(section: Section) -> bool:
    return bool(section.model) and not section.setback


def _figures(sentence: Sentence) -> set[tuple[float, str]]:
    return {(each.value, each.unit) for each in quantities(sentence.text)}


def _excerpt(text: str) -> str:
    return shortened(one_line(text), LONGEST_EXCERPT)
