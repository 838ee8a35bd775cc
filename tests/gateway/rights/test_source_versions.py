"""Nobody is shown a version of a source that they were not given."""

import json
import zipfile

import pytest

from factdesk.gateway.exports.verification import verify_bundle
from factdesk.gateway.services.story.reviews import StoryReviews
from factdesk.store import materials
from tests.gateway.rights.reading import edited, ran, researched, shown, words_of
from tests.postgres import on_both

OPEN = "The bridge is made of stone."
SECRET = "It hides a quokka vault."
TUNNEL = {"tunnel.md": "The tunnel is lined with tiles."}


async def sharing(person, library_id, method="PUT"):
    await person.do(method, f"/libraries/{library_id}/groups/default")


@pytest.mark.parametrize("way", ["run", "follow_up", "regenerate", "from_records", "refresh"])
async def test_a_version_made_after_unsharing_is_not_reached(office, author, stranger, way):
    library_id, [first] = await author.library({"bridge.md": OPEN})
    await sharing(author, library_id)
    own = [(await stranger.library(TUNNEL))[0]]  # or a run would be refused for want of sources
    path = await researched(stranger, materials=[{"source_id": first["id"]}], library_ids=own)
    report = await stranger.get(f"{path}/report")
    assert [source["id"] for source in report["sources"]] == [first["id"]]
    cite = [{"source_id": first["id"], "start": 0, "end": len(OPEN)}]
    edit = {"op": "add_sentence", "section_id": report["sections"][0]["id"], "text": OPEN}
    await edited(stranger, path, edit | {"cite": cite})
    await sharing(author, library_id, "DELETE")
    [second] = await author.upload(library_id, {"bridge.md": f"{OPEN} {SECRET}"})

    if way == "follow_up":
        await ran(stranger, f"{path}/messages", {"text": "bridge", "kind": "question"})
    elif way == "regenerate":
        path = f"/records/{(await ran(stranger, f'{path}/regenerate'))['id']}"
        await ran(stranger, f"{path}/run")
    elif way == "from_records":
        path = await researched(stranger, from_records=[report["record_id"]])
    else:
        await ran(stranger, f"{path}/{way}")

    seen = await shown(stranger, f"{path}/pack", f"{path}/messages", f"/sources/{second['id']}")
    assert "quokka" not in seen
    assert (await stranger.refused("GET", f"/sources/{second['id']}"))[0] == 404
    if way == "refresh":
        assert (await stranger.get(path))["review_state"] == "stale_input"
    else:
        assert "no longer shared" in seen


@on_both
async def test_materials_follow_the_newest_version_while_it_is_shared(author, stranger):
    library_id, [first] = await author.library({"bridge.md": OPEN})
    await sharing(author, library_id)
    await stranger.do("POST", "/basket", {"source_id": first["id"], "start": 0, "end": len(OPEN)})
    await author.upload(library_id, {"bridge.md": f"{OPEN} It is old."})
    assert [item["quote"] for item in (await stranger.get("/basket"))["items"]] == [None]
    body = {"task": {"question": "bridge"}, "use_basket": True}
    path = f"/records/{(await stranger.do('POST', '/records', body))['id']}"
    await ran(stranger, f"{path}/run")
    [source] = (await stranger.get(f"{path}/report"))["sources"]
    assert source["version"] == 2


async def test_what_was_indexed_while_it_was_shared_is_searched_no_more(office, author, stranger):
    library_id, [vault] = await author.library({"vault.md": SECRET})
    await sharing(author, library_id)
    own = [(await stranger.library(TUNNEL))[0]]
    path = await researched(stranger, materials=[{"source_id": vault["id"]}], library_ids=own)
    [_, selection] = (await stranger.get(f"{path}/report"))["scope"]["libraries"]
    await sharing(author, library_id, "DELETE")
    task = {"question": "vault", "library_ids": [selection["id"]]}
    assert (await stranger.refused("POST", "/records", {"task": task}))[0] == 404
    await ran(stranger, f"{path}/run")
    async with office.db.read() as connection:
        assert await materials.indexed_in(connection, selection["id"]) == set()
        assert await materials.indexed_in(connection, library_id) == {vault["id"]}


async def test_an_editor_gets_no_later_version_from_a_record(author, editor):
    record = await author.finished({"bridge.md": OPEN})
    [second] = await author.upload(record.task.library_ids[0], {"bridge.md": f"{OPEN} {SECRET}"})
    path = await researched(editor, from_records=[record.id])
    assert "quokka" not in await shown(editor, f"{path}/pack", f"/sources/{second['id']}")


async def test_a_run_under_way_stops_when_its_library_is_unshared(office, author, stranger):
    library_id, _ = await author.library({"bridge.md": OPEN})
    await sharing(author, library_id)
    path = f"/records/{await stranger.draft('bridge', library_ids=[library_id])}"
    await stranger.do("POST", f"{path}/run", {})
    await office.bench.drain(until="searcher")
    await sharing(author, library_id, "DELETE")
    await author.upload(library_id, {"bridge.md": SECRET})
    await office.bench.drain()
    run = (await stranger.get(path))["latest_run"]
    assert run["status"] == "cancelled" and "no longer shared" in run["error"]
    assert "quokka" not in await shown(stranger, f"{path}/pack")


