import pytest
from msgspec.structs import replace

from factdesk.agents.roles.planner.clarify import open_questions, with_answers
from factdesk.contracts.chapter import ChapterContract
from factdesk.contracts.claims import Shortfall
from factdesk.contracts.errors import BadInput, WrongState
from factdesk.contracts.task import Plan, SubQuestion, Task
from factdesk.contracts.work import Planned
from tests.agents.runtime.scripted import finished


def asked(task, rounds=(), web=False):
    return [question.id for question in open_questions(task, rounds, can_search_web=web)]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("近年来我省的粮食产量是多少？", ["period", "region"]),
        ("How did rents change in recent years?", ["period"]),
        ("How did rents change recently, since 2020?", []),
        ("日本市场的规模有多大？", []),
        ("行政复议的申请期限是多久？", []),
    ],
)
def test_only_a_vague_boundary_is_asked_about(question, expected):
    assert asked(Task(question)) == expected


def test_deep_mode_asks_more_in_rounds_and_nothing_twice():
    task = Task("近年来我市的就业情况", "deep", "speech_draft", library_ids=("lib",))
    assert asked(task, web=True) == ["period", "region"]
    assert asked(task, [["period", "region"]], web=True) == ["audience", "material"]
    assert asked(task, [["period", "region"], ["audience", "material"]], web=True) == []
    assert asked(task.changed(mode="quick"), [["period", "region"]], web=True) == []


def test_answers_take_the_vague_words_place():
    task = Task("How did rents in our city change in recent years?")
    answered = with_answers(task, {"period": "2020-2024", "region": "Neverport", "material": "web"})
    assert answered.question == "How did rents in Neverport change in 2020-2024?"
    assert answered.web


async def test_the_planner_asks_then_plans_and_never_blocks_a_script(desk):
    async def new():
        return (await desk.desk.records.create(desk.user, Task("近年来粮食产量是多少？"))).id

    plan, record_id = desk.desk.planning.plan, await new()
    record = await plan(desk.user, record_id)
    assert (record.status, record.summary) == ("clarifying", "等待补充说明")
    record = await plan(desk.user, record_id, answers={"period": "2024年"})
    assert (record.status, record.questions) == ("planned", ())
    assert "2024年" in record.plan.sub_questions[0].text
    assert (await plan(desk.user, await new(), clarify=False)).status == "planned"
    unanswered = await plan(desk.user, await new())
    await desk.desk.runs.start(desk.user, unanswered.id)
    await desk.drain()
    assert (await desk.record(unanswered.id)).status == "completed"


async def test_an_edited_plan_is_checked_and_a_changed_task_drops_it(desk):
    record = await desk.desk.records.create(desk.user, Task("Why?"))
    twice = Plan((SubQuestion("q1", "One?"), SubQuestion("q1", "Two?")))
    for wrong in (Plan(()), twice, Plan((SubQuestion("q1", " "),))):
        with pytest.raises(BadInput):
            await desk.desk.planning.replace_plan(desk.user, record.id, wrong)
    mine = Plan((SubQuestion("mine", "What is the bridge like?"),))
    assert (await desk.desk.planning.replace_plan(desk.user, record.id, mine)).plan == mine
    record = await desk.desk.records.replace_task(desk.user, record.id, Task("How?", topic="Ways"))
    assert (record.status, record.plan, record.title) == ("draft", None, "Ways")
    with pytest.raises(WrongState, match="regenerate"):
        await desk.desk.records.replace_task(desk.user, (await finished(desk)).id, Task("How?"))


async def test_a_chapters_goals_become_sub_questions(desk):
    chapter = ChapterContract(goals=("Explain how tolls are set",))
    record = await desk.research("Bridges", template="chapter", chapter=chapter)
    assert any("tolls" in part.text for part in record.plan.sub_questions)


async def test_a_fall_back_while_planning_reaches_the_report(desk):
    planner = desk.handlers["planner"]

    async def falls_back(request, job):
        result = await planner(request, job)
        told = (Shortfall("plan_by_rules", "some model", "slow"),)
        return replace(result, shortfalls=told) if isinstance(result, Planned) else result

    desk.handlers["planner"] = falls_back
    record = await desk.desk.records.create(desk.user, Task("Why?"))
    async with desk.db.write() as connection:
        await desk.desk.runs.begin(connection, record, "plan")
    await desk.drain()
    await desk.desk.runs.start(desk.user, record.id)
    await desk.drain()
    [shortfall] = (await desk.package(record)).content.unknowns.shortfalls
    assert shortfall.kind == "plan_by_rules"
