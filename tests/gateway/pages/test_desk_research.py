"""The list, the task's form and the plan, with no browser."""

import json

import pytest

from factdesk.contracts.chapter import ChapterContract, Term
from factdesk.contracts.task import Material, Task
from factdesk.gateway.pages.views import research
from factdesk.store import records
from tests.agents.runtime.scripted import finished, planned, started
from tests.gateway.pages.conftest import site_on
from tests.gateway.pages.desk_support import opened
from tests.stack.served import EXAMPLES

HOSTILE = '<img src=x onerror=alert(1)> "bridge" & </textarea>'


async def titles(visitor, path="/research", **query):
    return (await opened(visitor, path, **query)).xpath("//*[@id='records']//h2/a/text()")


async def test_the_empty_list_leads_to_the_example_library_which_is_made_once(site):
    visitor = await site.signed_in("new")
    offers = (await opened(visitor, "/research")).xpath("//*[@data-api='POST /example-library']")
    first, again = [(await visitor.post("/api/v1/example-library")).json() for _ in range(2)]
    assert first["documents"] == len(list(EXAMPLES.iterdir())) == 8 and again == first

    form = await opened(visitor, offers[1].get("data-go").format(**first))
    assert form.get_element_by_id("question").text == "How much did the Kittiwake cost to build?"
    assert form.xpath("//*[@name='task.library_ids[]'][@checked]/@value") == [first["id"]]


async def test_the_list_searches_filters_sorts_and_pages(site, monkeypatch):
    bench, admin = site.bench, await site.signed_in()
    done = await finished(bench)
    for task in (Task(HOSTILE), Task("低空经济的部署", mode="deep", template="speech_draft")):
        draft = await bench.desk.records.create(bench.user, task)
    assert await titles(admin) == [draft.title, HOSTILE, done.title]
    assert await titles(admin, q="BRIDGE", sort="created") == [done.title, HOSTILE]
    assert await titles(admin, status=done.review_state) == [done.title]
    assert await titles(admin, status="draft", mode="deep") == [draft.title]
    assert await titles(admin, template="speech_draft", since="2020-01-01") == [draft.title]
    assert (
        "Nothing matches" in (await opened(admin, "/research", until="2020-01-01")).text_content()
    )
    assert (await admin.get("/research?since=soon")).status_code == 400

    page = await opened(admin, "/research")
    assert "made of stone" in page.text_content()
    deletable = page.xpath("//button[@class='danger'][not(@disabled)]/@data-api")
    assert len(deletable) == 2 and f"DELETE /records/{done.id}" not in deletable

    monkeypatch.setattr(research, "CARDS", 2)
    [further] = (await opened(admin, "/research")).xpath("//a[contains(@href, 'cursor')]/@href")
    assert await titles(admin, further) == [done.title]
    await admin.post(f"/api/v1/records/{done.id}/archive")
    assert await titles(admin, archived="true") == [done.title]
    assert done.title not in await titles(admin)


async def test_an_editor_sees_a_colleagues_plan_but_cannot_change_it(site):
    record = await planned(site.bench)
    editor, stranger = await site.signed_in("editor", "editor"), await site.signed_in("stranger")
    [card] = (await opened(editor, "/research")).find_class("record")
    assert site.bench.user.name in card.text_content() and card.xpath(".//*[@data-api]") == []
    plan = await opened(editor, f"/research/{record.id}/plan")
    assert plan.xpath("//fieldset[@disabled]//*[@class='part-text']/text()") == ["bridge", "tunnel"]
    for path in (f"/{record.id}/plan", f"/new?edit={record.id}", f"/new?record={record.id}"):
        assert (await stranger.get(f"/research{path}")).status_code == 404


