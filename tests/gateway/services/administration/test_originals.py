"""The file behind a source: who gets it, its pages, and when it goes."""

import io

from PIL import Image, ImageChops

from factdesk.agents.readers.formats import READER_VERSION
from factdesk.gateway.services import ingest
from factdesk.store import originals
from tests import postgres
from tests.agents.readers.samples import pdf, write

pytestmark = postgres.on_both

TUNNEL = {"tunnel.md": "The tunnel is lined with tiles."}
SAID = "The bridge is made of stone."


def bridge(*, covered=False):
    def draw(canvas):
        write(canvas, 72, 200, SAID)
        write(canvas, 72, 400, "It was opened in May.")
        if covered:
            write(canvas, 72, 600, "The informer is the quokka.")
            canvas.rect(70, 236, 200, 20, fill=1)

    return pdf(draw, pageCompression=0)


async def uploaded(person, files, library_id=None):
    library_id = library_id or (await person.library(TUNNEL))[0]
    parts = [("file", each) for each in files.items()]
    reply = await person.do("POST", f"/libraries/{library_id}/documents", files=parts)
    return library_id, reply["items"][0]


async def cited(author, files):
    record = await author.finished(files | TUNNEL)
    sources = (await author.get(f"/records/{record.id}/report"))["sources"]
    return record, next(each["id"] for each in sources if each["name"] in files)


async def statuses(person, source_id):
    paths = (f"/sources/{source_id}/{each}" for each in ("pages/1", "file"))
    return [(await person.ask("GET", path)).status_code for path in paths]


async def kept(office):
    return len(await office.rows("select distinct digest from original_parts"))


async def test_a_file_comes_back_whole_and_cannot_run(author, monkeypatch):
    monkeypatch.setattr(originals, "PART_BYTES", 7)
    page = "<p>The quay is open.</p><script>alert('码头')</script>".encode()
    _, source = await uploaded(author, {"码头; a.html": page})
    reply = await author.ask("GET", f"/sources/{source['id']}/file")
    assert (reply.content, reply.headers["content-type"]) == (page, "application/octet-stream")
    assert reply.headers["content-disposition"].startswith("attachment;")
    assert "%E7%A0%81%E5%A4%B4%3B%20a.html" in reply.headers["content-disposition"]
    assert "sandbox" in reply.headers["content-security-policy"]
    assert await author.refused("GET", f"/sources/{source['id']}/pages/1") == (404, "no_original")


async def test_a_page_has_the_quote_marked_and_nothing_else(author):
    _, source = await uploaded(author, {"bridge.pdf": bridge()})
    path = f"/sources/{source['id']}/pages"

    async def picture(**params):
        reply = await author.ask("GET", f"{path}/1", params=params)
        return Image.open(io.BytesIO(reply.content))

    plain, marked = await picture(), await picture(start=4, end=10)
    box = [
        round(each * 842 / plain.height) for each in ImageChops.difference(plain, marked).getbbox()
    ]
    assert 90 <= box[0] <= 93 and 118 <= box[2] <= 121 and 188 < box[1] < box[3] < 205  # "bridge"
    assert (await picture(start=4, end=10, only_marked=True)).height < plain.height / 5
    assert await author.refused("GET", f"{path}/2") == (400, "no_such_page")


async def test_who_sees_the_pages_and_who_gets_the_file(author, editor, stranger):
    record, source_id = await cited(author, {"bridge.pdf": bridge()})
    assert await statuses(editor, source_id) == [200, 200]
    assert await statuses(stranger, source_id) == [404, 404]

    await uploaded(author, {"bridge.pdf": bridge(covered=True)}, record.task.library_ids[0])
    assert await statuses(editor, source_id) == [404, 404]
    assert await statuses(author, source_id) == [200, 200]

    _, redacted = await cited(author, {"bridge.pdf": bridge(covered=True)})
    assert await statuses(editor, redacted) == [200, 404]
    assert await statuses(author, redacted) == [200, 200]


async def test_a_file_stays_only_while_its_version_is_in_use_or_cited(office, admin, author):
    record, source_id = await cited(author, {"bridge.md": SAID})
    (library_id,) = record.task.library_ids
    for text in (b"The bridge is of wood.", b"The bridge is of wood.\n\n", b"It is of iron."):
        _, newest = await uploaded(author, {"bridge.md": text}, library_id)
        assert (await author.ask("GET", f"/sources/{newest['id']}/file")).content == text
        assert await kept(office) == 3  # the tunnel's, the cited one, and the newest

    policy = {"policy": {"rank": "primary"}}
    limited = await author.do("PUT", f"/sources/{newest['id']}/policy", policy)
    assert (await author.ask("GET", f"/sources/{limited['id']}/file")).content == text

    await author.do("DELETE", f"/libraries/{library_id}")
    assert (await author.ask("GET", f"/sources/{source_id}/file")).text == SAID
    assert await kept(office) == 2
    await admin.do("POST", f"/records/{record.id}/purge", {"reason": "Court order 12."})
    await admin.do("POST", "/storage/prune")
    assert await kept(office) == 0


async def test_a_purge_takes_the_file(office, admin, author):
    _, source_id = await cited(author, {"bridge.pdf": bridge(covered=True)})
    stored = "select data from original_parts"
    assert any(b"quokka" in bytes(data) for (data,) in await office.rows(stored))
    await admin.do("POST", f"/documents/{source_id}/purge", {"reason": "Court order 12."})
    assert await statuses(author, source_id) == [404, 404]
    assert await kept(office) == 1 and b"quokka" not in office.on_disk()


async def test_a_better_reader_makes_a_version_only_of_what_reads_differently(
    office, author, monkeypatch
):
    record, _ = await cited(author, {"bridge.md": SAID})
    read = office.desk.reader.read
    names = []

    async def better(name, data):
        names.append(name)
        return await read(name, data.replace(b"stone", b"granite"))

    monkeypatch.setattr(office.desk.reader, "read", better)
    monkeypatch.setattr(ingest, "READER_VERSION", READER_VERSION + 1)
    for _ in range(2):
        await ingest.Ingest(office.db, office.desk.reader).read_kept_again()

    listed = await author.get(f"/libraries/{record.task.library_ids[0]}/documents")
    assert {e["name"]: e["version"] for e in listed["items"]} == {"bridge.md": 2, "tunnel.md": 1}
    assert sorted(names) == ["bridge.md", "tunnel.md"]
    assert (await author.get(f"/records/{record.id}"))["review_state"] == "stale_input"
