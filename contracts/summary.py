"""A record's line in a list."""

from factdesk.contracts.package import Content, Package
from factdesk.contracts.states import RecordStatus
from factdesk.contracts.task import Task
from factdesk.contracts.values import one_line, shortened

SUMMARY_CHARACTERS = 240
_PHRASES: dict[RecordStatus, tuple[str, str]] = {
    "draft": ("尚未制定计划", "Not planned yet"),
    "clarifying": ("等待补充说明", "Waiting for your answers"),
    "planned": ("已制定计划", "Planned"),
    "running": ("正在研究", "Running"),
    "cancelled": ("已取消", "Cancelled"),
    "completed": ("已完成", "Completed"),
    "failed": ("运行失败", "Failed"),
}


def status_phrase(status: RecordStatus, task: Task) -> str:
    chinese, english = _PHRASES[status]
    return chinese if task.report_language == "zh" else english


def summary_of(package: Package) -> str:
    """The short answer. A list has no room for a flag, so it shows only what needs none."""
    content = package.content
    if answers := _answers(content):
        # One whole answer is better than two halves: a provision ends with its exception.
        together = " ".join(answers[:2])
        fits = len(together) <= SUMMARY_CHARACTERS
        return together if fits else shortened(answers[0], SUMMARY_CHARACTERS)
    if any(conflict.needs_person for conflict in content.unknowns.conflicts):
        chinese, english = "来源说法不一。", "The sources disagree."
    elif content.ledger:
        chinese, english = (
            "找到了相关内容，但没有可直接采用的陈述。",
            "Nothing found can be stated.",
        )
    else:
        chinese, english = "未找到能回答该问题的内容。", "Nothing found answers the question."
    return chinese if content.outputs.draft.language == "zh" else english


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
