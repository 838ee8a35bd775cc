"""Spends a report's words: each sub-question in turn takes its next best claim or conflict."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from factdesk.contracts.claims import Claim, Conflict
from factdesk.contracts.language import count_words
from factdesk.contracts.task import Plan, Task
from factdesk.contracts.values import Value
from factdesk.contracts.work import Verified


class Selection(Value, frozen=True):
    claim_ids: tuple[str, ...]  # in report order; never one that a chosen conflict shows
    conflict_ids: tuple[str, ...]
    left_out: int = 0  # claims and conflicts that did not fit


@dataclass(frozen=True)
class _Entry:
    """A claim or a conflict, with what it costs."""

    item: Claim | Conflict
    texts: frozenset[str]
    rank: tuple[bool, float]
    sides: tuple[Claim, ...] = ()  # of a conflict, the claims in force, best first


def select(task: Task, plan: Plan, verified: Verified) -> Selection:
    """Never more than `task.word_budget`, counting each distinct text once."""
    queues = _queues(plan, verified)
    waiting = {part: list(queue) for part, queue in queues.items()}
    turns: Counter[str] = Counter()
    shown: set[str] = set()
    chosen: dict[str, list[Claim | Conflict]] = {}
    while open_parts := [part for part, queue in waiting.items() if queue]:
        # Whoever has had least goes next, but what is superseded waits for all that is current.
        part = min(open_parts, key=lambda part: (waiting[part][0].rank[0], turns[part]))
        entry = waiting[part].pop(0)
        if _words(shown | entry.texts) <= task.word_budget:
            chosen[entry.item.id] = [entry.item]
            shown |= entry.texts
        elif some := _sides_that_fit(entry, shown, task.word_budget):
            chosen[entry.item.id] = list(some)
            shown |= {claim.text for claim in some}
        turns[part] += entry.item.id in chosen
    everything = {entry.item.id: entry.item for queue in queues.values() for entry in queue}
    kept = {item.id: item for id_ in everything for item in chosen.get(id_, ())}
    return Selection(
        claim_ids=tuple(id_ for id_, item in kept.items() if isinstance(item, Claim)),
        conflict_ids=tuple(id_ for id_, item in kept.items() if isinstance(item, Conflict)),
        left_out=len(everything.keys() - kept.keys()),
    )


def _words(texts: Iterable[str]) -> float:
    return sum(map(count_words, texts))


def _sides_that_fit(entry: _Entry, shown: set[str], budget: int) -> list[Claim]:
    """Of a conflict too long to show, the claims that fit, marked as disputed. Never one alone."""
    some: list[Claim] = []
    for claim in entry.sides:
        if _words(shown | {each.text for each in [*some, claim]}) <= budget:
            some.append(claim)
    return some if len({claim.text for claim in some}) > 1 else []


def _queues(plan: Plan, verified: Verified) -> dict[str, list[_Entry]]:
    queues: dict[str, list[_Entry]] = {part.id: [] for part in plan.sub_questions}
    claims = {claim.id: claim for claim in verified.claims}
    in_conflict: set[str] = set()
    for conflict in verified.conflicts:
        texts = frozenset(side.text for side in conflict.sides)
        ids = {side.claim_id for side in conflict.sides}
        sides = [claim for claim in claims.values() if claim.id in ids or claim.text in texts]
        in_conflict.update(claim.id for claim in sides)
        relevance = max((claim.relevance for claim in sides), default=1.0)
        current = sorted((c for c in sides if not c.superseded_by), key=lambda c: -c.relevance)
        entry = _Entry(conflict, texts, (False, -relevance), tuple(current))
        queues.setdefault(conflict.sub_question_id, []).append(entry)
    for claim in claims.values():
        if claim.id not in in_conflict:
            rank = (bool(claim.superseded_by), -claim.relevance)
            for part in claim.sub_question_ids:
                queues.setdefault(part, []).append(_Entry(claim, frozenset([claim.text]), rank))
    return {part: sorted(queue, key=lambda entry: entry.rank) for part, queue in queues.items()}
