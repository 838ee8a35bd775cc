"""Renaming and deleting a library."""

import pytest

from factdesk.contracts.errors import NotFound
from factdesk.gateway.services import libraries
from factdesk.gateway.services.ingest import Offer
from tests.postgres import on_both


@on_both
async def test_a_deleted_library_is_gone_and_its_reports_keep_their_quotes(
    office, author, editor, monkeypatch
):
    monkeypatch.setattr(libraries, "WITHDRAWN_AT_ONCE", 1)
    record = await author.finished()
    [library_id], report = record.task.library_ids, f"/records/{record.id}/report"
    path, before = f"/libraries/{library_id}", await author.get(report)
    await editor.decide(record, "accept")

    await author.do("DELETE", path)

    assert (await author.get("/libraries"))["items"] == []
    assert await office.rows("select * from search_passages") == []
    for method, target, options in [
        ("GET", path, {}),
        ("DELETE", path, {}),
        ("PATCH", path, {"body": {"name": "back"}}),
        ("POST", f"{path}/documents", {"files": {"file": ("a.md", b"A.")}}),
        ("POST", "/records", {"body": {"task": {"question": "Why?", "library_ids": [library_id]}}}),
    ]:
        assert (await author.refused(method, target, **options))[0] == 404, (method, target)
    after = await author.get(report)
    assert after["sections"] == before["sections"]
    assert (await author.get(f"/records/{record.id}"))["review_state"] == "stale_input"
    for reader in (author, editor):
        assert "stone" in (await reader.get(f"/sources/{after['sources'][0]['id']}"))["text"]


@pytest.mark.parametrize(
    ("language", "told"), [("en", "old (the library was deleted)"), ("zh", "old（资料库已删除）")]
)
async def test_a_task_that_names_it_searches_the_rest_and_says_so(office, author, language, told):
    old, _ = await author.library({"bridge.md": "The bridge is made of stone."})
    kept, _ = await author.library({"bridge.md": "The bridge is made of steel."})
    record_id = await author.draft("bridge", library_ids=[old, kept], language=language)
    assert (await author.do("PATCH", f"/libraries/{old}", {"name": " old\n"}))["name"] == "old"
    await author.do("DELETE", f"/libraries/{old}")
    await author.do("POST", f"/records/{record_id}/run", {})
    await office.bench.drain()
    text = (await author.ask("GET", f"/records/{record_id}/export?format=md")).text
    assert told in text and "steel" in text and "stone" not in text


async def test_only_its_owner_deletes_it_and_groups_lose_it(admin, author, stranger, editor):
    await admin.do("POST", "/groups", {"name": "team"})
    for member in (author, stranger):
        await admin.do("PUT", f"/groups/team/members/{member.name}")
    library_id, (bridge, _) = await author.library()
    path = f"/libraries/{library_id}"
    await author.do("PUT", f"{path}/groups/team")
    assert await stranger.refused("DELETE", path) == (403, "not_owner")
    assert (await editor.refused("DELETE", path))[0] == 404
    assert (await stranger.get(path))["documents"] == 2

    await author.do("DELETE", path)
    assert (await stranger.get("/libraries"))["items"] == []
    assert (await stranger.refused("GET", f"/sources/{bridge['id']}"))[0] == 404


async def test_an_upload_under_way_leaves_nothing_in_it(office, author):
    library_id, _ = await author.library()

    async def content():
        await author.do("DELETE", f"/libraries/{library_id}")
        return b"The ferry is late."

    with pytest.raises(NotFound, match="deleted meanwhile"):
        await office.desk.ingest.upload(author.user, library_id, [Offer("late.md", content)])
    assert await office.rows("select * from search_passages") == []


async def test_the_same_folder_then_makes_a_new_library(office, author, tmp_path):
    first = await office.desk.ingest.library_for(author.user, [tmp_path])
    await author.do("DELETE", f"/libraries/{first}")
    second = await office.desk.ingest.library_for(author.user, [tmp_path])
    assert [each["id"] for each in (await author.get("/libraries"))["items"]] == [second]
