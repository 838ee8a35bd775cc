"""Adding models and services while the server runs, and keeping a library off remote models."""

import logging

import pytest

from factdesk.agents.runtime.job import LeasedJob
from factdesk.agents.settings.live import current_settings
from factdesk.contracts.task import Material
from factdesk.gateway.services.added_connections import AddedConnections
from factdesk.gateway.services.desk import open_desk
from factdesk.store import local_only
from factdesk.store.local_only import Reads
from tests.agents.roles.writer.prose.endpoint import KEY, Refusal, in_turn, stand_in
from tests.agents.runtime.scripted import finished
from tests.agents.sources.stand_ins import Web
from tests.gateway.pages.conftest import site_on
from tests.gateway.pages.desk_support import opened
from tests.runtime_support import bench


def model(server, name="mine", **more):
    return {"name": name, "url": server.url, "model": "stand-in", "key": KEY} | more


async def test_a_model_is_added_tried_and_removed_and_its_key_is_never_shown(site, caplog):
    caplog.set_level(logging.INFO)
    admin = await site.signed_in()
    assert "Connect a model" in (await opened(admin, "/research")).text_content()
    async with stand_in(in_turn("OK")) as server:
        assert (await admin.post("/api/v1/models", json=model(server))).status_code == 204
        assert (await admin.post("/api/v1/models/test", json={"name": "mine"})).json()["answers"]
    assert server.calls[0].headers["authorization"] == f"Bearer {KEY}"
    for path in ("/admin/models", "/api/v1/models", "/research/new"):
        shown = (await admin.get(path)).text
        assert "stand-in" in shown and KEY not in shown
    assert KEY not in caplog.text
    assert "Connect a model" not in (await opened(admin, "/research")).text_content()
    again = await admin.post("/api/v1/models", json=model(server))
    assert again.json()["code"] == "name_taken"

    base = site.bench.desk.live.base
    async with open_desk(base) as other:
        assert list(other.settings.endpoints) == ["mine"]
        assert list((await current_settings(base)).endpoints) == ["mine"]
        assert (await admin.delete("/api/v1/models/mine")).status_code == 204
        assert (await other.live.refresh()).endpoints == {}


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        ({"url": "localhost:11434"}, "url"),
        ({"name": "a/b"}, "name"),
        ({"name": "none"}, "quote mode"),
        ({"context_tokens": 5}, "context_tokens"),
        ({"key": f"{KEY}\nX-More: 1"}, "key"),
        ({"key_variable": "HOME"}, "key_variable"),
    ],
)
async def test_a_wrong_field_is_named_without_the_key(site, wrong, named):
    good = {"name": "m", "url": "http://127.0.0.1:1/v1", "model": "m", "key": KEY}
    reply = await (await site.signed_in()).post("/api/v1/models", json=good | wrong)
    assert reply.status_code == 400 and named in reply.text and KEY not in reply.text


async def test_only_an_admin_connects_and_what_the_settings_name_stays(tmp_path):
    fixed = {"llm_url": "http://127.0.0.1:1/v1", "llm_model": "m"}
    async with site_on(tmp_path, **fixed) as site:
        admin, editor = await site.signed_in(), await site.signed_in("editor", "editor")
        body = {"name": "default", "url": "http://127.0.0.1:2/v1", "model": "other"}
        assert (await editor.post("/api/v1/models", json=body)).status_code == 403
        assert (await editor.post("/api/v1/services", json={"kind": "serper"})).status_code == 403
        assert (await editor.delete("/api/v1/services/serper")).status_code == 403
        assert (await admin.post("/api/v1/models", json=body)).status_code == 409
        assert (await admin.delete("/api/v1/models/default")).status_code == 404


async def test_consent_to_whole_documents_can_be_given_and_taken_back(site):
    admin, path = await site.signed_in(), "/api/v1/models/far/whole-documents"
    far = {"name": "far", "url": "http://127.0.0.1:1/v1", "model": "m", "remote": True}

    async def after(change):
        await change
        return (await admin.get("/api/v1/models")).json()["language_models"][0]["whole_documents"]

    assert not await after(admin.post("/api/v1/models", json=far))
    assert await after(admin.put(path))
    assert not await after(admin.delete(path))


