import json
import re
from html import unescape
from typing import get_args

from factdesk.contracts.decisions import Action, ItemAction
from factdesk.contracts.editing import Edit
from factdesk.contracts.gate import ItemKind
from factdesk.contracts.phrases import phrases_on
from tests.agents.runtime.scripted import FILES, finished
from tests.gateway.services.editing.actions import claims, decide, edit, state

DISPUTED = FILES | {"bridge-survey.txt": "The bridge is made of <b>steel</b>."}


def body_of(page, form):
    """What that form of the page sends, beside its fields."""
    return json.loads(unescape(re.search(f'id="{form}[^>]*data-body="([^"]+)"', page.text)[1]))


async def test_only_an_editor_has_an_inbox_and_an_empty_one_says_what_comes_there(site):
    editor, researcher = await site.signed_in("editor", "editor"), await site.signed_in("author")
    assert "Nothing waits for you" in (await editor.get("/inbox")).text
    assert (await researcher.get("/inbox")).status_code == 403
    record = await finished(site.bench)
    assert f'href="/inbox/{record.id}"' in (await editor.get("/inbox")).text
    assert (await researcher.get(f"/inbox/{record.id}")).status_code == 404


async def test_a_conflict_shows_both_sides_and_no_signature_until_it_is_decided(site):
    record = await finished(site.bench, DISPUTED)
    editor = await site.signed_in("editor", "editor")
    address, decisions = f"/inbox/{record.id}", f"/api/v1/records/{record.id}/decisions"
    page = await editor.get(address)
    assert sorted(re.findall("<mark>(.*?)</mark>", page.text)) == [
        "The bridge is made of &lt;b&gt;steel&lt;/b&gt;.",
        "The bridge is made of stone.",
    ]
    assert 'id="to-sign"' not in page.text
    digest = re.search(r'name="package_digest" value="(\w+)"', page.text)[1]
    choice = {"action": "keep_both", "reason": "Two bridges", "package_digest": digest}
    assert (await editor.post(decisions, json=body_of(page, "item-") | choice)).status_code == 201

    page = await editor.get(address)
    assert 'id="to-sign"' in page.text and "Two bridges" in page.text
    assert (await editor.post(decisions, json=body_of(page, "signing"))).status_code == 201
    assert "editor signed revision 1" in (await editor.get(f"/research/{record.id}")).text


async def test_a_page_cannot_sign_past_an_edit_or_a_return_that_it_has_not_shown(site):
    bench, record = site.bench, await finished(site.bench)
    editor = await site.signed_in("editor", "editor")
    address, decisions = f"/inbox/{record.id}", f"/api/v1/records/{record.id}/decisions"
    page = await editor.get(address)
    await editor.post(decisions, json=body_of(page, "return-") | {"reason": "Too short"})
    refused = await editor.post(decisions, json=body_of(page, "signing"))
    assert refused.json()["code"] == "already_decided"

    page = await editor.get(address)
    assert "Too short" in page.text
    digest = (await bench.report(record)).digest
    await bench.desk.authoring.edit(bench.user, record.id, digest, [Edit("set_title", text="New")])
    assert (
        'class="card stack matter"' not in (await editor.get(address)).text
    )  # it is being checked
    await bench.drain()
    refused = await editor.post(decisions, json=body_of(page, "signing"))
    assert refused.json()["code"] == "stale_digest"
    fresh = body_of(await editor.get(address), "signing")
    assert (await editor.post(decisions, json=fresh)).status_code == 201


def test_every_kind_of_item_and_decision_has_its_words():
    wanted = {f"inbox.{part}.{kind}" for kind in get_args(ItemKind) for part in ("kind", "ask")}
    wanted |= {f"inbox.{part}.{a}" for a in get_args(ItemAction) for part in ("action", "effect")}
    wanted |= {f"report.decided.{action}" for action in get_args(Action)}
    assert wanted - set(phrases_on("pages", "zh")) == set()


async def test_a_corrected_source_is_shown_as_it_reads_now_and_bears_the_right_wording_out(site):
    desk, steel = site.bench, "The bridge is made of steel."
    record = await finished(desk)
    await desk.upload(record.task.library_ids[0], {"bridge.md": f"Notes come first. {steel}"})
    owner, editor = await site.signed_in(), await site.signed_in("editor", "editor")
    own, others = [(await each.get(f"/inbox/{record.id}")).text for each in (owner, editor)]
    assert "The source said, before it changed" in own and f"“{steel}”" in own
    assert "steel" not in others and "not open to you" in others  # the library is private

    await decide(desk, record, "rewrite", text=steel)
    shut = "The tunnel is lined with brick."
    await desk.upload(record.task.library_ids[0], {"tunnel.md": shut})
    await edit(desk, record, Edit("edit_sentence", (await claims(desk, record))[1].id, shut))
    found = [(s.citations[0].quote, s.verdict) for s in await claims(desk, record)]
    assert found == [(steel, "supported"), (shut, "supported")]
    assert await state(desk, record) == "ready_for_human_review"
