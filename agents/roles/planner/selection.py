"""Spends a report's words: each need in turn takes its next best claim or conflict."""

import heapq
from collections import deque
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
    rank: tuple[bool, bool, float]
    sides: tuple[Claim, ...] = ()  # of a conflict, the claims in force, best first


class _Budget:
    """Each distinct text is paid for once."""

    def __init__(self, words: float) -> None:
        self.left = words
        self._shown: set[str] = set()

    def cost(self, texts: Iterable[str]) -> float:
        return sum(map(count_words, set(texts) - self._shown))

    def spend(self, texts: Iterable[str], *, free: bool = False) -> float:
        texts = set(texts)
        cost = self.cost(texts)
        self.left -= 0 if free else cost
        self._shown |= texts
        return cost


def select(task: Task, plan: Plan, verified: Verified) -> Selection:
    """Within `task.word_budget`. A grid's cells are outside it, unless the user set it."""
    queues = _queues(plan, verified)
    free = set() if task.max_words else {need.id for need in plan.sub_questions if need.is_cell}
    budget = _Budget(task.word_budget)
    chosen: dict[str, list[Claim | Conflict]] = {}
    waiting = {need: deque(queue) for need, queue in queues.items()}
    # Whoever has had least goes next, but what is superseded waits for all that is current.
    turns = [
        (q[0].rank[0], False, 0.0, at, need) for at, (need, q) in enumerate(queues.items()) if q
    ]
    heapq.heapify(turns)
    while turns:
        _, served, spent, at, need = heapq.heappop(turns)
        entry = waiting[need].popleft()
        is_free = need in free and not served
        if is_free or budget.cost(entry.texts) <= budget.left:
            chosen[entry.item.id] = [entry.item]
            spent += budget.spend(entry.texts, free=is_free)
        elif some := _sides_that_fit(entry, budget):
            chosen[entry.item.id] = list(some)
            spent += budget.spend(claim.text for claim in some)
        if waiting[need]:
            served = served or entry.item.id in chosen
            heapq.heappush(turns, (waiting[need][0].rank[0], served, spent, at, need))
    everything = {entry.item.id: entry.item for queue in queues.values() for entry in queue}
    kept = {item.id: item for id_ in everything for item in chosen.get(id_, ())}
    return Selection(
        claim_ids=tuple(id_ for id_, item in kept.items() if isinstance(item, Claim)),
        conflict_ids=tuple(id_ for id_, item in kept.items() if isinstance(item, Conflict)),
        left_out=len(everything.keys() - kept.keys()),
    )


def _sides_that_fit(entry: _Entry, budget: _Budget) -> list[Claim]:
    """Of a conflict too long to show, the claims that fit, marked as disputed. Never one alone."""
    some: list[Claim] = []
    for claim in entry.sides:
        if budget.cost(each.text for each in [*some, claim]) <= budget.left:
            some.append(claim)
    return some if len({claim.text for claim in some}) > 1 else []


def _queues(plan: Plan, verified: Verified) -> dict[str, list[_Entry]]:
    queues: dict[str, list[_Entry]] = {need.id: [] for need in plan.sub_questions}
    in_conflict: set[str] = set()
    for conflict in verified.conflicts:
        texts = frozenset(side.text for side in conflict.sides)
        ids = {side.claim_id for side in conflict.sides}
        sides = [claim for claim in verified.claims if claim.id in ids or claim.text in texts]
        in_conflict.update(claim.id for claim in sides)
        relevance = max((claim.relevance for claim in sides), default=1.0)
        current = sorted((c for c in sides if not c.is_outdated), key=lambda c: -c.relevance)
        rank = (False, not any(claim.corrects for claim in sides), -relevance)
        queues.setdefault(conflict.sub_question_id, []).append(
            _Entry(conflict, texts, rank, tuple(current))
        )
    for claim in verified.claims:
        if claim.id not in in_conflict:
            rank = (claim.is_outdated, not claim.corrects, -claim.relevance)
            for need in claim.sub_question_ids:
                queues.setdefault(need, []).append(_Entry(claim, frozenset([claim.text]), rank))
    return {need: sorted(queue, key=lambda entry: entry.rank) for need, queue in queues.items()}
