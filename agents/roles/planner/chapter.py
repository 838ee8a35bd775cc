"""Makes a plan answer for what its chapter has promised."""

import dataclasses

from factdesk.agents.text.terms import terms
from factdesk.contracts.chapter import subject_of
from factdesk.contracts.task import Plan, SubQuestion, Task
from factdesk.contracts.values import short_id


def with_contract(plan: Plan, task: Task) -> Plan:
    """Adds each goal and scope entry that the plan does not yet ask about in the same words.

    They go first: a passage is printed once, and the chapter's broad question would take them all.
    """
    if task.chapter is None:
        return plan
    added: list[SubQuestion] = []
    for subject in map(subject_of, (*task.chapter.goals, *task.chapter.scope)):
        id_, wanted = short_id("q", subject), set(terms(subject))
        known = (*added, *plan.sub_questions)
        if not any(part.id == id_ or set(terms(part.text)) == wanted for part in known):
            added.append(SubQuestion(id_, subject))
    return dataclasses.replace(plan, sub_questions=(*added, *plan.sub_questions))
