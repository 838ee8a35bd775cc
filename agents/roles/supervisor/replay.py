"""Answers "has this work been done?" from a run's history.

Work is keyed by the digest of its input. So a finished step is never redone, and after a source
changes, just the steps whose input differs come out as missing.
"""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from factdesk.contracts import work
from factdesk.contracts.claims import Shortfall
from factdesk.contracts.failures import (
    failure,
    of_role,
)
from factdesk.contracts.orders import Order, Step, StoredRequest, SuperviseRequest
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.values import digest_of

MAX_SEARCHES = 4  # of one request, while its sources keep being replaced

R = TypeVar("R")


class Waiting(Exception):
    """The run can go no further until these orders have been carried out."""

    def __init__(self, orders: Sequence[Order]) -> None:
        self.orders = tuple({order.key: order for order in orders}.values())


class StepFailed(Exception):
    def __init__(self, step: Step) -> None:
        self.failure = of_role("run.step_failed", step.role, count=step.attempts, detail=step.error)
        super().__init__(str(self.failure))


class Replay:
    def __init__(self, request: SuperviseRequest) -> None:
        self._steps = {step.key: step for step in request.steps}
        self.changed = request.changed_sources
        self.shortfalls: dict[Shortfall, None] = {}  # of the results used so far, each once

    def is_stale(self, step: Step) -> bool:
        return step.status == "stale_input" or not self.changed.isdisjoint(step.source_ids)

    def current(self, cards: Iterable[SourceCard]) -> tuple[str, ...]:
        return tuple(card.id for card in cards if card.id not in self.changed)

    def order_for(self, request: StoredRequest, generation: int = 0) -> Order:
        """A kept sentence may cite a source known to be replaced: that is the gate's to tell."""
        subject = ""
        if isinstance(request, work.SearchRequest):
            subject = request.sub_question.id
        elif isinstance(request, work.WriteRequest):
            subject = request.section.id
        current = self.current(getattr(request, "sources", ()))
        return Order(digest_of((request, current, generation)), request, subject, current)

    def ended(self, *orders: Order) -> list[Step]:
        """The steps for orders that run in parallel, once every one has ended."""
        if missing := [order for order in orders if order.key not in self._steps]:
            raise Waiting(missing)
        steps = [self._steps[order.key] for order in orders]
        for step in steps:
            self.shortfalls.update(dict.fromkeys(getattr(step.result, "shortfalls", ())))
        return steps

    def one(self, request: StoredRequest, kind: type[R]) -> R:
        return result_of(self.ended(self.order_for(request))[0], kind)

    def searches(self, requests: Sequence[work.SearchRequest]) -> list[work.Found]:
        """Every source enters a run through a search, so searches are all that must be reopened."""
        orders = [self._search_order(request) for request in requests]
        steps = iter(self.ended(*filter(None, orders)))
        return [
            result_of(next(steps), work.Found) if order else self._give_up(request)
            for request, order in zip(requests, orders, strict=True)
        ]

    def _search_order(self, request: work.SearchRequest) -> Order | None:
        for generation in range(MAX_SEARCHES):
            order = self.order_for(request, generation)
            if order.key not in self._steps or not self.is_stale(self._steps[order.key]):
                return order
        return None

    def _give_up(self, request: work.SearchRequest) -> work.Found:
        why = failure("run.sources_changing")
        self.shortfalls[Shortfall("search_failed", request.sub_question.text, why)] = None
        return work.Found((), ())


def result_of(step: Step, kind: type[R]) -> R:
    if step.status != "done" or not isinstance(step.result, kind):
        raise StepFailed(step)
    return step.result