async def test_the_plan_page_follows_the_record(site):
    bench, admin = site.bench, await site.signed_in()
    vague = await bench.desk.records.create(bench.user, Task("近年来我省修了哪些桥？"))
    assert (await opened(admin, f"/research/{vague.id}/plan")).xpath("//form[@id='planning']")
    await bench.desk.planning.plan(bench.user, vague.id)
    asking = await opened(admin, f"/research/{vague.id}/plan")
    assert asking.xpath("//*[@id='answers']//input/@name") == ["answers.period", "answers.region"]

    held = await finished(bench, approve_outline=True)
    outline = await opened(admin, f"/research/{held.id}/plan")
    assert "The bridge is made of stone." in outline.get_element_by_id("outline").text_content()

    failed = await planned(bench)
    async with bench.db.write() as connection:
        await records.change(connection, failed.id, status="failed", last_error=HOSTILE)
    assert HOSTILE in (await opened(admin, f"/research/{failed.id}/plan")).text_content()

    running = await started(bench)
    moved = await admin.get(f"/research/{running.id}/plan")
    assert moved.headers["location"] == f"/research/{running.id}"


async def test_changing_a_task_keeps_what_the_form_has_no_field_for(site):
    bench, admin = site.bench, await site.signed_in()
    [file] = await bench.upload(await bench.library({}), {"a.md": "The bridge is old."})
    chapter = ChapterContract(goals=("Explain arches",), terms=(Term("span"),))
    task = Task(HOSTILE, template="chapter", materials=(Material(file.id),), chapter=chapter)
    record = await bench.desk.records.create(bench.user, task.changed(max_tokens=900))
    page = await opened(admin, "/research/new", edit=record.id)
    assert page.get_element_by_id("question").text == HOSTILE
    kept = json.loads(page.get_element_by_id("task").get("data-body"))["task"]
    assert kept["materials"][0]["source_id"] == file.id and kept["max_tokens"] == 900
    [terms] = page.xpath("//*[@data-for-template='chapter']/*[@name='task.chapter.terms']/@value")
    assert json.loads(terms) == [{"use": "span", "avoid": []}] and "chapter" not in kept


async def test_changing_a_task_lets_go_of_a_library_that_was_deleted(site):
    bench, admin = site.bench, await site.signed_in()
    library_id = await bench.library({"a.md": "The bridge is old."})
    record = await bench.desk.records.create(bench.user, Task("Why?", library_ids=(library_id,)))
    await bench.desk.libraries.delete(bench.user, library_id)
    page = await opened(admin, "/research/new", edit=record.id)
    assert json.loads(page.get_element_by_id("task").get("data-body"))["task"]["library_ids"] == []


@pytest.fixture
async def with_models(tmp_path):
    """They are listed, and never called."""
    llms = {name: {"url": "http://models.invalid/v1", "model": f"{name}-1"} for name in "ab"}
    async with site_on(tmp_path, llms=llms, paper_services=()) as site:
        yield site


async def test_what_may_not_be_used_says_why(with_models):
    admin, visitor = await with_models.signed_in(), await with_models.signed_in("limited")

    async def form_with(**allowance):
        await admin.put("/api/v1/groups/default/allowance", json={"allowance": allowance})
        return await opened(visitor, "/research/new")

    form = await form_with(models=["b"])
    refused = {
        each.get("value") or each.get("name"): each.getparent().text_content()
        for each in form.xpath("//label/input[@disabled]")
    }
    assert refused.keys() == {"a", "task.web", "task.papers", "use_basket"}
    assert "Your group may not use this model" in refused["a"]
    assert "No search service is set up. Ask an admin." in refused["task.web"]
    assert form.xpath("//*[@name='task.model'][@checked]/@value") == ["b"]
    assert not form.xpath("//*[@id='make-plan'][@disabled]")

    for allowance, code, words in (
        ({"research": False}, "research_not_allowed", "may not run this research"),
        ({"runs_per_day": 0}, "quota_reached", "allowance is used up"),
    ):
        form = await form_with(**allowance)
        assert words in form.text_content() and form.xpath("//*[@id='make-plan'][@disabled]")
        assert (await visitor.get("/api/v1/choices")).json()["refusal"]["code"] == code
