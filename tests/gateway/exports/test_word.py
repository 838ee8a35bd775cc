import io
import shutil
import subprocess
import sys
import zipfile

import docx
import pdfplumber
import pytest
from docx.oxml.ns import nsmap
from lxml import etree

from factdesk.gateway.exports.formats import export
from tests.gateway.exports.sample import (
    AWKWARD,
    Builder,
    everywhere,
    paragraph,
    sample,
    saying,
    signed,
)

TEMPLATES = ["report", "briefing_outline"]


class WordFile:
    def __init__(self, dossier):
        self.data = export("docx", dossier)
        self.document = docx.Document(io.BytesIO(self.data))
        self.zip = zipfile.ZipFile(io.BytesIO(self.data))

    def find(self, part, path):
        root = etree.fromstring(self.zip.read(f"word/{part}.xml"))
        return root.xpath(path, namespaces={"w": nsmap["w"]})

    def texts(self, style):
        return [p.text for p in self.document.paragraphs if p.style.name == style]

    def style(self, id_, path):
        return self.find("styles", f"//w:style[@w:styleId='{id_}']//{path}")


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("template", TEMPLATES)
def test_every_style_number_and_footnote_that_is_used_is_defined(language, template):
    word = WordFile(signed(sample(language, template).dossier()))
    defined = set(word.find("styles", "//w:style/@w:styleId"))
    for part in ("document", "footnotes", "numbering", "footer1"):
        assert set(word.find(part, "(//w:pStyle | //w:rStyle | //w:tblStyle)/@w:val")) <= defined
    used = word.find("styles", "//w:numId/@w:val") + word.find("document", "//w:numId/@w:val")
    assert set(used) <= set(word.find("numbering", "//w:num/@w:numId"))
    marks = word.find("document", "//w:footnoteReference/@w:id")
    assert len(marks) == 12
    assert word.find("footnotes", "//w:footnote/@w:id") == ["-1", "0", *marks]
    assert not word.texts("Normal")
    assert word.find("footer1", "//w:fldSimple/@w:instr") == ["PAGE"]


def test_a_footnote_leads_to_the_file_and_the_article():
    note = WordFile(sample("zh").dossier()).find("footnotes", "string(//w:footnote[@w:id='1'])")
    assert note == " 《汀湾市港口管理条例》（2024年9月1日），第二十条。文件：港口条例_2024.md。"


def test_word_numbers_the_findings_and_a_quoted_list_keeps_its_lines():
    word = WordFile(sample("zh").dossier())
    assert len(word.texts("List Number")) == 5
    assert word.texts("List Number")[0].startswith("根据《汀湾市港口管理条例》第二十三条，“有下列")
    assert [text[:3] for text in word.texts("List Continue")] == ["（一）", "（二）", "（三）"]
    assert word.texts("Author Placeholder") == ["【待作者补充：写明责任单位和完成时限】"]


def test_conflicts_are_tables_with_a_repeating_head():
    word = WordFile(sample().dossier())
    assert [[cell.text for cell in row.cells] for row in word.document.tables[-1].rows] == [
        ["Side", "What it says", "Source"],
        ["Side 1", "“Berth up to 10 m: $340 a year”", "fees.xlsx"],
        ["Side 2", "“A short berth costs $380 a year.”", "Harbour news"],
    ]
    assert len(word.find("document", "//w:tr[1]//w:tblHeader")) == 3


def test_a_row_taller_than_a_page_may_split():
    b, long = Builder(), "word " * 2000
    b.conflict(b.cite(b.source("a.md", long), long), b.cite(b.source("b.md", "No."), "No."))
    rows = WordFile(b.dossier()).find("document", "//w:tr")
    assert [bool(row.xpath(".//w:cantSplit", namespaces=nsmap)) for row in rows] == [
        True,
        False,
        True,
    ]


def test_every_page_of_a_draft_says_so_until_it_is_accepted():
    dossier = sample("zh", "speech_draft").dossier()
    draft, accepted = WordFile(dossier).document, WordFile(signed(dossier))
    page = draft.sections[0]
    assert [h.paragraphs[0].text for h in (page.header, page.even_page_header)] == [
        "草稿 · 修订1"
    ] * 2
    assert not accepted.document.sections[0].header.paragraphs[0].text
    assert accepted.texts("Review Notice")[0].startswith("已审定：修订1由editor于2026年3月3日")
    properties = accepted.document.core_properties
    assert (properties.language, properties.content_status) == ("zh-CN", "已审定")
    assert properties.identifier == dossier.package.digest


