"""The client against each fault of a chat endpoint."""

import asyncio
import json
import logging
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from factdesk.agents.llm.client import Prompt
from factdesk.agents.llm.failures import BadReply, ModelFailed
from factdesk.agents.llm.health import check_endpoints
from factdesk.agents.llm.replies import parse, plain, strict_schema, without_links
from factdesk.agents.settings import Settings, load_settings
from factdesk.contracts.errors import BadInput, SetupNeeded
from tests.agents.roles.writer.prose.endpoint import KEY, Refusal, Reply, in_turn, stand_in
from tests.agents.roles.writer.prose.jobs import MemoryJob, chat_with

GOOD = '{"answer": "yes"}'


class Answer(BaseModel):
    answer: str
    note: str = ""


async def ask(chat, prompt_for=lambda _: Prompt("Reply in json.", "{}")):
    found = await chat.ask(prompt_for, lambda text, _: parse(text, Answer), strict_schema(Answer))
    return found.answer


async def setback_of(chat):
    with pytest.raises(ModelFailed) as failed:
        await ask(chat)
    return failed.value.setback


@pytest.mark.parametrize(
    "reply",
    [
        f'<think>Is it {{"answer": "no"}}?</think>{GOOD}',
        f'Perhaps {{"answer": "no"}}.</think>\n{GOOD}',
        f"Sure! Here it is:\n```json\n{GOOD}\n```\nAnything else {{like this}}?",
        '{"answer": "yes", "note": "C:\\docs\\_x \\ 5\\%"}',
        '{"answer": "yes", "note": "two\nlines \u2028 and "quotes" inside",}',
        "{'answer': 'yes'}",
        Reply(GOOD, whole=True),
        Reply(GOOD, delta={"reasoning_content": '{"answer": "no"}'}),
    ],
)
async def test_an_untidy_reply_is_read_without_asking_again(reply):
    async with stand_in(in_turn(reply)) as server:
        assert await ask(chat_with(server)) == "yes"
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("first", "told"),
    [
        ("The answer is yes.", "no JSON object"),
        ('{"reply": "yes"}', "answer: Field required"),
        ("<think>still thinking", "empty"),
        ('{"note": {}, "answer": "half a sente', "not well formed"),
        (Reply('{"answer": "no"}', finish="length"), "cut off"),
    ],
)
async def test_a_bad_reply_is_asked_again_with_its_fault(first, told):
    async with stand_in(in_turn(first, GOOD)) as server:
        assert await ask(chat_with(server)) == "yes"
    assert told in server.calls[1].user


async def test_asking_again_is_bounded_and_a_cut_reply_gets_more_room():
    async with stand_in(in_turn(Reply("{", finish="length"))) as server:
        assert await setback_of(chat_with(server, reply_tokens=500)) == "cut_off"
    assert [call.body["max_tokens"] for call in server.calls] == [500, 1000, 2000]


@pytest.mark.parametrize("status", [408, 409, 429, 500, 503])
async def test_a_busy_server_is_tried_again_at_no_cost(status):
    job = MemoryJob()
    async with stand_in(in_turn(Refusal(status), GOOD)) as server:
        assert await ask(chat_with(server, job)) == "yes"
    assert [(c.ending, c.prompt_tokens > 0) for c in job.calls] == [("busy", False), ("done", True)]


async def test_the_wait_that_a_server_asks_for_is_kept():
    times = []
    answers = in_turn(Refusal(429, headers={"retry-after-ms": 300, "Retry-After": 50}), GOOD)
    async with stand_in(lambda call: times.append(time.monotonic()) or answers(call)) as server:
        await ask(chat_with(server))
    assert times[1] - times[0] >= 0.3


@pytest.mark.parametrize(
    ("answer", "setback", "calls"),
    [
        (Refusal(503), "busy", 4),
        (Refusal(429, headers={"Retry-After": "Fri, 01 Jan 2100 00:00:00 GMT"}), "busy", 1),
        (Reply('{"answer": "no"}', finish=None), "unreachable", 4),
        (Reply('{"answer": "no"}', stall=True), "slow", 2),
        (Reply("", delta={"refusal": "I cannot help."}), "refused", 1),
        (Refusal(400, "bad request"), "refused", 2),
        ("No.", "bad_reply", 3),
    ],
)
async def test_a_lasting_fault_ends_with_its_cause(answer, setback, calls):
    stall = 0.5 if setback == "slow" else 60
    async with stand_in(in_turn(answer)) as server:
        assert await setback_of(chat_with(server, stall_seconds=stall)) == setback
    assert len(server.calls) == calls


