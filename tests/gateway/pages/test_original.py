"""A citation leads to its page, its table and its file."""

from factdesk.agents.readers.page_request import Quoted, quotes_on
from tests.agents.readers.samples import block_with, pdf, read, write
from tests.agents.readers.test_pdf_statements import income
from tests.agents.runtime.scripted import FILES, finished
from tests.gateway.pages.desk_support import HOSTILE, opened


async def test_a_row_of_a_pdf_is_shown_in_its_table_and_on_its_page(site):
    data = pdf(lambda canvas: write(canvas, 72, 300, "Accounts follow."), income)
    [file] = await site.bench.upload(await site.bench.library({}), {"a.pdf": data})
    row = block_with(read("a.pdf", data), "Net income")
    admin = await site.signed_in()
    page = await opened(admin, f"/sources/{file.id}?start={row.start}&end={row.end}")
    assert page.xpath("//tr[@aria-current]/td/text()") == ["Net income", "$90", "$80", "$70", "$60"]
    [picture] = page.xpath("//*[@id='original']//img/@src")
    assert "/pages/2?" in picture
    assert (await admin.get(picture)).headers["content-type"] == "image/png"
    [download] = page.xpath("//a[@download]/@href")
    assert (await admin.get(download)).content == data


async def test_a_sentences_evidence_has_its_table_and_file(site):
    files = {
        **FILES,
        "bridge.csv": f"Part,Tons\n{HOSTILE.replace(',', '').replace(chr(34), '')},12\nPier,30\n",
    }
    del files["bridge.md"]
    record = await finished(site.bench, files)
    report = await site.bench.report(record)
    [key] = [s.id for part in report.sections for s in part.sentences if "Pier" in s.text]
    panel = await opened(await site.signed_in(), f"/research/{record.id}/sentence?key={key}")
    assert panel.xpath("//th/text()") == ["Part", "Tons"] and panel.xpath("//td/*") == []
    assert len(panel.xpath("//a[@download]")) == 1


def test_a_repeated_sentence_is_marked_where_it_was_cited():
    def draw(canvas):
        for top in (200, 300):
            write(canvas, 72, top, "The fee is waived.")

    document = read("a.pdf", pdf(draw))
    second = document.blocks[1]
    assert quotes_on(document, 1, second.start, second.end) == (Quoted("The fee is waived.", 1),)
