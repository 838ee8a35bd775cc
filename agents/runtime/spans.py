"""Spans, sent by OTLP over HTTP. They hold ids and figures, never a question or a source's text."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version

from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.sdk.trace.id_generator import RandomIdGenerator

from factdesk.contracts.orders import Turn
from factdesk.store.work_items import WorkItem

SEND_MILLISECONDS = 1000


class _Ids(RandomIdGenerator):
    """Random, except for a run's root, which the other actors must be able to name."""

    root: trace.SpanContext | None = None

    def generate_trace_id(self) -> int:
        return self.root.trace_id if self.root else super().generate_trace_id()

    def generate_span_id(self) -> int:
        return self.root.span_id if self.root else super().generate_span_id()


class Spans:
    def __init__(self, url: str) -> None:
        self._ids = _Ids()
        source = {
            "service.name": "factdesk",
            "service.version": version("factdesk"),
            "host.name": socket.gethostname(),
        }
        self._provider = TracerProvider(resource=Resource.create(source), id_generator=self._ids)
        self._provider.add_span_processor(
            BatchSpanProcessor(OTLPSpanExporter(url), schedule_delay_millis=SEND_MILLISECONDS)
        )
        self._tracer = self._provider.get_tracer("factdesk")

    @contextmanager
    def step(self, item: WorkItem, trace_id: str) -> Iterator[None]:
        sampled = trace.TraceFlags(trace.TraceFlags.SAMPLED)
        root = trace.SpanContext(int(trace_id, 16), int(trace_id[:16], 16), True, sampled)
        if item.request == Turn(0) and item.attempts == 1:
            self._open_trace(item, root)
        with self._tracer.start_as_current_span(
            f"{item.role} {item.step}",
            trace.set_span_in_context(trace.NonRecordingSpan(root)),
            trace.SpanKind.CONSUMER,
            {
                "messaging.system": "nats",
                "factdesk.run_id": item.run_id,
                "factdesk.work_id": item.id,
                "factdesk.attempt": item.attempts,
                "factdesk.waited_seconds": item.age,
            },
            record_exception=False,
            set_status_on_exception=False,
        ):
            yield

    def failed(self, error: Exception) -> None:
        trace.get_current_span().set_status(trace.StatusCode.ERROR, type(error).__name__)

    def close(self) -> None:
        self._provider.shutdown()

    def _open_trace(self, first: WorkItem, root: trace.SpanContext) -> None:
        """The root lasts from the run's acceptance until its first item is taken."""
        self._ids.root = root
        try:
            self._tracer.start_span(
                "run",
                Context(),
                trace.SpanKind.PRODUCER,
                {"factdesk.run_id": first.run_id},
                start_time=int(first.created_at * 1e9),
            ).end()
        finally:
            self._ids.root = None