async def test_a_server_that_has_gone_is_unreachable():
    async with stand_in(in_turn(GOOD)) as server:
        chat = chat_with(server)
    assert await setback_of(chat) == "unreachable"


@pytest.mark.parametrize(
    "refusal",
    [
        Refusal(401, f"Incorrect API key provided: {KEY}, also sk-sta***cdef"),
        Refusal(404, "The model `stand-in` does not exist", "model_not_found"),
        Refusal(400, "Model Not Exist"),
        Refusal(402, "Insufficient Balance"),
    ],
)
async def test_a_wrong_key_or_name_fails_at_once_with_the_reason_and_without_the_key(
    refusal, caplog
):
    caplog.set_level(logging.DEBUG)
    async with stand_in(in_turn(refusal)) as server:
        with pytest.raises(SetupNeeded, match=refusal.message[:9]) as failed:
            await ask(chat_with(server))
    assert len(server.calls) == 1
    assert server.calls[0].headers["authorization"] == f"Bearer {KEY}"
    assert "sk-sta" not in str(failed.value) + caplog.text


async def test_a_key_that_the_model_repeats_goes_no_further():
    async with stand_in(in_turn({"answer": KEY})) as server:
        assert await ask(chat_with(server)) == "[key]"


async def test_the_request_is_made_plainer_until_it_is_taken_and_stays_so():
    def fussy(call):
        if "max_tokens" in call.body:
            return Refusal(400, "'max_tokens' is not supported. Use 'max_completion_tokens'.")
        if call.body["response_format"]["type"] == "json_schema":
            return Refusal(400, "This response_format type is unavailable now")
        return (
            Refusal(422, "unknown field stream_options") if "stream_options" in call.body else GOOD
        )

    async with stand_in(fussy) as server:
        chat = chat_with(server, extra={"thinking": {"type": "disabled"}})
        assert [await ask(chat), await ask(chat)] == ["yes", "yes"]
    assert len(server.calls) == 5
    assert server.calls[-1].body["thinking"] == {"type": "disabled"}
    schema = server.calls[0].body["response_format"]["json_schema"]["schema"]
    assert (schema["required"], schema["additionalProperties"]) == (["answer", "note"], False)


@pytest.mark.parametrize(
    "message", ["This model's maximum context length is 4096 tokens.", "exceed_context_size_error"]
)
async def test_a_prompt_is_shrunk_to_a_window_that_was_not_declared(message):
    def small(call):
        return (
            Refusal(400, message) if len(call.user) / 4 + call.body["max_tokens"] > 4096 else GOOD
        )

    async with stand_in(small) as server:
        chat = chat_with(server)
        assert await ask(chat, lambda room: Prompt("json", "x" * 3 * min(room - 20, 9000))) == "yes"


async def test_a_prompt_that_was_cut_in_silence_is_warned_of():
    job, reply = MemoryJob(), Reply(GOOD, usage={"prompt_tokens": 500, "completion_tokens": 5})
    async with stand_in(in_turn(reply)) as server:
        await ask(chat_with(server, job), lambda _: Prompt("json", "word " * 5000))
    assert "context_tokens" in job.events[0].message


async def test_tokens_and_cost_are_the_providers_and_the_rest_is_given_back():
    job, reply = MemoryJob(10_000), Reply(GOOD, usage={"prompt_tokens": 30, "completion_tokens": 5})
    async with stand_in(in_turn(reply)) as server:
        await ask(chat_with(server, job, input_price=2, output_price=8))
    (call,) = job.calls
    assert (call.prompt_tokens, call.completion_tokens, call.estimated) == (30, 5, False)
    assert (call.cost, job.tokens) == (pytest.approx(100 / 1e6), 10_000 - 35)


