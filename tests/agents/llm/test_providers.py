"""The client against what each provider is known to say."""

import asyncio
import json
import subprocess
import sys
import time
from itertools import product
from types import SimpleNamespace

import pytest

from factdesk.agents.llm import client
from factdesk.agents.llm.client import Prompt
from factdesk.agents.llm.presets import PRESETS
from factdesk.agents.llm.profiles import Profile
from factdesk.contracts.errors import SetupNeeded
from factdesk.contracts.task import Task
from tests.agents.roles.writer.prose.endpoint import Refusal, Reply, in_turn, stand_in
from tests.agents.roles.writer.prose.jobs import chat_with
from tests.agents.roles.writer.prose.test_client import GOOD, ask, setback_of
from tests.agents.sources.stand_ins import Said, Server
from tests.paths import ROOT
from tests.runtime_support import bench

QWEN_MINUTE = Refusal(429, "Allocated quota exceeded.", "insufficient_quota")


def error(message, **more):
    return {"error": {"message": message, **more}}


@pytest.mark.parametrize(
    ("status", "body", "cause"),
    [
        (400, error("The supported API model names are deepseek-flash, but…"), "no such model"),
        (400, error("Access denied, your account is overdue.", code="Arrearage"), "no credit"),
        (400, error("Your credit balance is too low to access the API."), "no credit"),
        (400, [error("Please pass a valid API key", code=400)], "key is refused"),
        (429, error("See platform.openai.com/docs", code="insufficient_quota"), "no credit"),
        (200, error("Insufficient Balance"), "no credit"),
    ],
)
async def test_a_fault_of_the_account_is_not_taken_for_a_refused_field(status, body, cause):
    async with Server({"*": Said(json.dumps(body), status)}) as server:
        with pytest.raises(SetupNeeded, match=cause):
            await ask(chat_with(server))
    assert len(server.asked) == 1


async def test_a_long_prompt_at_qwen_is_shrunk_and_keeps_its_schema():
    long = Refusal(400, "Range of input length should be [1, 6000]", "invalid_parameter_error")
    async with stand_in(lambda call: long if len(call.user) > 15_000 else GOOD) as server:
        await ask(chat_with(server), lambda room: Prompt("json", "x" * 3 * (room - 20)))
    assert [call.body["response_format"]["type"] for call in server.calls] == ["json_schema"] * 2


@pytest.mark.parametrize("limit", [QWEN_MINUTE, Refusal(429, "Too many requests")])
async def test_a_limit_by_the_minute_is_waited_out(limit, monkeypatch):
    waited, sleep = [], asyncio.sleep
    monkeypatch.setattr(client, "FIRST_WAIT_SECONDS", 0.5)
    monkeypatch.setattr(asyncio, "sleep", lambda seconds: waited.append(seconds) or sleep(0))
    async with stand_in(lambda _: limit if sum(waited) < 61 else GOOD) as server:
        assert await ask(chat_with(server)) == "yes"


async def test_a_limit_that_never_clears_costs_the_step_and_not_the_run():
    async with stand_in(in_turn(QWEN_MINUTE)) as server:
        assert await setback_of(chat_with(server)) == "busy"
    assert len(server.calls) == client.LIMITED_SENDS


@pytest.mark.parametrize("finish", ["insufficient_system_resource", "aborted", "error"])
async def test_an_unfinished_reply_is_never_used(finish):
    async with stand_in(in_turn(Reply('{"answer": "no"}', finish=finish), GOOD)) as server:
        assert await ask(chat_with(server)) == "yes"


async def test_a_stream_that_closes_without_saying_why_is_unfinished():
    piece = 'data: {"choices": [{"delta": {"content": "{\\"answer\\": \\"no\\"}"}}]}\n\n'
    said = Said(piece + "data: [DONE]\n\n", headers={"Content-Type": "text/event-stream"})
    async with Server({"*": said}) as server:
        assert await setback_of(chat_with(server)) == "unreachable"


async def test_a_refusal_that_names_a_field_already_left_out_ends():
    async with stand_in(in_turn(Refusal(400, "stream_options is not allowed"))) as server:
        assert await setback_of(chat_with(server)) == "refused"
    assert len(server.calls) == 3


def test_no_order_of_refusals_goes_round():
    words = ("max_completion_tokens", "temperature", "stream_options", "stream", "schema", "?")
    for refusals in product(words, repeat=3):
        profile, seen = Profile(), []
        while profile:
            assert profile not in seen
            seen.append(profile)
            profile = profile.after(refusals[len(seen) % 3])


async def test_a_wait_in_the_servers_queue_is_no_stall():
    async def queued(_call):
        await asyncio.sleep(1)
        return GOOD

    async with stand_in(queued) as server:
        assert await ask(chat_with(server, stall_seconds=0.5)) == "yes"
    assert len(server.calls) == 1


async def test_a_temperature_is_sent_unless_it_is_refused_or_set():
    def reasoning(call):
        return Refusal(400, "'temperature' is unsupported") if "temperature" in call.body else GOOD

    async with stand_in(reasoning) as server:
        await ask(chat_with(server))
    assert [call.body.get("temperature") for call in server.calls] == [0.2, None]
    assert "response_format" in server.calls[1].body
    async with stand_in(in_turn(GOOD)) as server:
        await ask(chat_with(server, extra={"temperature": 0.7}))
    assert server.calls[0].body["temperature"] == 0.7


async def test_the_environments_openai_account_is_told_to_no_other_server(monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "of-another-account")
    async with stand_in(in_turn(GOOD)) as server:
        await ask(chat_with(server, key=None))
    sent = set(server.calls[0].headers)
    assert sent == {"host", "accept", "content-type", "content-length", "user-agent"}


def test_neither_the_presets_nor_the_manual_offer_deepseeks_retired_model():
    offered = [preset.model for preset in PRESETS]
    offered += [page.read_text() for page in (ROOT / "docs").rglob("*.md")]
    assert not any("deepseek-chat" in each for each in offered)
    assert sum("deepseek-flash" in each for each in offered) > 1


async def test_a_model_may_think_for_a_minute_before_it_plans(tmp_path, monkeypatch):
    """While it thinks, the event loop's clock is put forward a second at a time."""
    loop, ahead, monotonic = asyncio.get_running_loop(), [0], time.monotonic
    monkeypatch.setattr(loop, "time", lambda: monotonic() + ahead[0])
    parts = ["What is the ferry fare?", "Who runs the ferry?"]

    async def thinking(_call):
        for _ in range(60):
            ahead[0] += 1
            await asyncio.sleep(0.001)
        return {"research_type": "concept", "sub_questions": [{"text": text} for text in parts]}

    async with (
        stand_in(thinking) as server,
        bench(tmp_path, lease_seconds=3600, **server.settings) as desk,
    ):
        library = await desk.library({"ferry.md": "The fare is 3 euros."})
        task = Task("Tell me about the ferry fare and who runs the ferry.", library_ids=(library,))
        record = await desk.desk.records.create(desk.user, task)
        desk.desk.runs.runtime = SimpleNamespace(bus_is_ready=True, nudge=lambda: None)
        planning = asyncio.create_task(desk.desk.planning.plan(desk.user, record.id, clarify=False))
        while not (planning.done() or await desk.due()):
            await asyncio.sleep(0.01)
        await desk.drain()
        await planning
        assert [part.text for part in (await desk.record(record.id)).plan.sub_questions] == parts


def test_the_sdk_is_not_imported_until_a_model_is_called():
    code = "import sys, factdesk.agents.roles.writer.handler; sys.exit('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
