"""JSON logs and traces of a run that crosses a real NATS."""

import asyncio
import json
import logging
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from factdesk.agents.runtime.logs import JsonLines
from factdesk.agents.runtime.tracing import trace_id
from factdesk.contracts.errors import TryLater
from factdesk.contracts.roles import ROLES
from tests.agents.runtime.scripted import scripted_bench, started
from tests.fleet.crew import crew_of


@pytest.fixture
def collector():
    class Receiver(BaseHTTPRequestHandler):
        def do_POST(self):
            server.bodies.append((self.path, self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.send_header("Content-Length", "0")
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Receiver) as server:
        server.bodies, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield server
        server.shutdown()


def spans_at(collector):
    assert {path for path, _ in collector.bodies} == {"/v1/traces"}
    return [
        span
        for _, body in collector.bodies
        for source in ExportTraceServiceRequest.FromString(body).resource_spans
        for scope in source.scope_spans
        for span in scope.spans
    ]


async def test_each_run_has_one_trace_and_its_log_lines_name_it(tmp_path, nats, collector, caplog):
    caplog.set_level(logging.INFO, "factdesk")
    caplog.handler.setFormatter(JsonLines("test"))
    async with (
        scripted_bench(tmp_path / "home", traces_url=collector.url) as desk,
        crew_of(desk, nats.url, without=ROLES) as crew,
    ):
        verify, failed = desk.handlers["verifier"], set()

        async def fail_once(request, job):
            if job.run_id not in failed:
                failed.add(job.run_id)
                raise TryLater('a "stone"\n桥')
            return await verify(request, job)

        desk.handlers["verifier"] = fail_once
        loops = [crew.hire(role) for role in ROLES]
        records = [await started(desk), await started(desk)]
        assert [await crew.ending(record) for record in records] == ["completed"] * 2
        for worker in crew.workers.values():
            worker.leave()
        await asyncio.wait(loops)
        histories = {record.latest_run.id: await desk.history(record) for record in records}

    lines = [json.loads(line) for line in caplog.text.splitlines()]
    for run_id, steps in histories.items():
        trace = [span for span in spans_at(collector) if span.trace_id.hex() == trace_id(run_id)]
        [root] = [span for span in trace if not span.parent_span_id]
        names = sorted(span.name for span in trace if span.parent_span_id == root.span_id)
        assert names == sorted(f"{s.role} {s.step}" for s in steps for _ in range(s.attempts))
        assert [span.name for span in trace if span.status.message] == ["verifier verify"]

        own = [line for line in lines if line.get("run_id") == run_id]
        assert {line["work_id"] for line in own} == {step.id for step in steps}
        assert {line["trace_id"] for line in own} == {trace_id(run_id)}
        [error] = [line for line in own if line["level"] == "error"]
        assert (error["step"], error["attempt"]) == ("verify", 1) and "桥" in error["exception"]
    assert not any(word in body for _, body in collector.bodies for word in (b"stone", b"bridge"))
