"""The Planner's first step: from a question to its parts. Rules only, so it is instant."""

import re

from factdesk.contracts.task import Plan, SubQuestion
from factdesk.contracts.work import Planned, PlanRequest


async def plan(request: PlanRequest) -> Planned:
    parts = [part.strip() for part in re.split(r"(?<=[？?])", request.task.question)]
    parts = [part for part in parts if any(map(str.isalnum, part))]
    return Planned(Plan(tuple(SubQuestion(f"q{n}", part) for n, part in enumerate(parts, 1))))
