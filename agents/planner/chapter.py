"""Makes a plan answer for what its chapter has promised."""

import dataclasses

from factdesk.agents.tools.text.terms import terms
from factdesk.contracts.chapter import subject_of
from factdesk.contracts.task import Plan, SubQuestion, Task
from factdesk.contracts.values import short_id


def with_contract(plan: Plan, task: Task) -> Plan:
    """Adds each goal and scope entry that the plan does not yet ask about in the same words."""
    if task.chapter is None:
        return plan
    parts = list(plan.sub_questions)
    for subject in map(subject_of, (*task.chapter.goals, *task.chapter.scope)):
        id_ = short_id("q", subject)
        if not any(
            part.id == id_ or set(terms(part.text)) == set(terms(subject)) for part in parts
        ):
            parts.append(SubQuestion(id_, subject))
    return dataclasses.replace(plan, sub_questions=tuple(parts))
