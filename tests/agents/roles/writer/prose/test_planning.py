"""The plan: by rules, by a model, and by rules again when the model fails."""

from datetime import date

import pytest

from factdesk.agents.roles.planner.angles import research_type
from factdesk.agents.roles.planner.plan import plan
from factdesk.agents.roles.planner.proposal import plan_by_rules, propose
from factdesk.contracts.task import Task
from factdesk.contracts.work import PlanRequest
from tests.agents.roles.writer.prose.endpoint import Reply, in_turn, stand_in
from tests.agents.roles.writer.prose.jobs import MemoryJob, chat_with

TODAY = date(2026, 6, 1)
QUESTION = "How good are heat pumps today?"
PARTS = [f"{start} heat pumps?" for start in ("How efficient are", "Who makes", "What limits")]


def proposal(*parts):
    return {
        "research_type": "technical",
        "time_sensitive": True,
        "sub_questions": [{"text": part, "queries": ["COP https://made.up"]} for part in parts],
        "opposing_query": "heat pump failures",
    }


async def planned(*answers, seconds=60, job=None, **task):
    async with stand_in(in_turn(*answers)) as server:
        request = PlanRequest(Task(QUESTION, "deep", **task))
        return await propose(request, chat_with(server, job), TODAY, seconds), server.calls


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("How do battery and hydrogen buses compare?", "comparison"),
        ("行政复议和行政诉讼有什么区别？", "comparison"),
        ("How has ferry traffic changed?", "trend"),
        ("新能源汽车的发展趋势", "trend"),
        ("Should the council buy a second ferry?", "decision"),
        ("储能电池的市场有多大？", "market"),
        ("How does the Raft protocol work?", "technical"),
        ("市场监管部门的职责是什么？", "concept"),
        ("What is a heat pump?", "concept"),
    ],
)
def test_rules_tell_the_research_type(question, kind):
    assert research_type(question) == kind


async def test_rules_add_queries_for_outside_searches_and_none_for_a_library():
    question = "最新的 Raft 算法是如何实现的？"
    inside = PlanRequest(Task(question, library_ids=("lib",)))
    assert (await plan_by_rules(inside, TODAY)).plan.sub_questions == (
        (await plan(inside)).plan.sub_questions
    )
    (part,) = (await plan_by_rules(PlanRequest(Task(question, web=True)), TODAY)).plan.sub_questions
    dated, english, opposing = part.queries[-3:]
    assert dated.endswith("2026") and english == "Raft" and "争议" in opposing


async def test_a_models_plan_keeps_the_users_words_and_gets_the_year_and_the_other_side():
    result, calls = await planned(proposal(*PARTS), web=True)
    parts = result.plan.sub_questions
    assert [part.text for part in parts] == PARTS and result.plan.research_type == "technical"
    assert parts[0].queries == ("COP", QUESTION, "How efficient are heat pumps 2026")
    assert parts[-1].queries[-1] == "heat pump failures"
    assert "2026-06-01" in calls[0].instructions and not result.shortfalls


@pytest.mark.parametrize(
    "heading",
    [
        "Heat pumps explode.",
        "Heat pumps explode. What can be done?",
        "Why do heat pumps explode?",
        "What followed the 2019 ban on heat pumps?",
        "Who at Acme hid the heat pump faults?",
        "Are heat pumps on made-up.com?",
        "What is the capital?",
    ],
)
async def test_a_heading_that_asserts_or_strays_is_dropped(heading):
    result, _ = await planned(proposal(heading, *PARTS))
    assert [part.text for part in result.plan.sub_questions] == PARTS


async def test_a_first_step_is_no_figure():
    first = "How is a first heat pump installed?"
    result, _ = await planned(proposal(first, *PARTS))
    assert result.plan.sub_questions[0].text == first


async def test_a_deep_plan_has_three_to_six_parts():
    verbs = ["aids", "cools", "drives", "heats", "hurts", "runs", "sells"]
    many = [f"What {word} heat pumps?" for word in verbs]
    result, calls = await planned(proposal(*PARTS[:2]), proposal(*many))
    assert len(result.plan.sub_questions) == 6 and "at least 3" in calls[1].user


@pytest.mark.parametrize(
    ("answer", "seconds", "cause"),
    [("No.", 60, "bad_reply"), (Reply("{", stall=True), 0.3, "slow")],
)
async def test_a_failing_or_slow_model_gives_way_to_the_rules(answer, seconds, cause):
    job = MemoryJob()
    result, _ = await planned(answer, seconds=seconds, job=job)
    assert [part.text for part in result.plan.sub_questions] == [QUESTION]
    assert [(s.kind, s.detail) for s in result.shortfalls] == [("plan_by_rules", cause)]
    assert "planning by rules" in job.events[-1].message
    assert "started" not in [call.ending for call in job.calls]


@pytest.mark.parametrize(
    ("question", "searched", "words"),
    [
        ("Summarize the hearing in about 500 words.", "Summarize the hearing.", 625),
        ("How did ferries do? About 1,200 words.", "How did ferries do?", 1500),
        ("总结一下这份报告，3000字左右", "总结一下这份报告", 1875),
        ("Is there a limit of 900 words?", "Is there a limit of 900 words?", 600),
        ("摘要不得超过多少字？是3000字吗？", "摘要不得超过多少字？是3000字吗？", 600),
    ],
)
def test_a_length_in_the_question_is_allowed_for_and_not_searched_for(question, searched, words):
    task = Task(question)
    assert (task.subject_matter, task.word_budget) == (searched, words)
    assert task.changed(max_words=50).word_budget == 50
