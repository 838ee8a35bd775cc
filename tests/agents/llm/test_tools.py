"""One step of a tool conversation, with tool calls and without."""

import pytest
from pydantic import BaseModel

from factdesk.agents.llm.client import Prompt
from factdesk.agents.llm.failures import BadReply
from factdesk.agents.llm.tools import next_calls
from tests.agents.roles.writer.prose.endpoint import Refusal, Reply, in_turn, stand_in
from tests.agents.roles.writer.prose.jobs import chat_with
from tests.agents.sources.stand_ins import Said, Server


class Find(BaseModel):
    """Finds words."""

    words: str


IN_JSON = {"calls": [{"name": "find", "arguments": {"words": "ferry"}}]}


async def step(server):
    return await next_calls(chat_with(server), lambda _: Prompt("Look.", "{}"), {"find": Find})


async def test_tool_calls_that_arrive_in_pieces_are_joined():
    pieces = (
        '{"name": "find", "arguments": "{\\"wor"}',
        '{"arguments": "ds\\": \\"ferry\\"}"}',
        '{"name": "find", "arguments": {"words": "pier"}}',
    )
    deltas = (f'"delta": {{"tool_calls": [{{"function": {piece}}}]}}' for piece in pieces)
    choices = (*deltas, '"finish_reason": "tool_calls"')
    stream = "".join(f'data: {{"choices": [{{{choice}}}]}}\n\n' for choice in choices)
    said = Said(stream, headers={"Content-Type": "text/event-stream"})
    async with Server({"*": said}) as server:
        assert await step(server) == [Find(words="ferry"), Find(words="pier")]
    assert server.asked[0].json["tools"][0]["function"]["description"] == "Finds words."


async def test_a_server_that_refuses_or_ignores_tools_answers_in_json():
    refusal = Refusal(400, "this model does not support tools")
    async with stand_in(lambda call: refusal if "tools" in call.body else IN_JSON) as server:
        assert await step(server) == [Find(words="ferry")]
    assert "- find: Finds words." in server.calls[-1].instructions
    async with stand_in(in_turn(IN_JSON)) as server:
        assert await step(server) == [Find(words="ferry")]


@pytest.mark.parametrize(
    "called", [{"name": "fetch", "arguments": "{}"}, {"name": "find", "arguments": '{"n": 1}'}]
)
async def test_an_unknown_tool_or_argument_is_asked_again_and_never_run(called):
    wrong = Reply("", finish="tool_calls", delta={"tool_calls": [{"function": called}]})
    async with stand_in(in_turn(wrong)) as server:
        with pytest.raises(BadReply):
            await step(server)
    assert len(server.calls) == 3
