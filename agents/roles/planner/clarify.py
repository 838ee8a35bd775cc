"""Which boundaries a task leaves open, and what their answers change. Rules only."""

import re
from collections.abc import Iterator, Mapping, Sequence

from factdesk.agents.text.dates import years_in
from factdesk.contracts.errors import BadInput
from factdesk.contracts.phrases import phrase
from factdesk.contracts.task import Boundary, Clarification, Mode, Task
from factdesk.contracts.values import one_line

MOST_ROUNDS: dict[Mode, int] = {"quick": 2, "deep": 3}
AT_ONCE = 2
ADDRESSED = ("briefing_outline", "speech_draft", "chapter")

_VAGUE: dict[Boundary, re.Pattern[str]] = {
    "period": re.compile(
        r"最近几年|近几年|近些年|近年来?|这几年|近期"
        r"|\b(?:(?:in|over) (?:recent|the (?:last|past) few) (?:years|months)|recently|lately)\b",
        re.I,
    ),
    "region": re.compile(
        r"我[省市县]|(?<![基日根成资文版样])本[省市县]"
        r"|\bour (?:city|town|county|state|region|province|country)\b",
        re.I,
    ),
}


def open_questions(
    task: Task, asked: Sequence[Sequence[Boundary]], *, can_search_web: bool
) -> tuple[Clarification, ...]:
    """The next round. Nothing is asked twice, so a question left unanswered is dropped."""
    if len(asked) >= MOST_ROUNDS[task.mode]:
        return ()
    done = {boundary for round_ in asked for boundary in round_}
    wanted = (question for question in _missing(task, can_search_web) if question.id not in done)
    return tuple(wanted)[:AT_ONCE]


def _missing(task: Task, can_search_web: bool) -> Iterator[Clarification]:
    def ask(boundary: Boundary, words: str = "", *choices: str) -> Clarification:
        question = phrase(f"planner.ask.{boundary}", task.report_language, words)
        return Clarification(boundary, question, choices)

    if not task.scope:
        if (vague := _VAGUE["period"].search(task.question)) and not years_in(task.question):
            yield ask("period", vague[0])
        if vague := _VAGUE["region"].search(task.question):
            yield ask("region", vague[0])
    if task.mode == "deep":
        if task.template in ADDRESSED and not task.audience:
            yield ask("audience")
        has_material = task.library_ids or task.materials
        if can_search_web and has_material and not (task.web or task.papers):
            yield ask("material", "", "given", "web")


def with_answers(task: Task, answers: Mapping[Boundary, str]) -> Task:
    for boundary, given in answers.items():
        answer = one_line(given)
        if not answer:
            continue
        if boundary == "audience":
            task = task.changed(audience=answer)
        elif boundary == "material":
            if answer not in ("given", "web"):
                raise BadInput("the answer on material must be `given` or `web`")
            task = task.changed(web=answer == "web")
        else:
            task = _made_definite(task, boundary, answer)
    return task


def _made_definite(task: Task, boundary: Boundary, answer: str) -> Task:
    """The answer takes the vague words' place, so that every sub-question gets it."""
    if not _VAGUE[boundary].search(task.question):
        return task.changed(scope=f"{task.scope} {answer}".strip())
    needs_in = boundary == "period" and answer[0].isdigit() and answer.isascii()
    question = _VAGUE[boundary].sub(
        lambda vague: f"in {answer}" if needs_in and vague[0].isascii() else answer, task.question
    )
    return task.changed(question=question)
