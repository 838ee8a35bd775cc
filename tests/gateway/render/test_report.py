import json
from dataclasses import replace
from typing import get_args

import msgspec
import pytest

from factdesk.contracts.documents import Locator
from factdesk.contracts.draft import Layout, Section
from factdesk.contracts.errors import BadInput
from factdesk.contracts.gate import ItemKind, OpenItem, rule
from factdesk.contracts.phrases import Phrases
from factdesk.contracts.report import Report
from factdesk.contracts.summary import summary_of
from factdesk.gateway.exports.formats import FORMATS, export, format_for
from factdesk.gateway.render.report import describe, report_of
from factdesk.gateway.render.text import clip, place_of
from tests.gateway.exports.sample import Builder, paragraph, report_from, sample, saying, signed


@pytest.mark.parametrize("language", ["en", "zh"])
def test_json_has_the_promised_names_and_every_quote_is_in_its_source(language):
    dossier = sample(language).dossier()
    report = json.loads(export("json", dossier))
    texts = {source.card.id: source.document.text for source in dossier.sources}

    assert report["language"] == language
    sentences = [s for section in report["sections"] for s in section["sentences"]]
    sides = [side for conflict in report["conflicts"] for side in conflict["sides"]]
    for sentence in sentences:
        assert {"id", "kind", "text", "verdict", "standing", "rests_on"} <= sentence.keys()
    cited = [c for item in sentences + sides for c in item["citations"]]
    assert len(cited) == 14
    assert all(texts[c["source_id"]][c["start"] : c["end"]] == c["quote"] for c in cited)
    assert {s["id"] for s in report["sources"]} == {c["source_id"] for c in cited}
    assert all({"id", "name", "url", "grade"} <= source.keys() for source in report["sources"])
    assert msgspec.convert(report, Report).digest == dossier.package.digest


def test_a_source_that_is_not_cited_is_not_listed():
    b = saying("Berths are let by the year.")
    b.source("other.md", "Nothing here is used.")
    assert [source.name for source in report_from(b).sources] == ["a.md"]


def test_a_claim_with_no_verdict_is_unknown_and_a_frame_has_none():
    b = Builder()
    cited = b.cite(b.source("a.md", "It is sixty days."), "It is sixty days.")
    b.section("Answer", paragraph(b.claim(cited, verdict=None), b.frame("See above.")))
    claim, frame = report_from(b).sentences()
    assert (claim.verdict, claim.standing) == ("unknown", "unverified")
    assert (frame.verdict, frame.standing, frame.basis) == (None, None, None)


def test_a_judgement_rests_on_sentences_of_the_report():
    sentences = {s.id: s for s in report_from(sample()).sentences()}
    (judgement,) = (s for s in sentences.values() if s.kind == "judgement")
    assert [sentences[id_].text for id_ in judgement.rests_on] == [
        "A holder may appeal within sixty days of learning of the decision.",
        "Most appeals took five weeks.",
    ]


def test_an_official_text_keeps_its_standing_but_is_shown_as_the_authority():
    sentences = list(report_from(sample()).sentences())[:5]
    assert [(s.standing, s.basis) for s in sentences] == [
        ("unverified", "official_text"),
        ("unverified", "official_text"),
        ("confirmed", "confirmed"),
        ("unverified", "single_source"),
        ("unverified", "superseded"),
    ]


@pytest.mark.parametrize(("superseded", "basis"), [(True, "official_text"), (False, "disputed")])
def test_a_current_law_is_not_called_disputed_by_the_law_it_replaced(superseded, basis):
    b = Builder()
    new = b.cite(b.source("new.md", "Sixty days.", official=True), "Sixty days.")
    old = b.cite(b.source("old.md", "Thirty days.", official=True), "Thirty days.")
    b.conflict(new, old, superseded=superseded)
    b.section("Answer", paragraph(b.claim(new, standing="disputed", conflict_id="x1")))
    assert next(report_from(b).sentences()).basis == basis


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("Fees are due in May or June.", True),
        ("Fees are due … June.", True),
        ("Fees are due in June.", False),
    ],
)
def test_only_the_sources_own_words_are_called_a_quotation(text, quoted):
    b, wrapped = Builder(), "Fees are due in\nMay or June."
    b.section("Answer", paragraph(b.claim(b.cite(b.source("a.md", wrapped), wrapped), text=text)))
    assert next(report_from(b).sentences()).quoted is quoted


def test_findings_are_numbered_on_through_the_report():
    blocks = [b for section in report_from(sample()).sections for b in section.blocks]
    assert [block.first_number for block in blocks if block.numbered] == [1, 5]


def test_a_sentence_that_no_block_places_is_still_shown():
    b = saying("Berths are let by the year.")
    b.sections = [Section("s1", "Answer", b.sections[0].sentences, (Layout("placeholder"),))]
    assert b"Berths are let by the year." in export("md", b.dossier())


