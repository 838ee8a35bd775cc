"""How far a language model's writing is relied on."""

from collections.abc import Sequence

from factdesk.contracts.draft import Section
from factdesk.contracts.task import Task

FEWEST_STOPPED = 3  # a false alarm or two say little about a writer


def has_sources(task: Task) -> bool:
    """False only if nothing can be searched. Sources that yield nothing are still sources."""
    outside = task.web or task.papers or task.knowledge_bases or task.starting_papers
    return bool(task.library_ids or task.materials or outside)


def stopped(sections: Sequence[Section]) -> int:
    """How many of a model's sentences were refused at sight or failed the fact check."""
    return sum(c.cause in ("guard", "check") for section in sections for c in section.changes)


def figure_record(sections: Sequence[Section]) -> tuple[int, int]:
    """Of a model's sentences with a figure: how many were stopped, and how many stand."""
    failed = (c.before for s in sections for c in s.changes if c.cause in ("guard", "check"))
    written = (section for section in sections if section.offered and not section.setback)
    # Code's stand-in for a stopped sentence is no credit to the model.
    put = {c.after for section in sections for c in section.changes if c.action == "quoted"}
    kept = (s.text for each in written for s in each.sentences if s.kind == "claim")
    return sum(map(_has_figure, failed)), sum(_has_figure(t) for t in kept if t not in put)


def is_unreliable(sections: Sequence[Section]) -> bool:
    """A checker misses some falsehoods, so a writer that gets most figures wrong keeps nothing."""
    failed, kept = figure_record(sections)
    return failed >= FEWEST_STOPPED and failed > kept


def _has_figure(text: str) -> bool:
    return any(map(str.isdigit, text))


def goes_outside(task: Task) -> bool:
    return task.web or task.papers or bool(task.knowledge_bases or task.starting_papers)
