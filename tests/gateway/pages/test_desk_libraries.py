"""Libraries, a source's text, and the marks on a checked draft, with no browser."""

import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from factdesk.agents.models.client import Models
from factdesk.agents.reading import embed_next, embedding
from factdesk.contracts.documents import Block, Document
from factdesk.gateway.pages.views import check_marks, libraries, sources_text
from tests.agents.reading.test_index import LetterEngine
from tests.agents.runtime.scripted import FILES, finished
from tests.gateway.pages.desk_support import HOSTILE, opened
from tests.stack.served import EXAMPLES


def names(page):
    return [each.text for each in page.find_class("entry-name")]


async def test_a_library_lists_failures_first_with_their_cause(site, monkeypatch):
    library = await site.bench.library({**FILES, f"{HOSTILE}.txt": "Words.", "z.pdf": b"%PDF-1.4"})
    admin, path = await site.signed_in(**{"Accept-Language": "zh"}), f"/libraries/{library}"
    page = await opened(admin, path)
    assert names(page) == ["z.pdf", f"{HOSTILE}.txt", "bridge.md", "tunnel.md"]
    assert "读取失败：已损坏" in page.text_content()
    assert "已损坏" in (await opened(admin, f"{path}/files")).text_content()
    assert names(await opened(admin, f"{path}?q=TUNNEL")) == ["tunnel.md"]
    monkeypatch.setattr(libraries, "ROWS", 3)
    assert names(await opened(admin, f"{path}?page=99")) == ["tunnel.md"]

    await admin.patch(f"/api/v1{path}", json={"name": HOSTILE})
    assert names(await opened(admin, "/libraries")) == [HOSTILE]
    assert (await admin.patch(f"/api/v1{path}", json={"name": " "})).status_code == 400


async def test_a_library_tells_what_was_left_out_of_a_file(site):
    library = await site.bench.library({"fees.md": "The fee is ~~50~~ 80 euros."})
    page = await opened(await site.signed_in(**{"Accept-Language": "zh"}), f"/libraries/{library}")
    assert "部分内容未能读取：带删除线的文字（1处）" in page.text_content()


async def test_a_library_is_hidden_until_it_is_shared_and_then_only_read(site):
    bench, other = site.bench, await site.signed_in("other")
    library = await bench.library({})
    [file] = await bench.upload(library, {"bridge.md": FILES["bridge.md"]})
    path, source = f"/libraries/{library}", f"/sources/{file.id}"
    for hidden in (path, f"{path}/files", source, f"/api/v1{source}/versions"):
        assert (await other.get(hidden)).status_code == 404
    assert (await other.post(f"{path}/answer", json={"question": "a"})).status_code == 404
    assert (await other.post(f"/check/{library}", files={"file": ("a", "b")})).status_code == 404
    assert "No libraries yet" in (await opened(other, "/libraries")).text_content()
    assert "checked against a library" in (await opened(other, "/check")).text_content()

    await bench.desk.libraries.share(bench.user, library, "default")
    for shown in (path, source):
        page = await opened(other, shown)
        assert set(page.xpath("//main//@data-api")) == {"POST /basket"}
        assert page.xpath("//input[@type='file']") == []
    assert (await other.patch(f"/api/v1{path}", json={"name": "mine"})).status_code == 403


async def test_a_quick_question_links_to_its_quote(site):
    library, admin = await site.bench.library(FILES), await site.signed_in()
    asking = admin.post(f"/libraries/{library}/answer", json={"question": "bridge"})
    reply = asyncio.ensure_future(asking)
    async with asyncio.timeout(120):
        while not reply.done():
            await site.bench.drain()
            await asyncio.wait([reply], timeout=0.02)
    [link] = html.fromstring(reply.result().text).xpath("//figcaption/a/@href")
    assert (await opened(admin, link)).xpath("//mark/text()") == [FILES["bridge.md"]]


async def test_a_span_is_marked_by_code_points_on_the_page_that_holds_it(site, monkeypatch):
    monkeypatch.setattr(sources_text, "STRETCH", 60)
    text = f"The first paragraph is long enough to fill a page.\n\n𠮷😀 {HOSTILE} ends.\n\nLast."
    [file] = await site.bench.upload(await site.bench.library({}), {"a.txt": text})
    admin, path = await site.signed_in(), f"/sources/{file.id}"
    stored = (await admin.get(f"/api/v1{path}")).json()["text"]
    page = await opened(admin, f"{path}?start={stored.index('<')}&end={len(stored) - 1}")
    assert page.xpath("//mark/text()") == [f"{HOSTILE} ends.", "Last"]
    assert "2 of 2" in page.text_content()
    lost = await opened(admin, f"{path}?start=-5&end={10**30}")
    assert lost.xpath("//mark") == [] and "does not have" in lost.text_content()


