"""What follow-ups remember, and what feedback changes."""

import json

import pytest

from factdesk.contracts.story.graph import Carried
from factdesk.gateway.services.conversation import Background
from tests.agents.roles.writer.prose.runs import Outcome, running
from tests.agents.roles.writer.prose.test_runs import (
    CARRIED,
    FILES,
    FOG,
    GOOD_ANSWER,
    GOOD_FINDING,
    QUESTION,
    ROOM,
    ROOMY,
    Sceptic,
    faithful,
    say,
)


@pytest.fixture
async def first(tmp_path):
    model, passages = faithful([say(ROOMY, "room")]), {"q1": [CARRIED, FOG, ROOM]}
    async with running(tmp_path, QUESTION, FILES, passages, model, Sceptic()) as done:
        yield done


async def tell(first, text, **options):
    """The calls that it causes."""
    desk, before = first.desk, len(first.server.calls)
    await desk.desk.conversation.say(desk.user, first.record.id, text, **options)
    await desk.drain()
    return first.server.calls[before:]


async def test_a_follow_up_knows_every_earlier_exchange_and_wish(first):
    await tell(first, "What about the Kittiwake?")
    await tell(first, "Keep it plain.")
    await tell(first, "Was there fog?")
    calls = await tell(first, "And how big is that boat?")
    assert [call.step for call in calls] == ["plan", "outline", "document"]
    for call in calls:
        turns = call.material["conversation"]
        asked = [turn["asked"] for turn in turns]
        assert asked == [QUESTION, "What about the Kittiwake?", "Was there fog?"]
        assert all(GOOD_ANSWER in turn["answered"] for turn in turns)
        assert call.material["wishes"]["guidance"] == "Keep it plain."


async def test_a_follow_ups_plan_may_name_what_only_an_earlier_answer_did(first):
    first.server.respond.parts = ["How big is the Kittiwake?"]
    calls = await tell(first, "How big is that boat?")
    assert calls[1].material["needs"] == {"q1": "How big is the Kittiwake?"}


async def test_an_answer_that_drew_on_something_brought_along_is_not_passed_on(first):
    await tell(first, "Any news?", background=Background((Carried("item", "A note", ()),)))
    plan, *_ = await tell(first, "Was there fog?")
    assert plan.material["conversation"][1] == {"asked": "Any news?", "answered": ""}


async def test_feedback_on_length_and_order_is_obeyed_though_the_writer_runs_on(first):
    def obliging(call):
        if call.step != "outline":
            return model(call)
        assert f"version of {first.words:.0f} words" in call.instructions
        findings, answer = reversed(model(call)["sections"])
        return {"sections": [findings | {"words": 20}, answer | {"words": 20}]}

    more = [say(ROOMY, "room"), say("Cancellations numbered 112 in 2024.", "Fog")]
    model, desk, feedback = faithful(more), first.desk, "Shorter, and the fog first."
    first.server.respond = obliging
    record = await desk.desk.records.regenerate(desk.user, first.record.id, feedback=feedback)
    await desk.desk.runs.start(desk.user, record.id)
    await desk.drain()
    second = await Outcome().load(desk, first.server, record)
    assert [section.id for section in second.report.sections] == ["findings", "answer"]
    assert second.texts("findings") == [GOOD_FINDING, ROOMY]
    assert feedback in json.dumps(first.server.calls[-1].material["wishes"])