@pytest.mark.parametrize("withdrawn", [False, True])
async def test_sharing_opens_no_earlier_version(office, author, stranger, withdrawn):
    library_id, [old] = await author.library({"bridge.md": "The board decided on a quokka vault."})
    if withdrawn:
        await author.do("DELETE", f"/libraries/{library_id}/documents/{old['document_id']}")
    [new] = await author.upload(library_id, {"bridge.md": "The board decided on a stone bridge."})
    await sharing(author, library_id)

    versions = f"/sources/{new['id']}/versions"
    assert [card["version"] for card in (await stranger.get(versions))["versions"]] == [2]
    assert [card["version"] for card in (await author.get(versions))["versions"]] == [2, 1]
    assert (await stranger.refused("GET", f"/sources/{old['id']}"))[0] == 404
    assert (await stranger.refused("POST", "/basket", {"source_id": old["id"]}))[0] == 404
    await stranger.do("PUT", "/supervisor", {"enabled": True})
    review = await stranger.do("POST", "/supervisor/reviews", {})
    assert (await StoryReviews(office.desk).finish(stranger.user, review["id"])).sources_read == 1
    remembered = await shown(stranger, "/story-graph/search")
    assert "stone bridge" in remembered and "quokka" not in remembered


async def test_a_map_is_seen_only_by_those_who_may_read_its_sources(author, editor):
    text = "# Bridges\n\n## The quokka vault\n\nIt lies under the bridge.\n\n## Tolls\n\nNone."
    library_id, _ = await author.library({"bridge.md": text})
    made = await author.do("POST", "/maps", {"title": "Bridges", "library_ids": [library_id]})
    path = f"/maps/{made['id']}"

    async def editor_sees():
        listed = [each["id"] for each in (await editor.get("/maps"))["items"]]
        reply = await editor.ask("GET", path)
        assert (listed == [made["id"]]) == reply.is_success
        return reply.is_success

    assert "quokka" in await shown(author, path)
    assert not await editor_sees()
    await author.upload(library_id, {"bridge.md": text.replace("quokka vault", "pier")})
    await sharing(author, library_id)
    assert not await editor_sees()  # it still repeats the first version
    await author.do("POST", f"{path}/rebuild", {})
    assert await editor_sees() and "quokka" not in await shown(editor, path)


async def test_a_deleted_sentence_takes_its_quote_and_file_out_of_the_bundle(
    author, editor, tmp_path
):
    record = await author.finished({"bridge-vault.md": SECRET, **TUNNEL})
    path = f"/records/{record.id}"
    report = await author.get(f"{path}/report")
    [(section, sentence)] = [
        (section, sentence)
        for section in report["sections"]
        for sentence in section["sentences"]
        if sentence["text"] == SECRET
    ]
    await edited(author, path, {"op": "delete_sentence", "id": sentence["id"]})

    for _ in ("edited", "searched again"):
        bundle = await author.ask("GET", f"{path}/export?format=bundle")
        assert "lined with tiles" in words_of(bundle)
        assert "quokka" not in words_of(bundle) and "bridge-vault" not in words_of(bundle)
        (tmp_path / "b.zip").write_bytes(bundle.content)
        assert verify_bundle(tmp_path / "b.zip").problems == ()
        await ran(author, f"{path}/sections/{section['id']}/rerun")
    source_id = sentence["citations"][0]["source_id"]
    assert (await editor.refused("GET", f"/sources/{source_id}"))[0] == 404


async def test_a_file_that_is_no_longer_cited_leaves_only_with_its_owner_or_signer(
    office, author, editor
):
    record = await author.finished({"bridge.md": SECRET})
    path, newcomer = f"/records/{record.id}", await office.hire("editor-2", "editor")
    await editor.decide(record, "accept")
    await author.upload(record.task.library_ids[0], {"bridge.md": OPEN})
    await ran(author, f"{path}/refresh")
    signed = f"{path}/export?format=bundle&version={record.package_version}"

    assert "quokka" in await shown(author, f"{path}/pack") and "quokka" in await shown(
        editor, signed
    )
    assert OPEN in await shown(newcomer, f"{path}/export?format=bundle")
    for whole in (signed, f"{path}/pack"):
        assert await newcomer.refused("GET", whole) == (403, "source_withheld")
    pack = (await author.ask("GET", f"{path}/pack")).content
    imported = await author.do("POST", "/imports", files={"file": ("a.zip", pack)})
    await office.bench.drain()
    for whole in ("pack", "origin/pack"):
        refusal = await newcomer.refused("GET", f"/records/{imported['id']}/{whole}")
        assert refusal == (403, "source_withheld")


async def test_the_bundle_of_an_earlier_releases_package_leaves_out_an_uncited_file(
    author, monkeypatch, tmp_path
):
    for module in ("gateway.services.runs", "agents.runtime.transitions"):
        monkeypatch.setattr(f"factdesk.{module}.only_cited", lambda content: content)
    path = f"/records/{(await author.finished({'bridge.md': SECRET, **TUNNEL})).id}"
    report = await author.get(f"{path}/report")
    [gone] = [s for part in report["sections"] for s in part["sentences"] if s["text"] == SECRET]
    await edited(author, path, {"op": "delete_sentence", "id": gone["id"]})
    file = tmp_path / "b.zip"
    file.write_bytes((await author.ask("GET", f"{path}/export?format=bundle")).content)
    with zipfile.ZipFile(file) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    [snapshot] = [name for name in files if name.startswith("sources/")]
    assert b"tiles" in files[snapshot] and verify_bundle(file).problems == ()

    manifest = json.loads(files["manifest.json"])
    assert (manifest["format"], manifest["withheld"]) == (2, [gone["citations"][0]["source_id"]])
    manifest["withheld"] = [source["id"] for source in report["sources"]]
    del manifest["files"][snapshot], files[snapshot]
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in (files | {"manifest.json": json.dumps(manifest)}).items():
            archive.writestr(name, data)
    assert [problem.what for problem in verify_bundle(file).problems] == ["is missing"]
