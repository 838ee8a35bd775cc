"""Runs of quotes, changes, grids, gaps and related passages, in each format."""

import csv
import io

import docx
import openpyxl
import pytest
from markdown_it import MarkdownIt

from factdesk.contracts.claims import Amendment, Candidate, Coverage
from factdesk.contracts.context import Context
from factdesk.contracts.draft import Layout
from factdesk.contracts.task import Plan, SubQuestion
from factdesk.gateway.exports.formats import export
from factdesk.gateway.exports.verification import verify_bundle
from factdesk.gateway.render.marks import differences
from tests.gateway.exports.sample import Builder, numbered, paragraph, report_from, signed


def markdown(builder):
    return export("md", builder.dossier()).decode()


def asking(builder, *fields):
    needs = (SubQuestion(f"q{n}", **{"text": f"Part {n}?"} | f) for n, f in enumerate(fields, 1))
    builder.plan = Plan(tuple(needs))
    return builder


def hearing():
    b = asking(Builder("List the views."), {"way": "all"})
    source = b.source("h.txt", "Fares rose. Pay fell. We object.", title="NHS and iPad hearing")
    name = "According to “NHS and iPad hearing”"
    first, second, third = (
        b.claim(b.cite(source, text), attribution=f"{name}, {speaker}")
        for text, speaker in (("Fares rose.", "Ann"), ("Pay fell.", "Ann"), ("We object.", "Bo"))
    )
    b.section("Views", numbered(first, second, title="Money"), numbered(third, title="Dissent"))
    b.unknowns = {"coverage": (Coverage("q1", "answered", found=7),)}
    return b


def amended():
    b = asking(Builder("改了什么？"), {"way": "changes"})
    old = b.source("旧.md", "第九条 可以在三十日内申请。不得撤回。", title="办法", date="2017")
    new = b.source("新.md", "第二十条 可以在六十日内申请。可以调解。", title="办法", date="2023")
    was = b.cite(old, "第九条 可以在三十日内申请。", article="第九条")
    now = b.cite(new, "第二十条 可以在六十日内申请。", article="第二十条")
    gone, fresh = b.cite(old, "不得撤回。"), b.cite(new, "可以调解。")
    ids = (
        b.claim(now, was, amendment=Amendment("changed", (was,), (now,))),
        b.claim(fresh, amendment=Amendment("added", new=(fresh,))),
        b.claim(gone, amendment=Amendment("dropped", old=(gone,)), superseded_by=new),
    )
    b.section("主要变化", Layout("list", ids))
    return b


def grid(value="5 t", head="North"):
    cells = ({"row": row, "column": "Cargo"} for row in (head, "South"))
    b = asking(Builder("Ports"), *cells)
    text = f"Cargo was {value} in all."
    cell = b.claim(b.cite(b.source("north.md", text), text, page=3), answer=value)
    rows = (("", b.frame("Cargo")), (b.frame(head), cell), (b.frame("South"), b.frame("Not found")))
    b.section("Side by side", Layout("grid", rows=rows))
    b.unknowns = {"coverage": (Coverage("q1", "answered"), Coverage("q2", "unanswered"))}
    return b


def near_miss():
    b = Builder("How much annual leave is due?")
    cited = b.cite(b.source("law.md", "Absence may end a contract."), "Absence may end a contract.")
    b.section("Short answer", paragraph(b.frame("Nothing was found.")))
    b.unknowns = {"related": (Candidate("r1", "q1", cited.quote, (cited,), 0.2, related=True),)}
    return b


def test_a_run_of_quotes_names_its_source_once_and_each_new_speaker():
    assert (
        "## Views\n\n7 passages qualify. 3 are shown; a higher word limit brings in more.\n\n"
        "According to “NHS and iPad hearing”:\n\n"
        "### Money\n\n1. Ann: “Fares rose.”[1]\n2. “Pay fell.”[1]\n\n"
        "### Dissent\n\n3. Bo: “We object.”[1]\n"
    ) in markdown(hearing())


@pytest.mark.parametrize(
    ("text", "answer", "html"),
    [
        ("去年为15%，今年为5%。", "5%", "去年为15%，今年为<strong>5%</strong>。"),
        ("实现5.7%的增长。", "5.7%", "实现<strong>5.7</strong>%的增长。"),
        ("It cost $40 in all.", "$40", "It cost <strong>$40</strong> in all."),
    ],
)
def test_what_was_asked_for_is_emphasised(text, answer, html):
    b = Builder()
    b.section("Answer", paragraph(b.claim(b.cite(b.source("a.md", text), text), answer=answer)))
    assert html in MarkdownIt().render(markdown(b))


def test_a_false_premise_is_named_only_above_a_quote_that_passed():
    for verdict, told in (("supported", True), ("reject", False)):
        b = Builder("Why 6 crowns?")
        cited = b.cite(b.source("a.md", "It is 4 crowns."), "It is 4 crowns.")
        b.section("First", paragraph(b.claim(cited, corrects="6 crowns", verdict=verdict)))
        assert ("**The source does not bear out “6 crowns”" in markdown(b)) == told


def test_changes_stand_old_beside_new_with_the_changed_words_marked():
    text = markdown(amended())
    assert (
        "| 变化 | 旧版（2017年） | 新版（2023年） |\n| --- | --- | --- |\n"
        "| 修改 | 第九条：可以在~~三十~~日内申请。[1] | 第二十条：可以在**六十**日内申请。[2] |\n"
        "| 新增 | — | 可以调解。[3] |\n| 删除 | 不得撤回。[4] | — |\n"
    ) in text
    assert "已被取代" not in text
    (table,) = docx.Document(io.BytesIO(export("docx", amended().dossier()))).tables
    runs = (run for cell in table.rows[1].cells for run in cell.paragraphs[0].runs)
    marked = [
        (run.style.name, run.text) for run in runs if run.style and "Wording" in run.style.name
    ]
    assert marked == [("Old Wording", "三十"), ("New Wording", "六十")]