def test_an_override_keeps_the_verdict_on_record_and_lapses_when_the_sentence_changes():
    b = Builder()
    cited = b.cite(b.source("a.md", "Most do."), "Most do.")
    b.section("Answer", paragraph(b.claim(cited, text="All do.", verdict="narrow")))
    dossier = signed(b.dossier())
    report = report_of(dossier.package, dossier.ruling, dossier.decisions)
    sentence = next(report.sentences())
    assert (sentence.verdict, sentence.overridden_by) == ("narrow", "editor")
    assert report.accepted.person == "editor"

    b.sections = []
    b.section("Answer", paragraph(b.claim(cited, text="None do.", verdict="reject")))
    changed = b.package(2, dossier.package.digest)
    report = report_of(changed, rule(changed, dossier.decisions), dossier.decisions)
    assert next(report.sentences()).overridden_by is None
    assert report.accepted is None
    assert [override.subject for override in report.overrides] == ["All do."]


def test_the_summary_is_the_short_answer():
    expected = "A holder may appeal within sixty days of learning of the decision."
    assert summary_of(sample().package()) == expected


def test_the_summary_says_that_nothing_was_found():
    assert summary_of(Builder("期限是多久？").package()) == "未找到能回答该问题的内容。"


def test_the_summary_never_states_what_would_need_a_flag():
    b = Builder()
    cited = b.cite(b.source("a.md", "Most do."), "Most do.")
    b.section("Answer", paragraph(b.claim(cited, text="None do.", verdict="reject")))
    assert "None do" not in summary_of(b.package())
    b.conflict(cited, b.cite(b.source("b.md", "Few do."), "Few do."))
    assert summary_of(b.package()) == "The sources disagree."


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("kind", get_args(ItemKind))
def test_every_kind_of_open_item_is_one_short_line(kind, language):
    line = describe(OpenItem("key", kind, "One line.\nAnother line. " * 3, "A reason."), language)
    assert "\n" not in line
    assert 10 < len(line) < 250
    assert line[0].isascii() == (language == "en")


def test_a_review_that_did_not_run_is_described_without_its_code():
    assert describe(OpenItem("k", "check_missing", "", "review"), "en") == "The review did not run"


@pytest.mark.parametrize(
    ("locator", "english", "chinese"),
    [
        (Locator(), "", ""),
        (Locator(page=4, headings=("A", "B")), "p. 4, A › B", "第4页，A › B"),
        (Locator(sheet="F", row=3, headings=("F",)), "sheet “F”, row 3", "工作表“F”，第3行"),
        (Locator(headings=("第九条",), article="第九条"), "第九条", "第九条"),
    ],
)
def test_places(locator, english, chinese):
    assert (
        place_of(locator, Phrases("report", "en")),
        place_of(locator, Phrases("report", "zh")),
    ) == (english, chinese)


@pytest.mark.parametrize(
    ("iso", "shown"),
    [
        ("2023", "2023"),
        ("2023-09", "September 2023"),
        ("2023-13", "2023-13"),
        ("", ""),
        ("n.d.", "n.d."),
    ],
)
def test_dates_are_no_more_exact_than_the_source(iso, shown):
    assert Phrases("report", "en").date(iso) == shown


def test_clipping_never_cuts_a_figure():
    assert clip("It rose to 12,500 tonnes", 14) == "It rose to…"
    assert clip("增长到12500吨", 9) == "增长到…"


def test_the_suffix_names_the_format_in_any_case():
    assert [format_for(f"报告.v2{f.suffix.upper()}") for f in FORMATS.values()] == list(FORMATS)


@pytest.mark.parametrize("path", ["report.pdf", "report", "md"])
def test_another_suffix_is_refused_with_the_choices(path):
    with pytest.raises(BadInput, match=r"\.docx, \.xlsx, \.csv, \.md, \.json, \.zip"):
        format_for(path)


def test_an_unknown_format_is_refused():
    with pytest.raises(BadInput, match="pdf"):
        export("pdf", sample().dossier())


@pytest.mark.parametrize("format", ["md", "docx", "json"])
def test_only_the_bundle_needs_the_snapshots(format):
    assert export(format, replace(sample().dossier(), sources=()))


@pytest.mark.parametrize(("second", "shown"), [("Yes.", " Yes."), ("Long " * 60 + "end.", "")])
def test_the_summary_adds_a_second_answer_only_if_both_fit_whole(second, shown):
    b, first = Builder("Both?", "When?", "Whether?"), "In May, unless the harbour is closed."
    source = b.source("a.md", first + second)
    b.section("Answer", paragraph(*(b.claim(b.cite(source, text)) for text in (first, second))))
    b.claims[1] = msgspec.structs.replace(b.claims[1], sub_question_ids=("q2",))
    assert summary_of(b.package()) == first + shown
