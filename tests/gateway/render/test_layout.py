"""What the layout decides, and that the page, Markdown and Word all draw just that."""

import io
from typing import get_args

import docx
import lxml.html
import pytest

from factdesk.contracts.context import Context
from factdesk.contracts.draft import Layout as Block
from factdesk.contracts.phrases import Phrases
from factdesk.gateway.exports import formats
from factdesk.gateway.exports.formats import export
from factdesk.gateway.pages.filters import formats as offered
from factdesk.gateway.pages.viewer import environment
from factdesk.gateway.render import elements as el
from tests.gateway.exports.sample import Builder, paragraph, sample, signed


def markdown(b):
    return export("md", b.dossier()).decode()


def word(dossier):
    return docx.Document(io.BytesIO(export("docx", dossier)))


def page(dossier):
    say = Phrases("pages", dossier.report.language)
    draw = environment().get_template("report/layout.html").make_module({"t": say})
    return lxml.html.fromstring(f"<div>{draw.whole(dossier.layout, '/{id}')}</div>")


def letters(text):
    return "".join(filter(str.isalpha, text))


def lines_of(element):
    match element:
        case el.Heading(text) | el.Placeholder(text):
            return [(el.Text(text),)]
        case el.Paragraph(line):
            return [line]
        case el.Items(lines):
            return lines
        case el.Table(rows):
            return [cell for row in rows for cell in row]
        case el.Sides(sides):
            return [(side.statement,) for side in sides]
    return []


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_page_markdown_and_word_have_the_layouts_words_in_its_order(language):
    dossier = signed(sample(language).dossier())
    parts = (*dossier.layout.sections, *dossier.layout.closing.values())
    lines = (line for part in parts for each in part.elements for line in lines_of(each))
    # A page has a badge in place of a flag, with the reason a click away.
    runs = (r for line in lines for r in el.runs_of(line) if getattr(r, "style", "flag") != "flag")
    wanted = [letters(run.text) for run in runs]
    assert len(wanted) > 25
    in_word = "".join(each.text or "" for each in word(dossier).element.body.iter("{*}t"))
    for drawn in map(
        letters, (page(dossier).text_content(), export("md", dossier).decode(), in_word)
    ):
        at = 0
        for text in wanted:
            at = drawn.index(text, at) + len(text)


def test_the_pages_template_knows_every_kind_of_element():
    source = environment().loader.get_source(environment(), "report/layout.html")[0]
    missing = {each.__name__ for each in get_args(el.Element) if f'"{each.__name__}"' not in source}
    assert missing == {"Notice"}  # the page's head has its own, with buttons


def test_a_format_is_one_row(monkeypatch):
    row = formats.Format("txt", ".txt", "text/plain", "markdown:write")
    monkeypatch.setitem(formats.FORMATS, "txt", row)
    dossier = sample().dossier()
    assert export(formats.format_for("a.TXT"), dossier) == export("md", dossier)
    assert [each.name for each in offered(dossier.report)] == [
        "docx",
        "md",
        "json",
        "bundle",
        "txt",
    ]
    assert "bundle" not in [each.name for each in offered(dossier.report, shared=True)]


def test_quotes_from_one_place_share_their_marks_and_show_what_is_left_out():
    b = Builder()
    source = b.source("a.md", "Fares rose. Pay fell. Nobody came. Boats sank.")
    texts = ("Fares rose.", "Pay fell.", "Boats sank.", "Nobody came.")
    b.section("Views", paragraph(*(b.claim(b.cite(source, text)) for text in texts)))
    assert "\n“Fares rose. Pay fell. … Boats sank.” “Nobody came.”[1]\n" in markdown(b)


