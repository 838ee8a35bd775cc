import io
import json
import subprocess
import sys

import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn

from factdesk.agents.models.client import Models
from factdesk.gateway.audit.draft import audit_draft
from factdesk.gateway.audit.summary import lines_of
from factdesk.gateway.audit.word_copy import word_copy
from tests.agents.evidence.support import StandIn, credulous, source

TEXTS = {
    "north.md": "---\nauthor: Ann Lee\ndate: 2020\n---\n# North Bridge Study\n\n"
    "The toll is 4 euros. The bridge has two lanes.",
    "south.md": "# South Tunnel Study\n\nThe toll is 9 euros. The tunnel closes at night.",
    "条例_2017.md": "# 中华人民共和国示例条例\n\n第一条 申请期限为三十日。\n\n第二条 申请不收费。",
    "条例_2023.md": "# 中华人民共和国示例条例\n\n第一条 申请期限为六十日。\n\n第二条 申请不收费。",
}
SOURCES = [source(text, name) for name, text in TEXTS.items()]


async def audit(draft, name="draft.md", sources=SOURCES):
    data = draft.encode() if isinstance(draft, str) else draft
    return await audit_draft(name, data, sources, Models(StandIn((0, 1, 0))), None)


async def test_a_cited_source_is_the_one_checked():
    cases = {
        "The toll is 9 euros.": "supported",
        "The toll is 9 euros.[1] The toll is 9 euros [2].": "reject supported",
        "The toll is 9 euros.[1-2]": "supported",
        "The toll is 9 euros.[3]": "unknown",
        "The toll is 9 euros.[^n]": "reject",
        "The [toll](docs/north.md) is 9 euros.": "reject",
        "The [toll](https://example.org/tolls) is 9 euros.": "supported",
        "The toll is 9 euros (north.md).": "reject",
        "The toll is 4 euros (Lee, 2020).": "supported",
        "The toll is 4 euros (Kim, 2019).": "unknown",
        "According to the North Bridge Study, the toll is 9 euros.": "reject",
        "The toll is 9 euros, according to the South Tunnel Study.": "supported",
        "根据《示例条例》（2023年修订）第一条，申请期限为60日。": "supported",
        "根据《示例条例》（2017年）第一条，申请期限为60日。": "reject",
        "《示例条例》第一条规定，申请不收费。": "narrow",
    }
    references = "## References\n\n1. North Bridge Study\n2. south.md\n3. Kim (2019). Ferries."
    found = await audit("\n\n".join([*cases, "[^n]: See north.md.", references]))
    assert [s.verdict for s in found.sentences] == " ".join(cases.values()).split()
    assert "Kim (2019)" in found.sentences[4].reason
    assert not found.all_supported


async def test_only_what_asserts_something_is_checked():
    found = await audit(
        "# Tolls\n\nThis section describes the tolls. What do they cost?\n\n"
        "```\nThe toll is 77 euros.\n```\n\n- The bridge has two lanes.\n\nWe recommend a review."
    )
    assert [s.text for s in found.sentences] == ["The bridge has two lanes."]
    assert found.all_supported and [card.name for card in found.sources] == ["north.md"]


async def test_the_right_document_is_found_in_a_large_library():
    library = [
        source(f"# Depot {n}\n\nDepot {n} holds {n * 7} buses.", f"{n}.md") for n in range(300)
    ]
    found = await audit(
        "Depot 212 holds 1,484 buses. Depot 213 holds 1,000 buses.", sources=library
    )
    decided = [(s.verdict, s.quotes[0].source_id) for s in found.sentences]
    assert decided == [("supported", "212.md"), ("reject", "213.md")]


