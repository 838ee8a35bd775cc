"""What a report comes to: for a record's line in a list, and for its story."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import zip_longest

from factdesk.contracts.claims import Claim
from factdesk.contracts.package import Content, Package
from factdesk.contracts.phrases import COMMON, Phrases, phrase
from factdesk.contracts.states import RecordStatus
from factdesk.contracts.task import SubQuestion, Task
from factdesk.contracts.values import one_line, shortened

SUMMARY_CHARACTERS = 240


def status_phrase(status: RecordStatus, task: Task) -> str:
    return phrase(f"record.status.{status}", task.report_language)


def summary_of(package: Package) -> str:
    """The short answer. A list has no room for a flag, so it shows only what needs none."""
    content = package.content
    if answers := [*map(one_line, answers_of(content, _sound(content)).values())]:
        # One whole answer is better than two halves: a provision ends with its exception.
        together = " ".join(answers[:2])
        fits = len(together) <= SUMMARY_CHARACTERS
        return together if fits else shortened(answers[0], SUMMARY_CHARACTERS)
    if any(conflict.needs_person for conflict in content.unknowns.conflicts):
        key = "sources_disagree"
    else:
        key = "nothing_stated" if content.ledger else "nothing_found"
    return phrase(f"record.{key}", content.outputs.draft.language)


def _sound(content: Content) -> set[str]:
    supported = {v.sentence_id for v in content.verdicts if v.verdict == "supported"}
    sound = {c.id for c in content.ledger if not c.superseded_by and c.standing != "disputed"}
    said = content.outputs.draft.sentences()
    return {s.text for s in said if s.id in supported and s.claim_ids and sound >= {*s.claim_ids}}


def answers_of(content: Content, sound: Collection[str]) -> dict[str, str]:
    """The `sound` texts that answer, best first, each with its wording outside the report."""
    draft, needs = content.outputs.draft, content.inputs.plan.sub_questions
    said = [s for s in draft.sentences() if s.kind == "claim" and s.text in sound]
    if any(section.model and not section.setback for section in draft.sections):
        return {s.text: s.text for s in said}  # prose opens with its answer
    # What an editor has decided stands where the sources could not answer.
    answers = {s.text: s.text for s in said if s.settles}
    texts = {id_: s.text for s in reversed(said) for id_ in s.claim_ids}
    claims = defaultdict(list)
    for claim in sorted(content.ledger, key=lambda claim: (not claim.corrects, -claim.relevance)):
        for id_ in () if claim.is_outdated else claim.sub_question_ids:
            claims[id_].append(claim)
    say = Phrases(COMMON, draft.language)
    for turn in zip_longest(*(_of_need(need, claims[need.id], texts) for need in needs)):
        for need, text in zip(needs, turn, strict=True):
            if text:
                heads = say.join("comma", [need.row, need.column])
                answers.setdefault(text, say.join("colon", [heads, text]))
    # What a person has added belongs to no need.
    return answers | {s.text: s.text for s in said if s.author and s.text not in answers}


def _of_need(need: SubQuestion, claims: Sequence[Claim], texts: Mapping[str, str]) -> list[str]:
    """A fact has one answer. The other findings on it may be beside the point."""
    stated = [texts[claim.id] for claim in claims if claim.id in texts]
    if need.is_read_whole:
        return stated
    return [] if claims and claims[0].standing == "disputed" else stated[:1]
