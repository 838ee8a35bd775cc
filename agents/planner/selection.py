"""Spends a report's words: each sub-question in turn takes its next best claim or conflict."""

from collections import Counter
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
    """What is shown whole or not at all."""

    item: Claim | Conflict
    texts: frozenset[str]
    rank: tuple[bool, float]


def select(task: Task, plan: Plan, verified: Verified) -> Selection:
    """Never more than `task.word_budget`, counting each distinct text once."""
    queues = _queues(plan, verified)
    waiting = {part: list(queue) for part, queue in queues.items()}
    spent: Counter[str] = Counter()
    shown: set[str] = set()
    chosen: set[str] = set()
    left = float(task.word_budget)
    while open_parts := [part for part, queue in waiting.items() if queue]:
        # Whoever has had least goes next, but what is superseded waits for all that is current.
        part = min(open_parts, key=lambda part: (waiting[part][0].rank[0], spent[part]))
        entry = waiting[part].pop(0)
        cost = sum(map(count_words, entry.texts - shown))
        if cost <= left:
            left -= cost
            spent[part] += 1
            shown |= entry.texts
            chosen.add(entry.item.id)
    everything = {entry.item.id: entry.item for queue in queues.values() for entry in queue}
    kept = [item for item in everything.values() if item.id in chosen]
    return Selection(
        claim_ids=tuple(item.id for item in kept if isinstance(item, Claim)),
        conflict_ids=tuple(item.id for item in kept if isinstance(item, Conflict)),
        left_out=len(everything) - len(kept),
    )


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
        entry = _Entry(conflict, texts, (False, -relevance))
        queues.setdefault(conflict.sub_question_id, []).append(entry)
    for claim in claims.values():
        if claim.id not in in_conflict:
            rank = (bool(claim.superseded_by), -claim.relevance)
            for part in claim.sub_question_ids:
                queues.setdefault(part, []).append(_Entry(claim, frozenset([claim.text]), rank))
    return {part: sorted(queue, key=lambda entry: entry.rank) for part, queue in queues.items()}
