from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from factdesk.contracts.draft import Layout
from factdesk.contracts.gate import rule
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

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def markdown(dossier):
    return export("md", dossier).decode()


def structure(text):
    """Every piece of markup that a renderer sees, but for the breaks between lines of text."""
    tokens = [t for block in PARSER.parse(text) for t in (block, *(block.children or ()))]
    breaks = ("text", "code_inline", "hardbreak", "inline", "paragraph_open", "paragraph_close")
    return [t.type for t in tokens if t.type not in breaks and t.content != "<br>"]


def visible(text):
    tokens = [t for block in PARSER.parse(text) for t in block.children or ()]
    texts = (t.markup + t.content + t.markup for t in tokens if t.type in ("text", "code_inline"))
    return "".join("".join(texts).split())


def test_a_chinese_report_reads_as_an_analyst_would_write_it():
    text = markdown(sample("zh").dossier())
    assert text.startswith(
        "# 停泊许可如何申诉？费用是多少？\n\n> **草稿**：所问3项中有1项未找到答案。"
    )
    assert "## 依据与核查说明\n\n**日期**：2026年3月2日" in text
    assert "**范围**：资料库“档案”中的12份文件" in text
    assert "\n根据《汀湾市港口管理条例》第二十条，“持证人认为" in text
    assert "除外。”[1]\n" in text and "原文依据" not in text and "。官方文本。" in text
    assert "提起诉讼：  \n   （一）对当场作出的撤销许可决定不服；  \n" in text
    assert "三十日内提出申诉。”[6]（已被取代）" in text
    assert "**【待作者补充：写明责任单位和完成时限】**" in text


def test_a_chinese_briefing_numbers_its_headings_as_word_does():
    briefing = markdown(sample("zh", "briefing_outline").dossier())
    assert "\n## 一、" in briefing and "\n## 二、" in briefing and "\n## 参考文献" in briefing
    assert "## 一、" not in markdown(sample("zh", "report").dossier())


def test_numbers_run_on_and_every_mark_leads_to_a_place():
    text = markdown(sample().dossier())
    assert "### What does a mooring cost?\n\n5. Every appeal took five weeks.[7] **\\[Only" in text
    assert "for the holder.”[3, 4]\n" in text
    references = text.partition("## References")[2]
    assert "2024), Article 23.\n" in references
    assert references.count("File: harbour_2024.md.") == 1
    assert "File: review.pdf. Confirmed by independent sources.\n" in references
    assert (
        "3. Fenwater Boat Owners. Harbour review 2025 (2026), p. 4. File: review.pdf." in references
    )
    assert "8. fees.xlsx, sheet “Fees”, row 3." in references


def test_each_side_of_a_conflict_names_its_source():
    text = markdown(sample().dossier())
    assert "- **Side 1**, fees.xlsx: “Berth up to 10 m: $340 a year”[8]\n" in text
    assert "- **Side 2**, Harbour news: “A short berth costs $380 a year.”[4]\n" in text
    assert text.index("**Current**") < text.index("**Superseded**")


def test_it_is_a_draft_with_its_open_items_until_it_is_accepted():
    dossier = sample().dossier()
    draft, accepted = markdown(dossier), markdown(signed(dossier))
    assert "> **Draft**: No answer was found for 1 of the 3 things asked." in draft
    assert "One marked place is still for the author to write. Revision 1" in draft
    assert "Revision 1 is not accepted. 2 items are open:" in draft
    assert "> - Not supported: “Every appeal took five weeks.”" in draft
    assert "Draft" not in accepted
    assert "Revision 1 was accepted by editor on 3 March 2026 09:30 UTC." in accepted
    assert "not “every”; kept by editor\\]**" in accepted
    assert accepted.partition("## Overrides on record")[2].count("- Settled by editor") == 2
    assert dossier.package.digest in accepted


def test_many_open_items_go_to_the_end_and_none_is_dropped():
    b = Builder()
    source = b.source("a.md", "0 1 2 3 4")
    b.section("Answer", paragraph(*(b.claim(b.cite(source, n), verdict=None) for n in "01234")))
    top, _, end = markdown(b.dossier()).partition("## Open items")
    assert "5 open items are listed at the end" in top
    assert end.count("- The fact check did not run on") == 5


def test_plain_text_is_not_cluttered_with_escapes():
    text = "R&D cost $5 (or 3 < 4, 50% > 40%) in file_name.md, see #7!"
    assert f"“{text}”" in markdown(saying(text).dossier())


@pytest.mark.parametrize("language", ["en", "zh"])
@settings(derandomize=True, max_examples=150, deadline=None)
@given(pieces=st.lists(st.sampled_from(AWKWARD), max_size=7))
def test_text_stays_text_wherever_it_is_put(language, pieces):
    text = "".join(pieces) + "x"
    result = markdown(everywhere(text, language))
    assert structure(result) == structure(markdown(everywhere("x", language)))
    assert visible(result).count("".join(filter(str.isprintable, "".join(text.split())))) >= 12


@pytest.mark.parametrize(
    ("url", "links"),
    [
        ("https://news.example/a b>c", ["https://news.example/a%20b%3Ec"]),
        ("javascript:alert(1)", []),
        ("file:///notes.txt", []),
    ],
)
def test_only_web_addresses_become_links(url, links):
    text = markdown(saying("Berths are let.", url=url).dossier())
    tokens = [t for block in PARSER.parse(text) for t in block.children or ()]
    assert [t.attrs["href"] for t in tokens if t.type == "link_open"] == links


def test_code_passes_untouched_whatever_fences_it_holds():
    b, code = saying("Berths are let."), "```\n\t<b>*x*</b>\n````"
    b.section("Example", Layout("code", text=code))
    fences = [t.content for t in PARSER.parse(markdown(b.dossier())) if t.type == "fence"]
    assert fences == [code + "\n"]


def test_a_quoted_article_is_set_out_as_the_law_sets_it():
    b, parts = (
        Builder("何时申诉？"),
        ["第九条 有下列情形的，可以申诉：", "（一）撤销；", "（三）调整。"],
    )
    source = b.source("条例.md", "\n（二）拖延；\n".join(parts), official=True)
    cited = [b.cite(source, part, article="第九条") for part in parts]
    text = f"{parts[0]}{parts[1]}……{parts[2]}"
    b.section("回答", paragraph(b.claim(*cited, text=text, attribution="根据《条例》第九条")))
    expected = "根据《条例》第九条：“有下列情形的，可以申诉：  \n（一）撤销；……  \n（三）调整。”[1]"
    assert expected in markdown(b.dossier())


def test_a_signed_report_that_went_stale_says_so_first_and_keeps_the_sides_apart():
    b = saying("The fare is $5.")
    other = b.source("b.md", "The fare is $7.")
    b.conflict(b.cite("src1", "The fare is $5."), b.cite(other, "The fare is $7."))
    dossier = signed(b.dossier())
    text = markdown(replace(dossier, ruling=rule(dossier.package, dossier.decisions, {other})))
    assert "**Out of date**: A source has changed since this report was accepted." in text
    assert "**Accepted**" not in text and "was accepted by editor" in text
    [item] = [line for line in text.splitlines() if "since it was cited" in line]
    assert item.count("“") == 2
