from sqlalchemy import update

from factdesk.agents.reading import passages_of
from factdesk.store import libraries, records, sources, tables
from factdesk.store.search import writing as index


async def fail(office, record):
    async with office.db.write() as connection:
        await records.change(connection, record.id, status="failed")


async def gather(office, person, record, pages):
    """Leaves what a run leaves when it has fetched pages. Returns their library and ids."""
    library_id, found = await person.library(pages)
    async with office.db.write() as connection:
        await connection.execute(
            update(tables.libraries)
            .filter_by(id=library_id)
            .values(origin=f"run:{record.latest_run.id}", name=record.title)
        )
    return library_id, [each["id"] for each in found]


async def test_all_that_hangs_on_a_record_goes_with_it(office, author, editor):
    record = await author.finished()
    await gather(office, author, record, {"page.md": "A fetched page."})
    await editor.decide(record, "accept")
    await author.do("POST", f"/records/{record.id}/shares")
    await author.do("POST", f"/records/{record.id}/messages", {"text": "What is the bridge?"})
    await office.bench.drain()
    own = (await author.get(f"/records/{record.id}/report"))["sources"][0]["id"]
    async with office.db.write() as connection:
        chosen = await libraries.create(connection, author.user, "", f"record:{record.id}")
        document = (await sources.get(connection, own)).document
        await index.add(connection, chosen, own, passages_of("bridge.md", document))
    await fail(office, record)

    await author.do("DELETE", f"/records/{record.id}")

    gone = ("records", "runs", "work_items", "events", "packages", "decisions", "messages")
    for table in (*gone, "share_links"):
        assert await office.rows(f"select * from {table}") == [], table
    assert await office.rows("select id from libraries") == [record.task.library_ids]
    for table in ("texts", "sources", "search_sources", "search_passages", "search_terms"):
        assert len(await office.rows(f"select * from {table}")) == 2, table  # the user's files


async def test_a_gathered_page_stays_while_another_record_rests_on_it(office, author):
    record = await author.finished()
    library_id, (used, unused) = await gather(office, author, record, {"a.md": "A.", "b.md": "B."})
    other = await author.draft("Another?", materials=[{"source_id": used}])
    await fail(office, record)
    await author.do("DELETE", f"/records/{record.id}")
    assert (await author.get(f"/sources/{used}"))["text"].strip() == "A."
    assert (await author.refused("GET", f"/sources/{unused}"))[0] == 404
    assert (await author.get(f"/libraries/{library_id}"))["name"] != record.title
    await author.do("DELETE", f"/records/{other}")
    assert (await author.refused("GET", f"/libraries/{library_id}"))[0] == 404


async def test_a_records_libraries_are_hidden_and_closed(office, author):
    record = await author.finished()
    gathered, _ = await gather(office, author, record, {"page.md": "A fetched page."})
    async with office.db.write() as connection:
        chosen = await libraries.create(connection, author.user, "", f"record:{record.id}")
    listed = (await author.get("/libraries"))["items"]
    assert tuple(library["id"] for library in listed) == record.task.library_ids
    for hidden in (gathered, chosen):
        path, files = f"/libraries/{hidden}", {"file": ("a.md", b"A.")}
        refusal = (409, "library_of_record")
        assert await author.refused("POST", f"{path}/documents", files=files) == refusal
        assert await author.refused("PUT", f"{path}/groups/default") == refusal


async def test_later_versions_outlive_a_deleted_one(author):
    first = await author.finished()
    second = await author.do("POST", f"/records/{first.id}/regenerate", {})
    third = await author.do("POST", f"/records/{second['id']}/regenerate", {})
    await author.do("DELETE", f"/records/{second['id']}")
    third = await author.get(f"/records/{third['id']}")
    assert (third["parent_record_id"], third["version_no"]) == (first.id, 3)
