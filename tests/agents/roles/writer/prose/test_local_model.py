"""One run with a real, very weak model. Its server needs fastapi, openai and accelerate."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import httpx
import pytest

from factdesk.contracts.reliance import stopped
from tests.agents.roles.writer.prose.runs import researched
from tests.paths import EXAMPLES

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
START_SECONDS = 300

pytestmark = [
    pytest.mark.slow,
    pytest.mark.models,
    pytest.mark.skipif(not os.environ.get("FACTDESK_SLOW_TESTS"), reason="set FACTDESK_SLOW_TESTS"),
]


@pytest.fixture
def served(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    with (log := tmp_path / "serve.log").open("w") as out:
        server = subprocess.Popen(command, stdout=out, stderr=out, start_new_session=True)
    try:
        deadline = time.monotonic() + START_SECONDS
        while not _answers(port):
            assert server.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(1)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        os.killpg(server.pid, signal.SIGKILL)  # the model is in a child of the server
        server.wait()


def _answers(port):
    try:
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
    except httpx.TransportError:
        return False


@pytest.mark.timeout(1800)
async def test_a_very_weak_model_completes_a_run_and_nothing_unsupported_stands(
    tmp_path, served, engine
):
    endpoint = {"url": served, "model": MODEL, "context_tokens": 4096, "reply_tokens": 300}
    endpoint |= {"at_once": 1, "stall_seconds": 200, "extra": {"temperature": 0}}
    files = {path.name: path.read_bytes() for path in EXAMPLES.iterdir() if path.name.isascii()}
    question = "How many passengers did Neverport ferries carry, and what caused cancellations?"
    settings = {"llm_url": "", "llms": {"smol": endpoint}}
    done = await researched(tmp_path / "home", question, files, None, None, engine, settings)

    sections = done.content.outputs.draft.sections
    changes = [change for section in sections for change in section.changes]
    print(done.markdown, *changes, *done.usage.model_calls, sep="\n")
    print(f"{stopped(sections)} of {sum(s.offered for s in sections)} sentences stopped:")
    print(dict(Counter(change.cause for change in changes)))
    assert done.report.review_state == "ready_for_human_review"
    assert any(call.role == "writer" and call.completion_tokens for call in done.usage.model_calls)
    assert {s.verdict for s in done.report.sentences() if s.kind == "claim"} == {"supported"}
