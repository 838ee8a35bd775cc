from msgspec.structs import replace

from factdesk.contracts import work
from factdesk.contracts.review import Finding
from factdesk.gateway.services import diagnostics
from factdesk.store import packages
from tests.agents.runtime.scripted import check

ONE_FILE = {"bridge.md": "The bridge is made of stone.", "torn.docx": b"PK torn"}


async def test_coverage_staleness_and_returns(office, author, editor, stranger, monkeypatch):
    sound, partial = await author.finished(), await author.finished(ONE_FILE)
    await stranger.draft("Why?")
    await editor.decide(partial, "return", reason="隧道呢？")
    await author.upload(sound.task.library_ids[0], {"tunnel.md": "The tunnel is closed."})

    one = await author.get(f"/records/{partial.id}/diagnostics")
    assert {name: count for name, count in one["coverage"].items() if count} == {
        "answered": 1,
        "unanswered": 1,
        "claims": 1,
        "claims_with_one_source": 1,
        "sources_cited": 1,
        "unread_files": 1,
    }
    assert (one["rework"]["rounds"], one["rework"]["seconds"]) == (0, 0)
    assert [(r["person"], r["reason"]) for r in one["returns"]] == [(editor.name, "隧道呢？")]

    monkeypatch.setattr(diagnostics, "RECORDS_AT_ONCE", 1)
    every = await editor.get("/diagnostics")
    assert (every["records"], every["with_report"], every["coverage"]["answered"]) == (3, 2, 3)
    assert every["stale_inputs"] == {"records": 1, "sources": 1, "steps": 0}
    assert every["decisions"] == {"return": 1}
    assert (await editor.get("/diagnostics", review_state="stale_input"))["records"] == 1
    theirs = await stranger.get("/diagnostics")
    assert (theirs["records"], theirs["with_report"], theirs["returns"]) == (1, 0, [])
    assert (await stranger.refused("GET", f"/records/{sound.id}/diagnostics"))[0] == 404


async def test_a_sentence_that_was_stopped_is_still_counted(office, author):
    async def reject_the_tunnel(request, job):
        doubted = {s.id for s in request.draft.sentences() if "tiles" in s.text}
        return work.Checked(
            tuple(
                replace(v, verdict="reject") if v.sentence_id in doubted else v
                for v in (await check(request, job)).verdicts
            )
        )

    office.bench.handlers["fact_checker"] = reject_the_tunnel
    record = await author.finished()
    found = await author.get(f"/records/{record.id}/diagnostics")
    assert (found["verdicts"]["reject"], found["verdicts_ever"]["reject"]) == (0, 1)
    checks = [step for step in await office.bench.history(record) if step.step == "check"]
    assert found["rework"]["rounds"] == len(checks) - 1 > 0
    assert 0 < found["rework"]["seconds"] < found["rework"]["all_seconds"]


async def test_a_finding_that_comes_back_is_counted_as_reopened(office, author):
    record = await author.finished()
    content = (await office.bench.package(record)).content
    async with office.db.write() as connection:
        for closed in (False, True, True, False, False):
            finding = Finding("f", "check", "wording", "should_fix", "Long.", "Cut.", closed=closed)
            added = await packages.add(connection, replace(content, findings=(finding,)))
        await packages.show(connection, added)
    found = (await author.get(f"/records/{record.id}/diagnostics"))["findings"]
    assert (found["still_open"], found["reopened"]) == (1, 1)
