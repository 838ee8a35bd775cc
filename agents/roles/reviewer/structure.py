"""Checks of the draft as a whole, against the plan, the template and the word budget."""

import math
from collections.abc import Iterator

from factdesk.agents.roles.reviewer import faults
from factdesk.agents.templates import template_of
from factdesk.contracts.claims import Claim, Conflict
from factdesk.contracts.frames import frame_text
from factdesk.contracts.language import count_words
from factdesk.contracts.review import Finding
from factdesk.contracts.task import PROBLEMS
from factdesk.contracts.templates import is_owed
from factdesk.contracts.work import ReviewRequest


def unanswered(request: ReviewRequest) -> Iterator[Finding]:
    """A part must be answered, shown as disputed, or named as a gap that nobody can fill."""
    language, draft = request.task.report_language, request.draft
    stated = _stated(request)
    cited = {id_ for s in draft.sentences() if s.kind == "claim" for id_ in s.claim_ids}
    withdrawn = {id_ for section in draft.sections for id_ in section.withdrawn}
    withdrawn.update(draft.withdrawn)
    # In a draft that states nothing, one frame speaks for every part.
    told = {s.sub_question_id for s in draft.sentences() if s.kind == "frame"}
    # The Planner cannot spend again the words that rework or paraphrase has freed.
    used = withdrawn | cited | {c for s in request.outline.sections if s.form for c in s.claim_ids}
    spent = stated | {claim.text for claim in request.verified.claims if claim.id in used}
    room = request.task.words_for(request.plan) - sum(map(count_words, spent))
    passed_over = frame_text("no_answer", language)
    settled = {s.sub_question_id for s in draft.sentences() if s.text == passed_over}
    settled |= {conflict.sub_question_id for conflict in _shown(request)}
    answers: dict[str, list[Claim]] = {}
    for claim in request.verified.claims:
        for part_id in claim.sub_question_ids:
            answers.setdefault(part_id, []).append(claim)
    # A package keeps only the ids of the claims that a person took out.
    found = {c.sub_question_id for c in request.verified.coverage if c.state != "unanswered"}
    emptied = found - answers.keys() - told if draft.withdrawn else set()
    for part in request.plan.sub_questions:
        claims = answers.get(part.id, [])
        if part.id in settled or any(c.id in cited or c.text in stated for c in claims):
            continue
        usable = {claim.id: claim for claim in claims if claim.id not in withdrawn}
        home = next((s.id for s in request.outline.sections if usable.keys() & s.claim_ids), "")
        fits = any(
            c.standing != "disputed" and count_words(c.text) <= room for c in usable.values()
        )
        if home:
            fault = faults.NOT_WRITTEN
        elif len(usable) < len(claims) or part.id in emptied:
            fault = faults.ANSWER_WITHDRAWN
        elif fits:
            fault = faults.NOT_OUTLINED
        elif part.id in told or (told and not stated) or part.aspect == PROBLEMS:
            continue
        else:
            fault = faults.GAP_NOT_TOLD
        yield fault.found(language, section_id=home, sub_question_id=part.id, question=part.text)


def missing_sections(request: ReviewRequest) -> Iterator[Finding]:
    task, language = request.task, request.task.report_language
    written = {section.id for section in request.draft.sections if section.blocks}
    for section in request.outline.sections:
        if section.id not in written:
            yield faults.SECTION_NOT_WRITTEN.found(
                language, section_id=section.id, title=section.title
            )
    if not request.verified.claims and not request.verified.conflicts:
        return  # a report with no evidence says so, and has no other section
    if not request.plan.sub_questions:
        return  # a manuscript was not planned, and keeps its author's structure
    template = template_of(task)
    outlined = {section.purpose for section in request.outline.sections}
    forms = [template.form(task.mode), template.form(task.mode, guide=True)]
    form = max(forms, key=lambda form: len(outlined.intersection(slot.key for slot in form)))
    in_prose = any(section.form for section in request.outline.sections)
    for slot in form:
        # A grid, a survey or a correction may be all the answer that there is.
        may_be_empty = slot.holds == "answer" and not slot.for_author
        if (
            (is_owed(slot, task) if in_prose else slot.required)
            and slot.key not in outlined
            and not may_be_empty
        ):
            yield faults.SECTION_NOT_OUTLINED.found(
                language, section_id=slot.key, title=slot.title.of(language)
            )


def excess_length(request: ReviewRequest) -> Iterator[Finding]:
    words, budget = sum(map(count_words, _stated(request))), request.task.words_for(request.plan)
    if words > budget:
        yield faults.TOO_LONG.found(
            request.task.report_language, words=f"{math.ceil(words):,}", budget=f"{budget:,}"
        )


def _shown(request: ReviewRequest) -> list[Conflict]:
    ids = {id_ for section in request.outline.sections for id_ in section.conflict_ids}
    return [conflict for conflict in request.verified.conflicts if conflict.id in ids]


def _stated(request: ReviewRequest) -> set[str]:
    """What `max_words` counts: the distinct claim sentences and conflict sides."""
    claims = {sentence.text for sentence in request.draft.sentences() if sentence.kind == "claim"}
    return claims | {side.text for conflict in _shown(request) for side in conflict.sides}