async def test_a_guide_shows_its_fields_each_linked_to_its_words(site):
    guide = next(EXAMPLES.glob("*办事指南.html"))
    [file] = await site.bench.upload(await site.bench.library({}), {guide.name: guide.read_bytes()})
    admin = await site.signed_in()
    page = await opened(admin, f"/sources/{file.id}")
    [fee] = page.xpath("//dt[.='Fees']/following-sibling::dd[1]/a")
    assert "200元" in fee.text
    assert (await opened(admin, fee.get("href"))).xpath("//mark/text()") == [fee.text]


async def test_a_cited_version_gives_an_editor_no_right_to_the_others(site):
    bench, admin = site.bench, await site.signed_in()
    record = await finished(bench)
    old = next(s.id for s in (await bench.report(record)).sources if s.name == "bridge.md")
    [new] = await bench.upload(record.task.library_ids[0], {"bridge.md": "It is now steel."})
    history = (await admin.get(f"/api/v1/sources/{old}/versions")).json()
    assert [each["id"] for each in history["versions"]] == [new.id, old]
    assert (history["replaced"], history["current_id"]) == (True, new.id)
    notice = (await opened(admin, f"/sources/{old}")).xpath("//*[@class='notice warn']/a/@href")
    assert notice == [f"/sources/{new.id}"]

    editor = await site.signed_in("editor", "editor")
    for path in (f"/sources/{old}", f"/api/v1/sources/{old}/versions"):
        reply = await editor.get(path)
        assert reply.status_code == 200 and new.id not in reply.text


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("a字 \n", max_size=40), st.sets(st.integers(0, 40), max_size=8))
def test_no_visible_character_of_a_source_is_left_out(text, cuts):
    edges = sorted(cut for cut in cuts if cut <= len(text))
    document = Document(text, tuple(map(Block, edges[::2], edges[1::2])))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sources_text, "STRETCH", 7)
        stretches = sources_text.stretches_of(document)
    shown = "".join(text[block.start : block.end] for each in stretches for block in each)
    assert "".join(shown.split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("text", "sentences", "marked"),
    [
        ("Title\nIt rose.  It rose.", ["It rose.", "It rose."], ["It rose.", "It rose."]),
        ("It  rose\nby 4% [1]. So.", ["It rose by 4%."], ["It  rose\nby 4%"]),
        (
            "Fares (Smith 2020) rose in May. Ships sank. Fares rose in May.",
            ["Fares rose in May.", "Ships sank.", "Fares rose in May."],
            ["Fares (Smith 2020) rose in May.", "Ships sank.", "Fares rose in May."],
        ),
        ("Fares in brief\nFares rose.", ["Fares rose."], ["Fares rose."]),
        ("《办法》[1]规定“免费”。其余略。", ["《办法》规定“免费”。"], ["《办法》[1]规定“免费”。"]),
        ("Quite other words.", ["Not 9 there."], ["Not 9 there."]),
    ],
)
def test_each_audited_sentence_is_marked_once_where_it_stands(text, sentences, marked):
    pieces = [piece for each in check_marks.paragraphs_of(text, sentences) for piece in each]
    assert [piece.text for piece in pieces if piece.sentence is not None] == marked
    assert "".join("".join(piece.text for piece in pieces).split()).startswith(
        "".join(text.split())
    )


async def test_a_library_shows_how_far_it_is_indexed(site, monkeypatch):
    monkeypatch.setattr(embedding, "BATCH_PASSAGES", 1)
    library = await site.bench.library({"a.txt": "Abcd efgh.", "b.txt": "Ijkl mnop."})
    admin, path = await site.signed_in(), f"/libraries/{library}"
    await embed_next(site.bench.db, Models(LetterEngine()))
    shown = (await admin.get(f"/api/v1{path}")).json()
    assert (shown["pending"], shown["indexed"]) == (1, 0.5)
    counts = (await opened(admin, path)).get_element_by_id("counts")
    assert "1 document still being indexed (50% done), about" in counts.text_content()
    await embed_next(site.bench.db, Models(LetterEngine()))
    assert "indexed" not in (await opened(admin, path)).get_element_by_id("counts").text_content()