@pytest.mark.parametrize("template", ["briefing_outline", "speech_draft"])
def test_official_templates_follow_gb_t_9704(template):
    word = WordFile(sample("zh", template).dossier())
    page = word.document.sections[0]
    sizes = (
        page.page_width,
        page.page_height,
        page.top_margin,
        page.right_margin,
        page.bottom_margin,
        page.left_margin,
    )
    assert [round(size.mm) for size in sizes] == [210, 297, 37, 26, 35, 28]
    assert word.find("styles", "//w:docDefaults//w:rFonts/@w:eastAsia") == ["仿宋"]
    assert word.document.styles["Normal"].font.size.pt == 16
    assert word.document.styles["Title"].font.size.pt == 22
    assert word.document.styles["Body Text"].paragraph_format.line_spacing.pt == 28.9
    assert word.style("BodyText", "w:ind/@w:firstLineChars") == ["200"]
    fonts = [word.style(id_, "w:rFonts/@w:eastAsia") for id_ in ("Title", "Heading1", "Heading2")]
    assert fonts == [["方正小标宋简体"], ["黑体"], ["楷体"]]
    marks = word.find("numbering", "//w:lvl[w:numFmt/@w:val='chineseCounting']/w:lvlText/@w:val")
    assert marks == ["%1、", "（%2）"]
    odd, even = page.footer.paragraphs[0], page.even_page_footer.paragraphs[0]
    assert (odd.alignment.name, even.alignment.name) == ("RIGHT", "LEFT")
    assert word.document.settings.odd_and_even_pages_header_footer
    assert b"Theme" not in word.zip.read("word/styles.xml")


def test_text_stays_text_and_what_xml_forbids_is_dropped():
    word = WordFile(everywhere("".join(AWKWARD) + '<w:p/>"\ufffe' + "长" * 300, "zh"))
    assert '<w:p/>"长' in word.texts("Title")[0]
    assert '<w:p/>"长' in word.find("footnotes", "string(/)")
    assert not word.find("document", "//w:hyperlink")


@pytest.mark.parametrize(
    ("url", "links"), [("https://news.example/?a=1&b=2", 1), ("file:///notes.txt", 0)]
)
def test_only_web_addresses_become_links(url, links):
    relations = WordFile(saying("Berths are let.", url=url).dossier()).document.part.rels.values()
    assert [r.target_ref for r in relations if r.is_external] == [url] * links


def test_python_docx_is_loaded_only_for_word():
    program = "import sys, factdesk.gateway.exports.formats; sys.exit('docx' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_sets_an_official_page_in_22_lines_of_28_characters(tmp_path):
    b, text = Builder("期限是多久？", template="speech_draft"), "港" * 1500
    b.section("总体判断", paragraph(b.frame("湾" * 54 + "；湾")), paragraph(b.frame(text)))
    (tmp_path / "speech.docx").write_bytes(export("docx", b.dossier()))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "pdf", "speech.docx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)
    with pdfplumber.open(tmp_path / "speech.pdf") as pdf:
        first, second = (
            page.extract_text().replace(" ", "").splitlines() for page in pdf.pages[:2]
        )
    assert "一、总体判断" in first
    assert "湾；湾" in "".join(first)  # the mark falls just past the end of a full line
    assert [len(line) for line in second if "港" in line] == [28] * 22
    assert second[-1] == "—2—"


def test_a_long_chinese_title_turns_at_a_pause():
    title = "停泊许可的申诉期限是多久？\n哪些情况必须先申诉再起诉？"
    assert WordFile(Builder(title.replace("\n", "")).dossier()).texts("Title") == [title]


def test_a_long_chinese_title_with_no_pause_turns_between_words():
    title = "2023年修订的行政复议法和2017年版相比有哪些主要变化？"
    (shown,) = WordFile(Builder(title).dossier()).texts("Title")
    first, second = shown.split("\n")
    assert first + second == title and second.startswith(("2017", "年版", "相比"))


def test_a_footnote_that_only_repeats_the_one_before_says_so():
    b = Builder()
    source = b.source("a.md", "Fares rose. Pay fell. Boats sank.")
    pages = {"Fares rose.": 1, "Pay fell.": 1, "Boats sank.": 2}
    b.section("Views", *(paragraph(b.claim(b.cite(source, k, page=v))) for k, v in pages.items()))
    notes = WordFile(b.dossier()).find("footnotes", "//w:footnote[@w:id>0]//w:t/text()")
    assert notes == [" a.md, p. 1.", " Ibid.", " a.md, p. 2."]


def test_a_footnote_names_a_source_once_and_leaves_its_headings_to_the_references():
    b = Builder()
    source = b.source("a.pdf", "Fares rose. Pay fell.")
    first = b.cite(source, "Fares rose.", page=1, row=4, headings=("Money", "Fares"))
    b.section("Views", paragraph(b.claim(first, b.cite(source, "Pay fell.", page=2))))
    word = WordFile(b.dossier())
    assert word.find("footnotes", "string(//w:footnote[@w:id='1'])") == " a.pdf, p. 1; p. 2."
    assert "p. 1, Money › Fares; p. 2" in word.texts("Bibliography")[0]


def test_a_speechs_greeting_is_not_indented():
    b = Builder("请写讲话稿", template="speech_draft")
    b.section("", paragraph(b.frame("同志们：")))
    assert WordFile(b.dossier()).texts("Salutation") == ["同志们："]