@pytest.mark.parametrize("whole", [True, False])
def test_long_quotes_are_set_in_paragraphs_and_lose_no_word(whole):
    texts = [f"Boat number {n} crossed the sound on every day of that winter." for n in range(30)]
    b = Builder()
    source = b.source("a.md", " ".join(texts))
    quotes = [" ".join(texts)] if whole else texts
    b.section("Boats", paragraph(*(b.claim(b.cite(source, text)) for text in quotes)))
    in_word = [p.text for p in word(b.dossier()).paragraphs if p.style.name == "Body Text"]
    in_markdown = [each for each in markdown(b).split("\n\n") if "Boat number" in each]
    for paragraphs in (in_word, in_markdown):
        assert len(paragraphs) >= 4 and max(len(each.split()) for each in paragraphs) < 130
        assert letters("".join(paragraphs)) == letters("".join(texts))


def test_quoted_code_is_a_block_with_its_white_space_and_its_source():
    b, code = Builder(), "def fare(n):\n    return  n * 2"
    source = b.source("a.md", f"Call it. {code}")
    intro = b.claim(b.cite(source, "Call it."), text="Call `fare(n)` once.")
    b.section("Use", paragraph(intro, b.claim(b.cite(source, code), context=Context(is_code=True))))
    assert f"Call `fare(n)` once.[1]\n\n```\n{code}\n```\n\nFrom a.md[1]" in markdown(b)
    paragraphs = word(b.dossier()).paragraphs
    assert [p.text for p in paragraphs if p.style.name == "Code Block"] == [code]
    assert "fare(n)" in [r.text for p in paragraphs for r in p.runs if r._r.style == "InlineCode"]
    drawn = page(b.dossier())
    assert drawn.xpath("//section//code/text()") == ["fare(n)", code]
    assert drawn.xpath("//*[@data-key='c2']/@data-text") == [code]


def test_a_run_of_judgements_has_one_sign_which_the_limitations_explain():
    b = Builder()
    source = b.source("a.md", "Fares rose. Pay fell.", official=True)
    pay = b.claim(b.cite(source, "Pay fell.", page=2))
    fares = b.claim(b.cite(source, "Fares rose."), text="Fares went up.")
    views = b.judgement("Act now.", fares), b.judgement("Be fair.", pay)
    b.section("Advice", paragraph(pay), paragraph(fares, *views))
    text, _, limitations = markdown(b).partition("## Limitations")
    assert "\nFares went up.[2] Act now. Be fair.‡[1, 2]\n" in text and "‡" in limitations


def test_a_speech_keeps_the_request_out_of_what_is_read_aloud():
    b = sample(template="speech_draft")
    b.title = "Remarks on moorings"
    spoken, _, annex = "\n".join(p.text for p in word(b.dossier()).paragraphs).partition(
        "\nAnnex\n"
    )
    assert b.task.question in annex and b.task.question not in spoken
    assert "Draft" in spoken


def test_a_run_of_references_is_a_range_and_a_sole_source_is_told_once():
    b = Builder()
    source = b.source("a.pdf", "Fares rose. Pay fell. Boats sank.")
    quotes = enumerate(("Fares rose.", "Pay fell.", "Boats sank."), 1)
    b.section("Views", paragraph(b.claim(*(b.cite(source, q, page=n) for n, q in quotes))))
    text = markdown(b)
    assert "[1–3]" in text
    assert "Single source." not in text and text.count("rests on one source") == 1


def test_a_column_whose_cells_cite_one_place_has_one_mark():
    b = Builder()
    source = b.source("a.pdf", "Fares rose. Pay fell. Boats sank. Nets tore.")
    pages = {"Fares rose.": 1, "Pay fell.": 2, "Boats sank.": 1, "Nets tore.": 3}
    cells = [b.claim(b.cite(source, quote, page=page)) for quote, page in pages.items()]
    heads = (b.frame("North"), b.frame("South"))
    b.section("Views", Block("table", rows=(heads, tuple(cells[:2]), tuple(cells[2:]))))
    text = markdown(b)
    assert "| North[1] | South |" in text
    assert (text.count("[1]"), text.count("[2]"), text.count("[3]")) == (1, 1, 1)
