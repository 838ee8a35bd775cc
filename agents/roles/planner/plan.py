"""The Planner's first step: from a question to its parts. Rules only, so it is instant."""

from factdesk.agents.roles.planner import chinese, english
from factdesk.contracts.language import language_of
from factdesk.contracts.task import Plan, SubQuestion
from factdesk.contracts.work import Planned, PlanRequest

MAX_PARTS = 12


async def plan(request: PlanRequest) -> Planned:
    question = request.task.question.strip()
    rules = chinese if language_of(question) == "zh" else english
    parts = list(dict.fromkeys(" ".join(part.split()) for part in rules.split(question)))
    if len(parts) < 2:
        parts = [" ".join(question.split())]
    # Nothing that was asked is dropped: the last part takes the rest as further searches.
    rest = tuple(parts[MAX_PARTS:])
    sub_questions = tuple(
        SubQuestion(f"q{number}", text, rest if number == MAX_PARTS else ())
        for number, text in enumerate(parts[:MAX_PARTS], 1)
    )
    return Planned(Plan(sub_questions))
