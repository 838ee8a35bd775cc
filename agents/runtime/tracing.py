"""One OpenTelemetry trace for each run. Nothing is imported or sent unless it is asked for.

A trace's id follows from the run's, which every message carries. So it holds across the bus, a
wait in the outbox and any restart, with nothing more to store.
"""

import importlib.util
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from factdesk.agents.settings import Settings
from factdesk.contracts.errors import SetupNeeded
from factdesk.contracts.values import text_digest

if TYPE_CHECKING:
    from factdesk.agents.runtime.spans import Spans
    from factdesk.store.work_items import WorkItem


def trace_id(run_id: str) -> str:
    return text_digest(run_id)[:32]


def require_libraries(settings: Settings) -> None:
    needed = ("opentelemetry.sdk", "opentelemetry.exporter.otlp.proto.http")
    try:
        missing = settings.traces_url and not all(map(importlib.util.find_spec, needed))
    except ModuleNotFoundError:
        missing = True
    if missing:
        raise SetupNeeded("traces_url needs OpenTelemetry: pip install 'factdesk[tracing]'")


class Tracing:
    def __init__(self, settings: Settings) -> None:
        self._spans: Spans | None = None
        if settings.traces_url:
            require_libraries(settings)
            from factdesk.agents.runtime import spans

            self._spans = spans.Spans(settings.traces_url)

    @contextmanager
    def step(self, item: "WorkItem") -> Iterator[None]:
        if self._spans:
            with self._spans.step(item, trace_id(item.run_id or item.id)):
                yield
        else:
            yield

    def failed(self, error: Exception) -> None:
        if self._spans:
            self._spans.failed(error)

    def close(self) -> None:
        """Sends what is left, and may wait for the collector."""
        if self._spans:
            self._spans.close()
