import asyncio

import pytest

from factdesk.contracts.package import package_digest
from factdesk.gateway.exports.verification import verify_bundle
from factdesk.store.copying import catalog
from factdesk.store.gathering import services
from factdesk.store.purge import erasing, scrubbing
from factdesk.store.sources import SourceCache

SECRET = "bridge-xylocarp.md"
OLD = "The bridge hides a quokka vault."
NEW = "The bridge hides a zygote cellar under the northern wombat pier."
CHINESE = "桥墩之下藏有饕餮密室。"
TUNNEL = {"tunnel.md": "The tunnel is lined with tiles."}
WORDS = ("xylocarp", "quokka", "zygote", "wombat", "饕餮")
ORDER = {"reason": "Court order 12."}


def found_in(data, words=WORDS):
    return [word for word in words if word.encode() in data]


async def source_id(person, record, name=SECRET):
    sources = (await person.get(f"/records/{record.id}/report"))["sources"]
    return next(source["id"] for source in sources if source["name"] == name)


async def stated(person, record):
    report = await person.get(f"/records/{record.id}/report")
    sentences = [s for section in report["sections"] for s in section["sentences"]]
    return {s["text"]: s["verdict"] for s in sentences if s["kind"] == "claim"}


async def test_no_word_of_a_purged_document_is_left_in_the_files(office, admin, author, editor):
    record = await author.finished({SECRET: OLD, **TUNNEL})
    path, (library_id,) = f"/records/{record.id}", record.task.library_ids
    [new] = await author.upload(library_id, {SECRET: NEW + CHINESE})
    [item] = (await author.get(f"{path}/package"))["open_items"]
    await editor.decide(record, "override", item=item["key"], reason=f"Still true: {OLD}")
    await author.do("POST", f"{path}/refresh", {})
    await office.bench.drain()
    report = await author.get(f"{path}/report")
    selected = [s["id"] for part in report["sections"] for s in part["sentences"] if s["citations"]]
    await author.do("POST", f"{path}/messages", {"text": "bridge?", "sentence_ids": selected})
    await author.do("POST", f"{path}/messages", {"text": f"Stress this: {NEW}", "kind": "wish"})
    await office.bench.drain()
    await author.do("POST", f"{path}/regenerate", {})
    await author.do("POST", "/basket", {"source_id": new["id"], "start": 0, "end": 20})
    task = {"library_ids": [library_id], "materials": [{"source_id": new["id"]}]}
    held = await author.draft("bridge", approve_outline=True, **task)
    await author.do("POST", f"/records/{held}/run", {})
    await office.bench.drain()
    assert (await author.get(f"/records/{held}"))["outline_held"]
    async with office.db.write() as connection:
        await services.cache(connection, "a search", NEW)
    assert found_in(office.on_disk()) == list(WORDS)

    purged = await admin.do("POST", f"/documents/{new['document_id']}/purge", ORDER)

    assert purged["still_to_do"] is None
    assert found_in(office.on_disk()) == []
    assert b"lined with tiles" in office.on_disk()
    for readable in ("", "/report", "/messages", "/diagnostics", "/export?format=json"):
        await author.do("GET", path + readable)
    assert (await author.get("/basket"))["items"] == []
    assert len(await author.titles()) == 3