async def test_a_superseded_rule_counts_only_for_a_sentence_that_means_it():
    rest = "第二条 申请不收费。\n\n第三条 主管部门应当公开办理结果，接受社会监督。"
    editions = [
        source(f"---\ndate: {year}\n---\n# 示例条例\n\n第一条 {rule}\n\n{rest}", f"{year}.md")
        for year, rule in ((2017, "申请人应当到窗口递交纸质材料。"), (2023, "全部业务在网上办理。"))
    ]
    old = "申请人应当到窗口递交纸质材料。"
    found = await audit(
        f"{old}\n\n根据《示例条例》（2017年），{old}\n\n申请不收费。", sources=editions
    )
    assert [s.verdict for s in found.sentences] == ["narrow", "supported", "supported"]
    assert "已被取代" in found.sentences[0].reason
    assert found.sentences[0].superseded == (("2017.md", "2023.md"),)
    assert found.sentences[2].quotes[0].source_id == "2023.md"


async def test_a_figure_that_another_source_disputes_is_told_with_both_sides():
    sources = [
        source(f"The Osprey bridge cost {cost} million pounds. It has two lanes.", f"{cost}.md")
        for cost in (7.4, 9.1)
    ]
    found = await audit(
        "The Osprey bridge cost 7.4 million pounds. It has two lanes.", sources=sources
    )
    cost, lanes = found.sentences
    assert [quote.source_id for quote in cost.against] == ["9.1.md"] and not lanes.needs_a_look
    assert not found.all_supported and "[disputed] The Osprey" in "\n".join(lines_of(found))


@pytest.mark.parametrize(
    "draft",
    [
        "# Bridge to carry 40,000 cars",
        "[1] The bridge has six lanes.",
        "We recommend keeping the toll at 7 euros.",
        "The bridge closed in May, so we recommend a ferry.",
    ],
)
async def test_a_statement_does_not_escape_as_a_headline_a_reference_or_advice(draft):
    (sentence,) = (await audit(draft)).sentences
    assert sentence.verdict != "supported"


def saved(document):
    data = io.BytesIO()
    document.save(data)
    return data.getvalue()


def commented(data):
    """The words under each comment, and the comment."""
    document, under, open_ids = docx.Document(io.BytesIO(data)), {}, set()
    for element in document.element.body.iter():
        if element.tag in (qn("w:commentRangeStart"), qn("w:commentRangeEnd")):
            open_ids ^= {int(element.get(qn("w:id")))}
        elif element.tag == qn("w:t"):
            under |= {id_: under.get(id_, "") + (element.text or "") for id_ in open_ids}
    return {under[comment.comment_id]: comment.text for comment in document.comments}


async def test_a_word_copy_keeps_the_formatting_and_marks_the_doubtful_sentences():
    original = docx.Document()
    paragraph = original.add_paragraph("The tunnel closes at night. The bridge has ")
    paragraph.add_run("six lanes. The toll is 4 euros.").bold = True
    rows = original.add_table(2, 2).rows
    for row, texts in zip(rows, [("Crossing", "Toll"), ("Ferry", "30 euros")], strict=True):
        row.cells[0].text, row.cells[1].text = texts
    data = saved(original)
    copy = word_copy(await audit(data, "draft.docx"), data)
    comments = commented(copy)
    assert list(comments) == ["The bridge has six lanes. ", "CrossingTollFerry30 euros"]
    assert "north.md: “The bridge has two lanes.”" in comments["The bridge has six lanes. "]
    (kept,) = docx.Document(io.BytesIO(copy)).paragraphs
    assert kept.text == paragraph.text
    assert "".join(run.text for run in kept.runs if run.bold) == "six lanes. The toll is 4 euros."