async def test_services_are_added_and_removed(site):
    admin = await site.signed_in()
    async with Web() as web:
        base = {"kind": "dify", "name": "手册", "url": web.url, "key": KEY, "dataset_id": "d"}
        for body in ({"kind": "searxng", "url": web.url}, base):
            assert (await admin.post("/api/v1/services", json=body)).status_code == 204
        tried = await admin.post("/api/v1/services/test", json={"kind": "web", "name": "SearXNG"})
    assert tried.json()["answers"]
    page = await opened(admin, "/admin/services")
    removals = page.xpath("//button[starts-with(@data-api, 'DELETE')]/@data-api")
    assert len(removals) == 2 and KEY not in (await admin.get("/admin/services")).text
    for removal in removals:
        assert (await admin.delete(f"/api/v1{removal.split()[1]}")).status_code == 204
    settings = site.bench.desk.settings
    assert (settings.searxng_url, settings.knowledge_bases) == ("", {})


async def test_a_role_that_is_already_running_uses_a_model_added_elsewhere(tmp_path):
    async with stand_in(in_turn(Refusal(401))) as server, bench(tmp_path) as desk:
        async with open_desk(desk.desk.live.base) as other:
            values = {"url": server.url, "model": "stand-in"}
            await AddedConnections(other).add_model(desk.user, "mine", values)
        record = await desk.research("What is the fare?", {"a.md": "The fare is 3 euros."})
    assert len(server.calls) == 1 and "stand-in" in record.last_error


async def test_a_marked_library_gets_the_local_model_or_none_and_the_report_says_so(site):
    desk, admin = site.bench, await site.signed_in()
    first = await finished(desk)
    (library,) = first.task.library_ids
    far = {"name": "far", "url": "http://127.0.0.1:1/v1", "model": "m", "remote": True}
    await admin.post("/api/v1/models", json=far)
    stranger = await site.signed_in("stranger")
    assert (await stranger.put(f"/api/v1/libraries/{library}/local-only")).status_code == 404
    assert (await admin.put(f"/api/v1/libraries/{library}/local-only")).status_code == 204
    assert (await admin.get(f"/api/v1/libraries/{library}")).json()["local_only"]
    page = await opened(admin, f"/libraries/{library}")
    assert page.xpath("//input[contains(@data-member, 'local-only')]/@checked")

    async def run():
        record = await desk.research(first.task.question, library_ids=(library,))
        told = " ".join((await desk.report(record)).limitations)
        return (await desk.package(record)).content.inputs.task.model, "remote" in told

    assert await run() == ("none", True)
    await admin.post("/api/v1/models", json=far | {"name": "near", "remote": False})
    assert await run() == ("near", True)
    await admin.delete(f"/api/v1/libraries/{library}/local-only")
    assert await run() == (None, False)


async def test_every_way_to_a_marked_library_is_known(site):
    desk = site.bench
    record, other = await finished(desk), await finished(desk)
    (library,) = record.task.library_ids
    card = (await desk.package(record)).content.inputs.sources[0]
    chosen = await desk.begin("What is the fare?", materials=(Material(card.id),))
    (message, *_) = await desk.due()
    job = LeasedJob(desk.db, await desk.transitions.take(message.run_id, message.work_id))
    assert not await job.reads_local_only()
    async with desk.db.write() as connection:
        await local_only.mark(connection, library, local_only=True)
        for reads in (
            Reads(library_ids=[library]),
            Reads(document_ids=[card.document_id]),
            Reads(source_ids=[card.id]),
            Reads(record_ids=[record.id]),
            Reads(record_ids=[chosen.id]),
        ):
            assert await local_only.among(connection, reads) == ["library"]
        assert await local_only.among(connection, Reads(record_ids=[other.id])) == []
    assert await job.reads_local_only()  # also for a run that was under way