def test_a_chance_match_does_not_break_up_a_changed_phrase():
    assert differences("应当书面的审查办理", "应当当面的听取办理")[1] == [
        ("应当", False),
        ("当面的听取", True),
        ("办理", False),
    ]


def test_a_cell_shows_its_value_and_its_reference_the_whole_quote():
    text, report = markdown(grid()), report_from(grid())
    assert "|  | Cargo |\n| --- | --- |\n| North | 5 t[1] |\n| South | Not found |\n" in text
    assert "1. north.md, p. 3. It reads: “Cargo was 5 t in all.”" in text
    (block,) = report.sections[0].blocks
    assert (block.kind, block.grid) == ("table", True)
    word = docx.Document(io.BytesIO(export("docx", grid().dossier())))
    assert word.tables[0].cell(1, 1).text == "5 t[n1]"
    notes = [each.text for each in word.paragraphs if each.style.name == "Table Note"]
    assert notes[:1] == ["[n1] north.md, p. 3. It reads: “Cargo was 5 t in all.”"]


def test_the_banner_counts_the_gaps_before_and_after_signing():
    told = "No answer was found for 1 of the 2 things asked."
    assert f"has no open items, and nobody has accepted it yet. {told}" in markdown(grid())
    assert told in export("md", signed(grid().dossier())).decode()
    assert [need.state for need in report_from(grid()).needs] == ["answered", "gap"]


def test_an_answer_that_an_editor_took_out_is_a_gap():
    b = hearing()
    b.sections = []
    b.section("Views", paragraph(b.frame("None.")))
    assert [need.state for need in report_from(b).needs] == ["gap"]


def test_a_missing_document_is_the_only_gap_told():
    b = Builder("What does the Civil Code say?")
    b.section("Short answer", paragraph(b.frame("It is not there.")))
    b.unknowns = {"coverage": (Coverage("q1", "unanswered", "no_document", "Civil Code"),)}
    assert report_from(b).limitations[:-1] == ("Not among the sources searched: Civil Code.",)


def test_related_passages_stand_apart_from_the_sentences():
    report = report_from(near_miss())
    assert [passage.text for passage in report.related] == ["Absence may end a contract."]
    assert [sentence.kind for sentence in report.sentences()] == ["frame"]
    assert [source.name for source in report.sources] == ["law.md"]
    assert report.review_state == "needs_evidence"
    assert "but do not answer the question.\n\n- law.md: “Absence" in markdown(near_miss())


def sheets_of(builder):
    book = openpyxl.load_workbook(io.BytesIO(export("xlsx", builder.dossier())))
    assert {cell.data_type for s in book for row in s for cell in row if cell.value} == {"s"}
    return {sheet.title: [[cell.value or "" for cell in row] for row in sheet] for sheet in book}


def rows_of(builder):
    return list(csv.reader(io.StringIO(export("csv", builder.dossier()).decode("utf-8-sig"))))


def test_a_grid_exports_to_spreadsheets_with_its_sources():
    assert rows_of(grid()) == [
        ["", "Cargo", "Source: Cargo"],
        ["North", "5 t", "north.md, p. 3"],
        ["South", "Not found", ""],
    ]
    sheets = sheets_of(grid())
    assert sheets["Grid"] == [row[:2] for row in rows_of(grid())]
    assert sheets["Statements"][1][:2] == ["North › Cargo", "Cargo was 5 t in all."]
    assert sheets["About"][1][0].startswith("Draft")


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "＝1+1"])
def test_text_never_becomes_a_formula(text):
    assert rows_of(grid(text, text))[1][:2] == ["'" + text] * 2
    assert sheets_of(grid(text, text))["Grid"][1] == [text] * 2


def test_a_negative_figure_is_left_as_it_is():
    assert rows_of(grid("-5.2%"))[1][1] == "-5.2%"


def test_a_report_without_a_grid_exports_its_statements():
    assert rows_of(amended())[1][2:4] == ["修改", "第九条 可以在三十日内申请。"]


@pytest.mark.parametrize("shape", [hearing, amended, grid, near_miss])
def test_the_bundle_of_each_shape_verifies(shape, tmp_path):
    (tmp_path / "b.zip").write_bytes(export("bundle", shape().dossier()))
    assert verify_bundle(tmp_path / "b.zip").problems == ()


def test_only_the_leading_quote_on_a_fact_has_its_figure_stressed():
    b = Builder("What is the fare?")
    source = b.source("a.md", "It is 4 crowns. Dogs pay 2 crowns.")
    first = b.claim(b.cite(source, "It is 4 crowns."), answer="4 crowns")
    b.section("Answer", numbered(first, b.claim(b.cite(source, "Dogs pay 2 crowns."), answer="2")))
    assert [sentence.answer for sentence in report_from(b).sentences()] == ["4 crowns", ""]


def test_the_limitations_count_what_the_searcher_had_no_room_for():
    assert report_from(hearing()).limitations[0].startswith("4 further passages were left out")


def test_the_width_of_a_mark_is_no_change():
    assert differences("如下:甲", "如下：甲") == ([("如下:甲", False)], [("如下：甲", False)])


def test_a_heading_that_opens_a_quote_in_a_survey_stands_out():
    b, text = Builder("怎么样？"), "——经济回升向好。生产总值增长5.2%。"
    context = Context(headings=("回顾", "经济回升向好"))
    cited = b.cite(b.source("a.md", text), text)
    b.section("要点", paragraph(b.claim(cited, part="回顾", context=context)))
    assert "“——**经济回升向好**。生产" in markdown(b)
