"""A source's figure goes with the quote that names it: to its readers, and no further."""

import base64
import io
import re
import zipfile

import docx
import pytest
from docx.shared import Mm

from factdesk.contracts import work
from factdesk.contracts.claims import Candidate
from factdesk.contracts.sources import Citation
from factdesk.gateway.exports.verification import verify_bundle
from factdesk.gateway.services.sharing import Sharing
from factdesk.store import sources
from factdesk.store.materials import indexed_in
from tests.agents.readers.test_figures import BLUE, RED, colours, picture
from tests.agents.runtime.scripted import finished
from tests.gateway.pages.conftest import site_on
from tests.gateway.pages.desk_support import opened

CAPTION = "Figure 1: The bridge from the <b>south</b>."
MENTION = "The bridge has three arches, as Figure 1 shows."


def survey(colour=RED):
    file = docx.Document()
    file.add_paragraph(MENTION)
    file.add_picture(picture(colour), Mm(60))
    file.add_paragraph(CAPTION)
    file.add_picture(picture(BLUE), Mm(60))
    file.add_paragraph("Figure 2: The keeper's house.")
    file.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.fixture
async def site(tmp_path):
    async with site_on(tmp_path) as made:
        yield made


async def quoting(site, words):
    bench = site.bench

    async def search(request, job):
        if request.sub_question.text != "bridge":
            return work.Found((), ())
        async with bench.db.read() as connection:
            [id_] = await indexed_in(connection, request.task.library_ids[0])
            source = await sources.get(connection, id_)
        at = source.document.text.index(words)
        quote = Citation(id_, at, at + len(words), words)
        return work.Found((Candidate("c1", "q1", words, (quote,), 0.9),), (source.card,))

    bench.handlers["searcher"] = search
    return await finished(bench, {"bridge.docx": survey()})


async def exported(visitor, record, format):
    return (await visitor.get(f"/api/v1/records/{record.id}/export?format={format}")).content


def in_markdown(data):
    found = re.findall(rb"^\[figure-\d+\]: data:image/png;base64,(.*)$", data, re.M)
    return [colours(base64.b64decode(each)) for each in found]


@pytest.mark.parametrize("words", [MENTION, CAPTION])
async def test_the_page_and_every_file_show_it_with_its_caption_once(site, words, tmp_path):
    record, owner = await quoting(site, words), await site.signed_in()
    page = await opened(owner, f"/research/{record.id}")
    [figure] = page.xpath("//article//figure")
    assert figure.xpath("string(figcaption)").strip() == f"{CAPTION}1"
    assert page.xpath("string(//article)").count(CAPTION) == 1
    assert colours((await owner.get(figure.xpath("img/@src")[0])).content) == {RED}

    markdown = await exported(owner, record, "md")
    assert in_markdown(markdown) == [{RED}]
    assert "][figure-1]\n\nFigure 1: The bridge from the &lt;b>south&lt;/b>.[" in markdown.decode()

    word = docx.Document(io.BytesIO(await exported(owner, record, "docx")))
    [image] = word.part.package.image_parts
    [caption] = [each for each in word.paragraphs if each.style.name == "Caption"]
    assert (colours(image.blob), caption.text) == ({RED}, CAPTION)
    assert caption._p.xpath(".//w:footnoteReference")

    (bundle := tmp_path / "a.zip").write_bytes(await exported(owner, record, "bundle"))
    assert in_markdown(zipfile.ZipFile(bundle).read("report.md")) == [{RED}]
    assert verify_bundle(bundle).problems == ()


async def test_only_those_who_may_read_the_report_get_it(site):
    record, owner = await quoting(site, MENTION), await site.signed_in()
    [address] = (await opened(owner, f"/research/{record.id}")).xpath("//article//img/@src")
    assert (await (await site.signed_in("stranger")).get(address)).status_code == 404
    assert (await owner.get(address.replace("/figures/f", "/figures/x"))).status_code == 404

    sharing, anyone = Sharing(site.bench.db), site.visitor()
    link = await sharing.share(site.bench.user, record.id)
    [shared] = (await opened(anyone, f"{link.path}/read")).xpath("//article//img/@src")
    assert colours((await anyone.get(shared)).content) == {RED}
    assert in_markdown((await anyone.get(f"{link.path}/export?format=md")).content) == [{RED}]
    await sharing.revoke(site.bench.user, record.id, link.id)
    assert (await anyone.get(shared)).status_code == 404


async def test_a_purge_takes_it_away_although_it_was_just_shown(site):
    record, admin = await quoting(site, MENTION), await site.signed_in()
    [address] = (await opened(admin, f"/research/{record.id}")).xpath("//article//img/@src")
    [card] = (await site.bench.package(record)).content.inputs.sources
    order = {"reason": "uploaded by mistake"}
    assert (await admin.post(f"/api/v1/documents/{card.document_id}/purge", json=order)).is_success
    assert (await admin.get(address)).status_code == 404
    assert (await opened(admin, f"/research/{record.id}")).xpath("//article//img") == []
    assert in_markdown(await exported(admin, record, "md")) == []


async def test_a_new_picture_under_the_same_words_does_not_get_into_a_finished_report(site):
    record, owner = await quoting(site, MENTION), await site.signed_in()
    [again] = await site.bench.upload(record.task.library_ids[0], {"bridge.docx": survey(BLUE)})
    assert again.version == 2
    assert in_markdown(await exported(owner, record, "md")) == [{RED}]