async def test_a_word_footnote_cites():
    document = docx.Document()
    notes = (
        f'<w:footnotes {nsdecls("w")}><w:footnote w:id="5">'
        "<w:p><w:r><w:t>North Bridge Study, p. 3.</w:t></w:r></w:p></w:footnote></w:footnotes>"
    )
    place, package = PackURI("/word/footnotes.xml"), document.part.package
    part = Part(place, CONTENT_TYPE.WML_FOOTNOTES, notes.encode(), package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    mark = f'<w:r {nsdecls("w")}><w:footnoteReference w:id="5"/></w:r>'
    document.add_paragraph("The toll is 9 euros.")._p.append(parse_xml(mark))
    (sentence,) = (await audit(saved(document), "draft.docx")).sentences
    assert (sentence.verdict, sentence.cites) == ("reject", ("north.md",))


async def test_a_text_draft_gets_a_word_copy_too():
    data = "申请不收费。申请期限为十日。".encode("gb18030")
    comments = commented(word_copy(await audit(data, "草稿.txt"), data))
    assert list(comments) == ["申请期限为十日。"]
    assert comments["申请期限为十日。"].startswith("[与原文不符]")


@pytest.fixture
def run(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("FACTDESK_HOME", str(tmp_path_factory.mktemp("home")))
    for name, text in TEXTS.items():
        (tmp_path / name).write_text(text, encoding="utf-8")

    def check(*arguments):
        command = [sys.executable, "-m", "factdesk.gateway.cli", "check", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")

    return check


def test_the_command_guards_a_folder_that_holds_the_draft(run, tmp_path):
    (tmp_path / "broken.pdf").write_bytes(b"%PDF-1.4 nothing")
    (tmp_path / "draft.md").write_text("The bridge has two lanes.")
    done = run("draft.md", "--docs", ".")
    assert done.returncode == 0 and "north.md: “The bridge has two lanes.”" in done.stdout
    assert "not read: broken.pdf" in done.stderr

    (tmp_path / "draft.md").write_text("The bridge has 14 lanes.")
    done = run("draft.md", "--docs", "north.md", "draft.md", "--out", "a.json", "--out", "a.docx")
    assert done.returncode == 1 and "[reject] The bridge has 14 lanes." in done.stdout
    assert json.loads((tmp_path / "a.json").read_text())["sentences"][0]["verdict"] == "reject"
    assert len(commented((tmp_path / "a.docx").read_bytes())) == 1


def test_claims_exit_0_whatever_the_verdicts(run, tmp_path):
    rows = [
        {
            "id": "a",
            "claim": "The toll is 4 euros.",
            "evidence": ["\ud800", "The toll is 4 euros."],
        },
        {"id": 2, "claim": "The toll is 5 euros.", "evidence": ["The toll is 4 euros."]},
        {"id": "c", "claim": "The toll is 5 euros.", "evidence": []},
    ]
    (tmp_path / "c.jsonl").write_text("\n\n".join(map(json.dumps, rows)))
    done = run("--claims", "c.jsonl")
    said = [(row["id"], row["verdict"]) for row in map(json.loads, done.stdout.splitlines())]
    assert (done.returncode, said) == (0, [("a", "supported"), (2, "reject"), ("c", "unknown")])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["north.md"], "--docs"),
        (["gone.md", "--docs", "south.md"], "gone.md"),
        (["north.md", "--docs", "north.md"], "no readable source"),
        (["north.md", "--docs", ".", "--out", "a.pdf"], ".json or .docx"),
        (["--claims", "north.md"], "north.md: line 1"),
    ],
)
def test_bad_usage_exits_2_with_one_line(run, arguments, cause):
    done = run(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr and done.stderr.count("\n") == 1


async def test_a_change_from_the_old_value_to_the_new_draws_on_both_editions():
    rest = "第二条 申请不收费。\n\n第三条 主管部门应当公开办理结果，接受社会监督。"
    editions = [
        source(
            f"---\ndate: {year}\n---\n# 示例条例\n\n第一条 伙食补助为每天{sum_}元。\n\n{rest}",
            f"{year}.md",
        )
        for year, sum_ in ((2017, 80), (2023, 100))
    ]
    draft = (
        "伙食补助由每天80元提高到100元。\n\n伙食补助由每天100元调整为80元。\n\n伙食补助为每天80元。"
    )
    found = await audit_draft("draft.md", draft.encode(), editions, credulous(), None)
    assert [s.verdict == "supported" for s in found.sentences] == [True, False, False]
    assert {quote.source_id for quote in found.sentences[0].quotes} == {"2017.md", "2023.md"}
