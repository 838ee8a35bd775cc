import pytest

from factdesk.contracts.editing import Edit
from factdesk.contracts.errors import NotFound, WrongState
from tests.agents.runtime.scripted import FILES, finished, stated
from tests.gateway.services.editing.actions import (
    BRIDGE,
    TUNNEL,
    claims,
    decide,
    edit,
    searched,
    state,
)

STEEL = "The bridge is made of steel."


async def test_a_rerun_changes_one_section_and_the_old_report_stays_meanwhile(desk):
    record = await finished(desk, template="chapter")
    before = await desk.report(record)
    await desk.upload(record.task.library_ids[0], {"bridge.md": STEEL, "tunnel.md": "It is shut."})
    await desk.desk.reruns.section(desk.user, record.id, "topic-q1", "stress the material")
    await desk.drain(until="gate")
    assert (await desk.report(record)).digest == before.digest
    await desk.drain()
    after = await desk.report(record)
    assert (after.version, await searched(desk, record)) == (2, ["q1"])
    assert await stated(desk, record) == [STEEL, TUNNEL]
    assert [item.kind for item in after.open_items] == ["source_changed"]
    assert {s.id for s in after.sources} == {
        c.source_id for s in after.sentences() for c in s.citations
    }


async def test_any_section_can_be_rerun_and_each_success_is_a_version(desk):
    record = await finished(desk, template="briefing_outline")
    first = await desk.report(record)
    for version, section in enumerate(first.sections, 2):
        await desk.desk.reruns.section(desk.user, record.id, section.id)
        await desk.drain()
        report = await desk.report(record)
        assert (report.version, report.sections) == (version, first.sections)
    with pytest.raises(NotFound):
        await desk.desk.reruns.section(desk.user, record.id, "nowhere")


@pytest.mark.parametrize("ending", ["failed", "cancelled"])
async def test_a_rerun_that_does_not_finish_leaves_the_record_completed(desk, ending):
    record = await finished(desk)

    async def broken(request, job):
        raise OSError("no luck")

    desk.handlers["fact_checker"] = broken
    await desk.desk.reruns.section(desk.user, record.id, "answer")
    if ending == "cancelled":
        await desk.desk.runs.cancel(desk.user, record.id)
    await desk.drain()
    after = await desk.record(record.id)
    assert (after.status, after.latest_run.status, after.package_version) == (
        "completed",
        ending,
        1,
    )
    assert bool(after.last_error) == (ending == "failed")
    assert after.review_state == "ready_for_human_review"


async def test_a_rerun_does_not_put_back_what_the_author_deleted(desk):
    record = await finished(desk)
    await edit(desk, record, Edit("delete_sentence", (await claims(desk, record))[0].id))
    for _ in range(2):
        await desk.desk.reruns.section(desk.user, record.id, "answer")
        await desk.drain()
        assert await stated(desk, record) == [TUNNEL]


async def test_a_refresh_redoes_only_what_is_stale_and_needs_a_new_signature(desk):
    record = await finished(desk)
    await decide(desk, record, "accept")
    with pytest.raises(WrongState, match="no source"):
        await desk.desk.reruns.refresh(desk.user, record.id)
    await desk.upload(record.task.library_ids[0], {"bridge.md": STEEL})
    await desk.desk.reruns.refresh(desk.user, record.id)
    await desk.drain()
    assert (await stated(desk, record), await searched(desk, record)) == ([STEEL, TUNNEL], ["q1"])
    assert await state(desk, record) == "ready_for_human_review"


@pytest.mark.parametrize(
    ("new", "expected"), [(f"Rebuilt. {BRIDGE}", "ready_for_human_review"), (STEEL, "stale_input")]
)
async def test_a_refresh_keeps_a_section_that_a_person_edited(desk, new, expected):
    record = await finished(desk)
    await edit(desk, record, Edit("edit_sentence", (await claims(desk, record))[0].id, BRIDGE[:-1]))
    await desk.upload(record.task.library_ids[0], {"bridge.md": new})
    await desk.desk.reruns.refresh(desk.user, record.id)
    await desk.drain()
    assert await stated(desk, record) == [BRIDGE[:-1], TUNNEL]
    assert await state(desk, record) == expected


async def test_regenerating_reuses_the_plan_and_the_wishes(desk):
    first = await finished(desk)
    await desk.desk.conversation.say(desk.user, first.id, "Keep it short.")
    second = await desk.desk.records.regenerate(desk.user, first.id, "deep", "Name the builders.")
    third = await desk.desk.records.regenerate(desk.user, first.id)
    assert (second.status, second.plan, second.task.mode) == ("planned", first.plan, "deep")
    assert second.task.guidance == "Keep it short.\nName the builders."
    family = [(r.version_no, r.parent_record_id, r.root_record_id) for r in (second, third)]
    assert family == [(2, first.id, first.id), (3, first.id, first.id)]


async def test_a_section_becomes_a_task(desk):
    record = await finished(desk, FILES, template="chapter")
    new = await desk.desk.records.from_section(desk.user, record.id, "topic-q2")
    assert (new.status, new.task.question) == ("draft", "tunnel")
    assert new.task.library_ids == record.task.library_ids