async def test_a_stopped_call_is_recorded():
    job, heard = MemoryJob(), asyncio.Event()

    async def listener(_text):
        heard.set()

    async with stand_in(in_turn(Reply("half of it", stall=True))) as server:
        asking = chat_with(server, job).ask(
            lambda _: Prompt("a", "b"), print, None, lambda: listener
        )
        task = asyncio.create_task(asking)
        await heard.wait()
        task.cancel()
        await asyncio.wait([task])
    (call,) = job.calls
    assert (call.ending, call.estimated) == ("stopped", True) and call.completion_tokens > 0


async def test_the_budget_caps_the_reply_and_then_stops_calls():
    async with stand_in(in_turn(GOOD)) as server:
        await ask(chat_with(server, MemoryJob(1000)))
        assert await setback_of(chat_with(server, MemoryJob(100))) == "budget"
    assert [900 < call.body["max_tokens"] < 1000 for call in server.calls] == [True]


async def test_the_doctor_says_which_endpoints_answer():
    def respond(call):
        return "OK" if call.body["model"] == "good" else Refusal(401, f"bad key {KEY}")

    async with stand_in(respond) as server:
        listed = {name: {"url": server.url, "model": name, "key": KEY} for name in ("good", "bad")}
        good, bad = await check_endpoints(Settings(llms=listed))
    assert (good.name, good.problem) == ("good", "")
    assert "401: bad key [key]" in bad.problem


def test_links_and_marks_are_codes_to_write():
    text = "**See** [the report](https://made.up/x) [E1, E2] (E3), "
    text += "www.made.up/y or 见made.gov.cn/a页 [3]."
    assert without_links(plain(text)) == "See the report, … or 见…页."
    assert plain("Output (2024) rose 5% in zone (3).") == "Output (2024) rose 5% in zone (3)."


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text(alphabet='{}[]":,\\ answer1\n'))
def test_any_reply_is_a_value_or_a_bad_reply(text):
    try:
        assert isinstance(parse(text, Answer).answer, str)
    except BadReply as bad:
        assert str(bad)


TOML = """
[llms.big]
url = "http://127.0.0.1:1/v1/"
model = "big-1"
key_variable = "BIG_KEY"
[llms.small]
url = "http://127.0.0.1:2/v1"
model = "small-1"
[llms.chat]
url = "http://127.0.0.1:3/v1"
model = "chat-1"
research = false
[llm_roles]
planner = "small"
"""


def loaded(tmp_path, monkeypatch, toml):
    (tmp_path / "factdesk.toml").write_text(toml)
    monkeypatch.setenv("FACTDESK_HOME", str(tmp_path))
    return load_settings()


def test_the_task_chooses_before_the_role_and_the_role_before_the_list(tmp_path, monkeypatch):
    chosen = loaded(tmp_path, monkeypatch, TOML).endpoint_for
    assert [chosen("planner").model, chosen("writer").model] == ["small-1", "big-1"]
    assert [chosen("planner", "big").model, chosen("writer", "none")] == ["big-1", None]
    with pytest.raises(BadInput, match="choose from big, small, none"):
        chosen("writer", "chat")
    with pytest.raises(SetupNeeded, match="BIG_KEY"):
        chosen("writer").secret()
    assert Settings(home=tmp_path).endpoint_for("writer") is None


def test_the_environments_model_comes_first(tmp_path, monkeypatch):
    for name, value in {"URL": "http://127.0.0.1:4/v1", "MODEL": "env-1", "KEY": KEY}.items():
        monkeypatch.setenv(f"FACTDESK_LLM_{name}", value)
    found = loaded(tmp_path, monkeypatch, TOML)
    assert (found.endpoint_for("writer").model, found.endpoint_for("writer").secret()) == (
        "env-1",
        KEY,
    )
    assert KEY not in repr(found) + json.dumps(found.model_dump(mode="json"))


@pytest.mark.parametrize(
    ("toml", "named"),
    [
        ('llm_url = "http://127.0.0.1:1/v1"', "llm_model"),
        ('llm_url = "localhost:11434"\nllm_model = "m"', "http://"),
        ('llm_url = "http://me:hunter2@127.0.0.1/v1"\nllm_model = "m"', "no password"),
        (TOML + 'writer = "chat"', "llm_roles.writer"),
        (TOML.replace("research =", "reserch ="), "llms.chat.reserch"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, monkeypatch, toml, named):
    with pytest.raises(BadInput, match=named) as failed:
        loaded(tmp_path, monkeypatch, toml)
    assert "hunter2" not in str(failed.value)
