"""What the pages say while a run goes on, and after each way in which it can end."""

import re

import pytest

from factdesk.contracts import work
from factdesk.contracts.claims import Shortfall
from factdesk.contracts.editing import Edit
from factdesk.contracts.errors import SetupNeeded
from factdesk.contracts.events import StatusEvent
from factdesk.contracts.task import Task
from factdesk.store import events
from tests.agents.runtime.scripted import FILES, PLAN, finished, started
from tests.gateway.pages.test_report import words_of


async def broken(request, job):
    raise SetupNeeded("the model is missing")


async def rerun_of_the_first_section(site, record):
    section = (await site.bench.report(record)).sections[0]
    path = f"/api/v1/records/{record.id}/sections/{section.id}/rerun"
    assert (await (await site.signed_in()).post(path, json={})).is_success
    return section


async def test_the_panel_names_a_failed_page_by_its_site_and_explains_the_grades(site):
    bench, search = site.bench, site.bench.handlers["searcher"]
    lost = ("https://www.audit.test/2025/review?id=7", "javascript:alert(1)")

    async def searcher(request, job):
        found = await search(request, job)
        failed = tuple(Shortfall("file_unread", url, "the site answered HTTP 403") for url in lost)
        return work.Found(found.candidates, found.sources, shortfalls=failed)

    bench.handlers["searcher"] = searcher
    record = await started(bench)
    await bench.drain(until="verifier")
    page = await (await site.signed_in()).get(f"/research/{record.id}/live")
    assert re.findall(r'href="([^"]+)" target', page.text) == [lost[0]]
    assert "audit.test Not used: the site answered HTTP 403" in words_of(page)
    assert "C Other sites and files" in words_of(page)


async def test_a_file_that_was_read_in_part_is_not_called_unused(site):
    page = "<p>The bridge is made of stone.</p><p><s>It is made of steel.</s></p>"
    record = await finished(site.bench, {"bridge.html": page})
    said = words_of(await (await site.signed_in()).get(f"/research/{record.id}/live"))
    assert "1 read in part" in said and "bridge.html Read without: struck-out text" in said
    assert "could not be used" not in said and "Not used" not in said


async def test_an_editor_is_told_why_an_answer_is_not_shown(site):
    bench = site.bench
    library_id = await bench.library({"bridge.md": FILES["bridge.md"]})
    record = await bench.desk.records.create(bench.user, Task("bridge", library_ids=(library_id,)))
    await bench.desk.runs.start(bench.user, record.id)
    await bench.drain()
    await bench.upload(library_id, {"tunnel.md": "The tunnel hides a quokka."})
    await bench.desk.conversation.say(bench.user, record.id, "tunnel", "question")
    await bench.drain()
    address = f"/research/{record.id}/conversation"
    assert "quokka" in words_of(await (await site.signed_in()).get(address))
    said = words_of(await (await site.signed_in("editor", "editor")).get(address))
    assert "not shared with you" in said and "quokka" not in said


async def test_a_delay_shows_outside_the_fold_and_a_stopped_draft_promises_no_check(site):
    bench, owner = site.bench, await site.signed_in()
    record = await started(bench)
    await bench.drain(until="fact_checker")
    async with bench.db.write() as connection:
        await events.append(connection, record.latest_run.id, [StatusEvent("running", "HTTP 503")])
    page = await owner.get(f"/research/{record.id}/live")
    assert "HTTP 503" in page.text.partition("</details>")[2]

    await bench.desk.runs.cancel(bench.user, record.id)
    stopped = words_of(await owner.get(f"/research/{record.id}"))
    assert "An unfinished draft" in stopped and "changed or taken out" not in stopped


async def test_the_run_after_an_approved_outline_does_not_call_its_parts_unsearched(site):
    bench, owner = site.bench, await site.signed_in()
    record = await finished(bench, approve_outline=True)
    assert (await owner.post(f"/api/v1/records/{record.id}/outline/approve", json={})).is_success
    await bench.drain(until="writer")
    writing = words_of(await owner.get(f"/research/{record.id}/live"))
    assert "Writing" in writing and "0 of 2" not in writing and "Waiting" not in writing
    await bench.drain()
    assert "Not searched" not in words_of(await owner.get(f"/research/{record.id}"))


async def test_a_draft_says_which_part_each_line_is_about(site):
    record = await started(site.bench)
    await site.bench.drain(until="fact_checker")
    page = await (await site.signed_in()).get(f"/research/{record.id}/live")
    assert f"tunnel {FILES['tunnel.md']}" in words_of(page).partition("A draft")[2]


