"""A grid from the form to its exports, and near passages from the search to a purge."""

import csv
import io

from msgspec.structs import replace

from factdesk.contracts import task as tasks
from factdesk.contracts.progress import plan_event
from factdesk.contracts.task import Plan, SubQuestion
from factdesk.store import records
from factdesk.store.purge.content import Redaction
from tests.agents.runtime import scripted

COLUMNS = ("What is it made of?",)
NAMES = ("bridge", "tunnel", "pier")
PLAN = Plan(tuple(SubQuestion(name, name, row=name.title(), column=COLUMNS[0]) for name in NAMES))


async def planned(bench, plan, **task):
    record = await scripted.planned(bench, **task)
    async with bench.db.write() as connection:
        await records.set_plan(connection, record.id, plan)
    return record


async def run(bench, record):
    await bench.desk.runs.start(bench.user, record.id)
    await bench.drain()


async def test_a_grid_is_planned_run_shown_signed_with_its_gaps_and_exported(site):
    owner, record = await site.signed_in(), await planned(site.bench, PLAN, columns=COLUMNS)
    assert COLUMNS[0] in (await owner.get(f"/research/new?edit={record.id}")).text
    assert "3 rows" in (await owner.get(f"/research/{record.id}/plan")).text
    await run(site.bench, record)
    page = (await owner.get(f"/research/{record.id}")).text
    gaps = "No answer was found for 1 of the 3 things asked."
    assert page.count('<th scope="row">') == 3 and gaps in page and "format=xlsx" in page
    signing = (await owner.get(f"/inbox/{record.id}")).text
    assert gaps in signing[signing.index('id="signing-') :]
    exported = await owner.get(f"/api/v1/records/{record.id}/export?format=csv")
    assert [row[:2] for row in csv.reader(io.StringIO(exported.content.decode("utf-8-sig")))] == [
        ["", *COLUMNS],
        ["Bridge", scripted.FILES["bridge.md"]],
        ["Tunnel", scripted.FILES["tunnel.md"]],
        ["Pier", "Not found"],
    ]


async def test_a_grid_that_cannot_be_made_is_refused_before_there_is_a_record(site, monkeypatch):
    owner, library_id = await site.signed_in(), await site.bench.library(scripted.FILES)
    monkeypatch.setattr(tasks, "MAX_GRID_CELLS", 3)
    asked = {"question": "Works", "library_ids": [library_id], "columns": ["Age?"]}
    for change, code in [
        ({"columns": ["Age?", "Size?"]}, "grid_too_large"),
        ({"columns": ["Age?", " Age?"]}, "bad_column"),
        ({"columns": ["?"]}, "bad_column"),
        ({"library_ids": []}, "grid_needs_documents"),
        ({"web": True}, "grid_needs_documents"),
    ]:
        reply = await owner.post("/api/v1/records", json={"task": asked | change})
        assert (reply.status_code, reply.json()["code"]) == (400, code)
    assert (await owner.get("/api/v1/records")).json()["items"] == []
    record = (await owner.post("/api/v1/records", json={"task": asked})).json()
    await site.bench.upload(library_id, {"pier.md": "A pier.", "dam.md": "A dam."})
    reply = await owner.post(f"/api/v1/records/{record['id']}/run", json={})
    assert (reply.status_code, reply.json()["code"]) == (400, "grid_too_large")


def test_a_grids_progress_is_told_by_rows():
    cells = (SubQuestion(r + c, "?", row=r, column=c) for r in "AB" for c in "xyz")
    event = plan_event(Plan(tuple(cells)), {"Ax"})
    assert (event.done, event.total) == (1, 2)
    assert [part.text for part in event.sub_questions] == ["A", "B"]


async def test_a_near_passage_is_shown_apart_and_goes_with_its_source(site):
    bench, verify = site.bench, site.bench.handlers["verifier"]

    async def only_near_the_tunnel(request, job):
        near = tuple(c for c in request.candidates if c.sub_question_id == "q2")
        rest = tuple(c for c in request.candidates if c not in near)
        return replace(await verify(replace(request, candidates=rest), job), related=near)

    bench.handlers["verifier"] = only_near_the_tunnel
    record, text = await planned(bench, scripted.PLAN), scripted.FILES["tunnel.md"]
    await run(bench, record)
    report, content = await bench.report(record), (await bench.package(record)).content
    assert [each.text for each in report.related] == [text]
    assert text not in [sentence.text for sentence in report.sentences()]
    page = (await (await site.signed_in()).get(f"/research/{record.id}")).text
    assert text in page[page.index('id="part-related"') :]
    source_id = report.related[0].citations[0].source_id
    editor = await site.signed_in("ed", "editor")
    assert (await editor.get(f"/api/v1/sources/{source_id}")).status_code == 200
    assert text in Redaction(content, {source_id}).removed()
    assert Redaction(content, {source_id})._by_citation().unknowns.related == ()
