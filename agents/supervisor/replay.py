"""Answers "has this work been done?" from a run's history.

Work is keyed by the digest of its input. So a finished step is never redone, and after a source
changes, just the steps whose input differs come out as missing.
"""

from collections.abc import Sequence
from typing import TypeVar

from factdesk.contracts import work
from factdesk.contracts.claims import Shortfall
from factdesk.contracts.orders import Order, Step, StoredRequest, SuperviseRequest
from factdesk.contracts.values import digest_of

MAX_SEARCHES = 4  # of one request, while its sources keep being replaced

R = TypeVar("R")


class Waiting(Exception):
    """The run can go no further until these orders have been carried out."""

    def __init__(self, orders: Sequence[Order]) -> None:
        self.orders = tuple({order.key: order for order in orders}.values())


class StepFailed(Exception):
    def __init__(self, step: Step) -> None:
        super().__init__(f"{step.role} failed after {step.attempts} attempt(s): {step.error}")


class Replay:
    def __init__(self, request: SuperviseRequest) -> None:
        self._steps = {step.key: step for step in request.steps}
        self._changed = request.changed_sources

    def is_stale(self, step: Step) -> bool:
        return step.status == "stale_input" or not self._changed.isdisjoint(step.source_ids)

    def ended(self, *orders: Order) -> list[Step]:
        """The steps for orders that run in parallel, once every one has ended."""
        if missing := [order for order in orders if order.key not in self._steps]:
            raise Waiting(missing)
        return [self._steps[order.key] for order in orders]

    def one(self, request: StoredRequest, kind: type[R]) -> R:
        return result_of(self.ended(order_for(request))[0], kind)

    def searches(self, requests: Sequence[work.SearchRequest]) -> list[work.Found]:
        """Every source enters a run through a search, so searches are all that must be reopened."""
        orders = [self._search_order(request) for request in requests]
        steps = iter(self.ended(*filter(None, orders)))
        return [
            result_of(next(steps), work.Found) if order else _gave_up(request)
            for request, order in zip(requests, orders, strict=True)
        ]

    def _search_order(self, request: work.SearchRequest) -> Order | None:
        for generation in range(MAX_SEARCHES):
            order = order_for(request, generation)
            if order.key not in self._steps or not self.is_stale(self._steps[order.key]):
                return order
        return None


def order_for(request: StoredRequest, generation: int = 0) -> Order:
    subject = ""
    if isinstance(request, work.SearchRequest):
        subject = request.sub_question.id
    elif isinstance(request, work.WriteRequest):
        subject = request.section.id
    source_ids = tuple(card.id for card in getattr(request, "sources", ()))
    return Order(f"{digest_of(request)}/{generation}", request, subject, source_ids)


def result_of(step: Step, kind: type[R]) -> R:
    if step.status != "done" or not isinstance(step.result, kind):
        raise StepFailed(step)
    return step.result


def _gave_up(request: work.SearchRequest) -> work.Found:
    zh = request.task.report_language == "zh"
    why = "检索期间来源不断变更" if zh else "its sources kept changing during the run"
    return work.Found(
        (), (), shortfalls=(Shortfall("search_failed", request.sub_question.text, why),)
    )