async def test_a_record_that_cited_it_stays_readable_and_says_so(
    office, admin, author, editor, tmp_path
):
    record = await author.finished({SECRET: NEW, **TUNNEL})
    path, source = f"/records/{record.id}", await source_id(author, record)
    accepted = (await editor.decide(record, "accept"))["decision"]["package_digest"]
    link = await author.do("POST", f"{path}/shares")
    preview = await admin.get(f"/documents/{source}/purge")
    assert (preview["target"]["name"], preview["redacted_record_ids"]) == (SECRET, [record.id])

    [tombstone] = (await admin.do("POST", f"/documents/{source}/purge", ORDER))["tombstones"]

    [listed] = (await author.get("/records"))["items"]
    assert (listed["review_state"], listed["summary"]) == ("stale_input", TUNNEL["tunnel.md"])
    assert await stated(author, record) == {
        "[Removed: its source was purged.]": "unknown",
        TUNNEL["tunnel.md"]: "supported",
    }
    report = (await office.http.get(link["path"])).json()
    assert report["accepted"] is None
    assert "purged by an administrator" in " ".join(report["limitations"])
    package = await author.get(f"{path}/package")
    assert package["digest"] == package_digest(*map(package.get, ("version", "parent", "content")))
    assert [d["package_digest"] for d in package["decisions"]] == [accepted]
    last = tombstone["resealed"][-1]
    assert (last["before"], last["after"]) == (accepted, package["digest"])
    for digest in (accepted, package["digest"]):
        body = {"action": "accept", "package_digest": digest}
        assert (await editor.refused("POST", f"{path}/decisions", body))[0] == 409
    for format_ in ("md", "docx", "bundle"):
        exported = await author.ask("GET", f"{path}/export?format={format_}")
        assert exported.is_success and found_in(exported.content) == []
    (tmp_path / "bundle.zip").write_bytes(exported.content)
    assert list(verify_bundle(tmp_path / "bundle.zip").problems) == []
    events = await office.bench.events(record)
    assert [event.id for event in events] == list(range(1, len(events) + 1))
    assert (await author.get(f"/sources/{source}"))["text"] == ""
    documents = await author.get(f"/libraries/{record.task.library_ids[0]}/documents")
    assert [document["name"] for document in documents["items"]] == ["tunnel.md"]

    await author.do("POST", f"{path}/refresh", {})
    await office.bench.drain()
    assert await stated(author, record) == {TUNNEL["tunnel.md"]: "supported"}
    assert (await editor.decide(record, "accept"))["review_state"] == "ready_for_integration"


async def test_the_other_side_of_a_conflict_stays(office, admin, author, editor):
    other = "The bridge hides a small cellar under the northern stone pier."
    record = await author.finished({SECRET: NEW, "bridge.md": other}, language="zh")
    source = await source_id(author, record)
    package = await author.get(f"/records/{record.id}/package")
    [item] = package["open_items"]
    await editor.decide(record, "rewrite", item=item["key"], text="Zygote storage is disputed.")
    await office.bench.drain()
    await admin.do("POST", f"/documents/{source}/purge", ORDER)
    assert found_in(office.on_disk()) == []
    [conflict] = (await author.get(f"/records/{record.id}/report"))["conflicts"]
    assert {s["text"] for s in conflict["sides"]} == {other, "[此处内容已删除：其来源已被清除。]"}
    await editor.get("/inbox")


async def test_a_search_under_way_stores_nothing_afterwards(office, admin, author):
    record = await author.started({SECRET: NEW})
    due = await office.bench.drain(until="searcher")
    items = [await office.bench.transitions.take(m.run_id, m.work_id) for m in due]
    results = [await office.bench.handlers["searcher"](item.request, None) for item in items]
    [source] = [card.id for result in results for card in result.sources]
    loader = SourceCache(office.db)
    assert NEW in (await loader.source(source)).document.text

    await admin.do("POST", f"/documents/{source}/purge", ORDER)

    assert (await loader.source(source)).document.text == ""
    for item, result in zip(items, results, strict=True):
        await office.bench.transitions.succeed(item, result, 0)
    assert found_in(office.on_disk()) == []
    run = (await author.get(f"/records/{record.id}"))["latest_run"]
    assert (run["status"], run["error"]) == ("cancelled", str(erasing.STOPPED))


@pytest.mark.parametrize("copies", [True, False])
async def test_copies_go_or_stay_only_when_asked(office, admin, author, stranger, copies):
    _, [mine] = await author.library({SECRET: NEW})
    theirs = await stranger.finished({"bridge.md": NEW})
    path = f"/documents/{mine['id']}/purge"
    assert [copy["owner"] for copy in (await admin.get(path))["copies"]] == [stranger.name]
    assert await admin.refused("POST", path, ORDER) == (409, "has_copies")
    purged = await admin.do("POST", path, {**ORDER, "copies": copies})
    assert len(purged["tombstones"]) == 1 + copies
    assert (NEW in await stated(stranger, theirs)) is not copies
    assert found_in(office.on_disk()) == ([] if copies else ["zygote", "wombat"])