async def test_a_plan_says_when_the_model_did_not_make_it(site):
    bench = site.bench

    async def planner(request, job):
        return work.Planned(PLAN, (Shortfall("plan_by_rules", "model", "slow"),))

    bench.handlers["planner"] = planner
    record = await bench.desk.records.create(bench.user, Task("What?"))
    async with bench.db.write() as connection:
        await bench.desk.runs.begin(connection, record, "plan")
    await bench.drain()
    page = await (await site.signed_in()).get(f"/research/{record.id}/plan")
    assert "not by the language model, because it was too slow" in words_of(page)


async def test_a_stopped_run_is_not_blamed_on_the_failure_before_it(site):
    bench, owner = site.bench, await site.signed_in()
    bench.handlers["verifier"] = broken
    record = await finished(bench)
    assert "the model is missing" in words_of(await owner.get(f"/research/{record.id}"))
    await bench.desk.runs.start(bench.user, record.id)
    await bench.desk.runs.cancel(bench.user, record.id)
    assert "the model is missing" not in words_of(await owner.get(f"/research/{record.id}"))


@pytest.mark.parametrize("ending", ["was stopped", "failed"])
async def test_a_first_run_cut_short_says_that_its_report_is_unfinished(site, ending):
    bench = site.bench
    if ending == "failed":
        bench.handlers["fact_checker"] = broken
    record = await started(bench)
    if await bench.drain(until="gate"):
        await bench.desk.runs.cancel(bench.user, record.id)
    owner, editor = await site.signed_in(), await site.signed_in("editor", "editor")
    mine, theirs = [words_of(await each.get(f"/research/{record.id}")) for each in (owner, editor)]
    assert f"The research {ending} before its end" in mine and FILES["bridge.md"] in mine
    assert "Run again" in mine and "Run again" not in theirs


async def test_a_rerun_names_its_section_while_it_runs_and_however_it_ends(site):
    bench, owner = site.bench, await site.signed_in()
    record = await finished(bench)
    address, verify = f"/research/{record.id}", bench.handlers["verifier"]
    assert "rerun of" not in words_of(await owner.get(address))

    bench.handlers["verifier"] = broken
    section = await rerun_of_the_first_section(site, record)
    subject = f"The rerun of “{section.title}”"
    running = words_of(await owner.get(address))
    assert f"{subject} is under way" in running and running.count("Being redone") == 1
    assert f"{section.title} Being redone" in running
    await bench.drain()
    failed = words_of(await owner.get(f"{address}?view=usage"))
    assert f"{subject} failed" in failed and "the model is missing" in failed

    bench.handlers["verifier"] = verify
    await rerun_of_the_first_section(site, record)
    await bench.drain(until="gate")  # it has made a version, which nobody is shown
    await bench.desk.runs.cancel(bench.user, record.id)
    stopped = words_of(await owner.get(address))
    assert f"{subject} was stopped" in stopped and "the model is missing" not in stopped

    await rerun_of_the_first_section(site, record)
    await bench.drain()
    done = await owner.get(address)
    assert f"{subject} is done" in words_of(done) and "Revision 3" in words_of(done)
    assert f"{address}/compare?against={record.id}@1" in done.text


async def test_the_comparison_opens_on_the_text_from_before_an_edit(site):
    bench, owner = site.bench, await site.signed_in()
    record = await finished(bench)
    report = await bench.report(record)
    key = next(s.id for s in report.sentences() if "stone" in s.text)
    edit = Edit("edit_sentence", key, "The bridge is made of wood.")
    await bench.desk.authoring.edit(bench.user, record.id, report.digest, [edit])
    for _ in ("saved", "checked"):
        assert "<del>stone</del>" in (await owner.get(f"/research/{record.id}/compare")).text
        await bench.drain()


async def test_the_side_panel_invites_a_click_only_beside_sentences(site):
    owner = await site.signed_in()
    record = await finished(site.bench, FILES | {"bridge-2.md": "The bridge is made of steel."})
    for view, invites in {"report": True, "gaps": True, "usage": False}.items():
        page = await owner.get(f"/research/{record.id}?view={view}")
        assert ("Click any sentence" in page.text) == invites
        assert ('href="#part-conflicts"' in page.text) == (view == "report")


async def test_an_unknown_address_is_told_in_the_readers_language_alone(site):
    page = await site.visitor(**{"Accept-Language": "zh"}).get("/nowhere")
    assert page.status_code == 404 and "内容不存在" in page.text and "Not Found" not in page.text
