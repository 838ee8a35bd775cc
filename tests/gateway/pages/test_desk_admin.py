"""Administration and one's own account, with no browser."""

import pytest

from factdesk.contracts.errors import SetupNeeded
from factdesk.contracts.usage import ModelCall
from factdesk.store import runs, usage
from tests.agents.roles.writer.prose.endpoint import KEY, Refusal, Reply, in_turn, stand_in
from tests.agents.runtime.scripted import finished
from tests.agents.sources.stand_ins import Said, Server, Web
from tests.gateway.pages.conftest import site_on
from tests.gateway.pages.desk_support import HOSTILE, opened

TABS = ("", "/groups", "/models", "/services", "/usage", "/operations")


async def test_only_an_admin_gets_in(site):
    editor = await site.signed_in("editor", "editor")
    pages = [f"/admin{tab}" for tab in (*TABS, "/users/editor", "/purge/records/any")]
    for path in (*pages, "/api/v1/models", "/api/v1/services", "/api/v1/usage"):
        assert (await editor.get(path)).status_code == 403, path
    for path, body in (("models", {}), ("services", {"kind": "web"})):
        reply = await editor.post(f"/api/v1/{path}/test", json={"name": "none", **body})
        assert reply.status_code == 403
    account = await opened(editor, "/account")
    assert "Only an admin can issue" in account.text_content()
    assert len(account.xpath("//*[starts-with(@data-api, 'DELETE /users/')]")) == 1


@pytest.mark.parametrize("language", ["en", "zh"])
async def test_names_are_text_on_every_page(site, language):
    admin = await site.signed_in(**{"Accept-Language": language})
    who = (await admin.post("/api/v1/users", json={"name": HOSTILE})).json()["id"]
    group = (await admin.post("/api/v1/groups", json={"name": HOSTILE})).json()["id"]
    await admin.put(f"/api/v1/groups/{group}/members/{who}")
    await admin.put(f"/api/v1/groups/{group}/allowance", json={"allowance": {"runs_at_once": 0}})
    pages = {tab: await opened(admin, f"/admin{tab}") for tab in (*TABS, f"/users/{who}")}
    for tab in ("", "/groups", f"/users/{who}"):
        assert HOSTILE in pages[tab].text_content()
    assert "0" in pages["/groups"].xpath("//*[@name='allowance.runs_at_once']/@value")
    assert (await admin.get("/admin/users/nobody")).status_code == 404


async def test_a_test_calls_that_one_service_and_no_page_shows_a_key(tmp_path):
    broken = Server({"/search": Said("no", status=403)})
    answers = in_turn(Reply("OK"), Refusal(401, "wrong key"))
    async with Web() as web, broken, stand_in(answers) as model:
        set_up = {"searxng_url": web.url, "serper_url": broken.url, "serper_key": KEY}
        async with site_on(tmp_path, paper_services=(), **set_up, **model.settings) as site:
            admin = await site.signed_in()

            async def tried(what, **body):
                return (await admin.post(f"/api/v1/{what}/test", json=body)).json()

            for path in ("/admin/models", "/admin/services", "/api/v1/models", "/api/v1/services"):
                reply = await admin.get(path)
                assert reply.status_code == 200 and KEY not in reply.text
            assert (web.asked, broken.asked, model.calls) == ([], [], [])

            assert (await tried("services", kind="web", name="SearXNG"))["answers"]
            assert (len(web.asked), len(broken.asked)) == (1, 0)
            refused = await tried("services", kind="web", name="Serper")
            assert not refused["answers"] and refused["detail"] and len(web.asked) == 1
            assert (await tried("services", kind="papers", name="arXiv"))["code"] == "not_set_up"
            assert (await tried("services", kind="web", name="arXiv"))["code"] == "not_found"

            assert (await tried("models", name="default"))["answers"]
            refused = await tried("models", name="default")
            assert not refused["answers"] and KEY not in refused["detail"]
            assert (await tried("models", name="other"))["code"] == "not_found"


async def test_usage_adds_up_by_user_and_model(site, monkeypatch):
    monkeypatch.setattr(usage, "CALLS_AT_ONCE", 2)
    bench, admin = site.bench, await site.signed_in()
    assert "Nothing was run" in (await opened(admin, "/admin/usage")).text_content()
    run_id = (await finished(bench)).latest_run.id
    async with bench.db.write() as connection:
        for model, cost in (("paid", 0.25), ("paid", 0.5), ("free", None)):
            call = ModelCall("writer", model, 1000, 10, cost)
            owner_id = await runs.owner_of(connection, run_id)
            await usage.begin_call(connection, owner_id, call, call.tokens, run_id)
    rows = (await opened(admin, "/admin/usage?days=1")).xpath("//tbody/tr")
    assert [[cell.text_content() for cell in row] for row in rows] == [
        [bench.user.name, "1", "0", "3", "3,000", "30", "0.75"],
        ["paid", "2", "2,000", "20", "0.75"],
        ["free", "1", "1,000", "10", "–"],
    ]
    assert (await admin.get("/api/v1/usage?days=0.0000000001")).json()["users"] == {}
    for days in ("0", "nan", "1e9"):
        assert (await admin.get(f"/api/v1/usage?days={days}")).status_code == 400


async def test_a_dead_letter_is_shown_with_its_cause_and_retried_from_the_page(site):
    async def failing(request, job):
        raise SetupNeeded(HOSTILE)

    bench, admin = site.bench, await site.signed_in()
    working, bench.handlers["verifier"] = bench.handlers["verifier"], failing
    record = await finished(bench)
    page = await opened(admin, "/admin/operations")
    assert HOSTILE in page.text_content() and record.title in page.text_content()

    bench.handlers["verifier"] = working
    [retry] = page.xpath("//*[contains(@data-api, 'dead-letters')]/@data-api")
    assert (await admin.post("/api/v1" + retry.split()[1])).status_code == 202
    await bench.drain()
    assert (await bench.record(record.id)).status == "completed"
    page = await opened(admin, "/admin/operations")
    assert page.xpath("//*[contains(@data-api, 'dead-letters')]") == []


async def test_erasing_shows_what_it_reaches_first(site):
    bench, admin = site.bench, await site.signed_in()
    record, _ = await finished(bench), await finished(bench)
    source = f"/sources/{(await bench.report(record)).sources[0].id}"
    [link] = (await opened(admin, source)).xpath("//a[contains(@href, 'purge')]/@href")
    form = (await opened(admin, link)).get_element_by_id("purge")
    assert "Up to 2 pieces" in form.text_content()
    assert form.xpath(".//*[@name='copies']/@value") == ["true", "false"]

    path = "/api/v1" + form.get("data-api").split()[1]
    assert (await admin.post(path, json={"reason": "Private.", "copies": True})).is_success
    assert "has erased this document" in (await opened(admin, source)).text_content()
    assert record.title in (await opened(admin, f"/admin/purge/records/{record.id}")).text_content()
