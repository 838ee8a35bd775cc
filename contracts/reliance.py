"""How far a language model's writing is relied on."""

from collections.abc import Sequence

from factdesk.contracts.draft import Section
from factdesk.contracts.task import Task

FEWEST_STOPPED = 2  # one slip says little about a writer


def has_sources(task: Task) -> bool:
    """False only if nothing can be searched. Sources that yield nothing are still sources."""
    outside = task.web or task.papers or task.knowledge_bases or task.starting_papers
    return bool(task.library_ids or task.materials or outside)


def stopped(sections: Sequence[Section]) -> int:
    """How many of a model's sentences were refused at sight or failed the fact check."""
    return sum(c.cause in ("guard", "check") for section in sections for c in section.changes)


def is_unreliable(sections: Sequence[Section], *, also_stopped: int = 0) -> bool:
    """A checker misses some falsehoods, so a writer that it stops half the time keeps nothing."""
    count = stopped(sections) + also_stopped
    return count >= FEWEST_STOPPED and 2 * count >= sum(section.offered for section in sections)


def goes_outside(task: Task) -> bool:
    return task.web or task.papers or bool(task.knowledge_bases or task.starting_papers)
