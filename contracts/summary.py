"""A record's line in a list."""

from factdesk.contracts.package import Content, Package
from factdesk.contracts.phrases import phrase
from factdesk.contracts.states import RecordStatus
from factdesk.contracts.task import Task
from factdesk.contracts.values import one_line, shortened

SUMMARY_CHARACTERS = 240


def status_phrase(status: RecordStatus, task: Task) -> str:
    return phrase(f"record.status.{status}", task.report_language)


def summary_of(package: Package) -> str:
    """The short answer. A list has no room for a flag, so it shows only what needs none."""
    content = package.content
    if answers := _answers(content):
        # One whole answer is better than two halves: a provision ends with its exception.
        together = " ".join(answers[:2])
        fits = len(together) <= SUMMARY_CHARACTERS
        return together if fits else shortened(answers[0], SUMMARY_CHARACTERS)
    if any(conflict.needs_person for conflict in content.unknowns.conflicts):
        key = "sources_disagree"
    else:
        key = "nothing_stated" if content.ledger else "nothing_found"
    return phrase(f"record.{key}", content.outputs.draft.language)


def _answers(content: Content) -> list[str]:
    """The first sound statement on each sub-question."""
    supported = {v.sentence_id for v in content.verdicts if v.verdict == "supported"}
    sound = {c.id: c for c in content.ledger if not c.superseded_by and c.standing != "disputed"}
    leading: dict[tuple[str, ...], str] = {}
    for sentence in content.outputs.draft.sentences():
        ids = sentence.claim_ids
        if sentence.kind == "claim" and sentence.id in supported and ids and sound.keys() >= {*ids}:
            leading.setdefault(sound[ids[0]].sub_question_ids[:1], one_line(sentence.text))
    return list(leading.values())