async def test_an_unreadable_files_name_goes_from_the_reports_that_mention_it(
    office, admin, author
):
    record = await author.finished({"xylocarp.docx": b"PK torn", **TUNNEL})
    documents = await author.get(f"/libraries/{record.task.library_ids[0]}/documents")
    [torn] = [document for document in documents["items"] if document["error"]]
    await admin.do("POST", f"/documents/{torn['document_id']}/purge", ORDER)
    assert found_in(office.on_disk()) == []
    assert await stated(author, record) == {TUNNEL["tunnel.md"]: "supported"}


async def test_a_purged_record_leaves_only_its_tombstone(office, admin, author, editor, stranger):
    record = await author.finished(TUNNEL, topic="Quokka 饕餮")
    path = f"/records/{record.id}"
    await editor.decide(record, "return", reason="Too much zygote.")
    await author.do("POST", f"{path}/messages", {"text": "More wombat.", "kind": "wish"})
    await author.do("POST", f"{path}/regenerate", {})
    link = await author.do("POST", f"{path}/shares")
    await author.do("POST", f"{path}/run", {})
    following = asyncio.create_task(office.bench.events(await office.bench.record(record.id)))
    assert len(found_in(office.on_disk())) == 4
    assert await admin.refused("POST", f"{path}/purge", {"reason": " "}) == (400, "reason_needed")
    assert await admin.refused("POST", f"{path}/purge", ORDER) == (409, "has_copies")

    await admin.do("POST", f"{path}/purge", {**ORDER, "copies": True})

    assert (await asyncio.wait_for(following, 30))[-1].type == "done"
    assert found_in(office.on_disk()) == []
    assert (await author.refused("GET", path))[0] == 404
    assert (await office.http.get(link["path"])).status_code == 404
    tombstone = await author.get(f"/tombstones/{record.id}")
    assert (tombstone["person"], tombstone["reason"]) == (admin.name, ORDER["reason"])
    assert (await stranger.refused("GET", f"/tombstones/{record.id}"))[0] == 404
    counts = [len((await each.get("/tombstones"))["items"]) for each in (admin, author, stranger)]
    assert counts == [2, 2, 0]


async def test_a_scrub_that_a_reader_blocks_is_told_and_can_be_repeated(
    office, admin, author, monkeypatch
):
    _, [source] = await author.library({SECRET: NEW})
    path = f"/documents/{source['id']}/purge"
    monkeypatch.setattr(scrubbing, "BUSY_MILLISECONDS", 10)
    monkeypatch.setattr(scrubbing, "READERS_SECONDS", 0)
    async with office.db.read() as reader:
        await reader.exec_driver_sql("select * from texts")
        first = await admin.do("POST", path, ORDER)
    assert "repeat the purge" in first["still_to_do"] and found_in(office.on_disk())
    monkeypatch.undo()
    assert await admin.do("POST", path, ORDER) == {**first, "still_to_do": None}
    assert found_in(office.on_disk()) == []


async def test_an_imported_record_loses_the_file_that_it_came_in(office, admin, author, stranger):
    record = await author.finished({SECRET: NEW, **TUNNEL})
    pack = (await author.ask("GET", f"/records/{record.id}/pack")).content
    imported = await stranger.do("POST", "/imports", files={"file": ("r.zip", pack)})
    source = await source_id(author, record)
    await admin.do("POST", f"/documents/{source}/purge", {**ORDER, "copies": True})
    assert found_in(office.on_disk()) == [] and await office.rows("select * from imports") == []
    again = await stranger.ask("GET", f"/records/{imported['id']}/pack")
    await author.do("POST", "/imports", files={"file": ("r.zip", again.content)})


async def test_a_purge_knows_every_table(office):
    """Before a new table is listed here, `store/purge` must clear it of a source's words."""
    reached = """basket decisions documents errands events imports libraries messages packages
        outside_replies records runs search_passages search_sources search_terms sources texts
        work_items maps memory_corrections memory_items memory_snapshots memory_suggestions
        originals original_parts replies"""
    wordless = """allowances connections deleted_runs disabled_users groups library_shares
        local_only_libraries
        memberships meters model_calls outbox purged_sources record_sources
        search_libraries service_turns share_links templates tokens tombstones users gateways pools
        tallies map_aliases memory_marks memory_parts memory_plans memory_reviews memory_sources
        memory_supervisors"""
    async with office.db.read() as connection:
        assert set(await catalog.names(connection)) <= {*reached.split(), *wordless.split()}
