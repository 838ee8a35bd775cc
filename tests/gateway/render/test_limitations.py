import pytest
from msgspec.structs import replace

from factdesk.agents.readers.formats import read_document
from factdesk.contracts.claims import Coverage, Shortfall
from factdesk.contracts.errors import Unreadable
from tests.gateway.exports.sample import Builder, report_from, sample, saying


def told(builder=None, **unknowns):
    builder = builder or saying("Berths are let by the year.", official=True)
    builder.unknowns |= unknowns
    return report_from(builder).limitations


def test_a_clean_report_on_official_text_has_one_limitation_and_casts_no_doubt():
    assert told() == (
        "Only the given documents were searched; anything later or elsewhere is not covered. "
        "Statements are quoted from the sources, not interpreted.",
    )


@pytest.mark.parametrize(
    "expected",
    [
        "No answer was found to “Who hears appeals?”",
        "The evidence is thin on “What does a mooring cost?”",
        "2 further passages were left out to keep within 600 words",
        "minutes.pdf (it is protected by a password)",
        "One sentence did not pass the fact check",
        "The sources disagree on one point",
        "harbour_2016.md has been superseded",
        "Quotes from review.pdf were read from scans by OCR",
        "single source that is not an official text",
    ],
)
def test_each_gap_is_told_once(expected):
    assert sum(expected in line for line in told(sample())) == 1


@pytest.mark.parametrize(
    ("reading", "expected"), [("distrusted", "planted false"), ("failed", "local model's alone")]
)
def test_what_became_of_the_second_reader_is_told(reading, expected):
    builder = sample()
    builder.verdicts[0] = replace(builder.verdicts[0], second_reading=reading)
    assert sum(expected in line for line in told(builder)) == 1


def test_a_report_that_rewords_does_not_say_that_it_quotes():
    assert not any("are quoted" in line for line in told(sample()))


def test_many_unread_files_take_one_line_that_hides_no_name():
    scans = [Shortfall("file_unread", f"scan{n}.pdf", "the file has no text") for n in range(200)]
    (line, _) = told(shortfalls=(*scans, Shortfall("file_unread", "b.doc", "too old."), *scans))
    assert line.startswith("201 files could not be read")
    assert all(line.count(scan.subject) == 1 for scan in scans)
    assert line.endswith("scan199.pdf (the file has no text); b.doc (too old).")


@pytest.mark.parametrize(
    ("unknowns", "expected"),
    [
        ({"failed_checks": ("review",)}, "The review of structure and wording did not run."),
        ({"failed_checks": ("fact_check",)}, "The fact check did not run to its end."),
        ({"cap_hit": True}, "Rework stopped at its limit"),
        ({"shortfalls": (Shortfall("file_partly_read", "a.pdf", "page 3"),)}, "a.pdf (page 3)"),
        ({"shortfalls": (Shortfall("search_failed", "Who?", "timed out"),)}, "Who? (timed out)"),
        ({"shortfalls": (Shortfall("left_out", "a.md", "expired"),)}, "a.md (expired)"),
        (
            {"shortfalls": (Shortfall("index_pending", "9"), Shortfall("index_pending", "40"))},
            "40 documents were still being indexed",
        ),
    ],
)
def test_each_failure_is_told(unknowns, expected):
    (line, _) = told(**unknowns)
    assert expected in line


def test_with_no_evidence_it_says_so_in_the_language_of_the_question():
    assert told(Builder("期限是多久？"), coverage=(Coverage("q1", "unanswered"),)) == (
        "检索范围内没有能回答该问题的内容，本报告不陈述任何事实。",
        "只检索了所提供的文件，不涉及其后的修订和其他资料。",
    )


def test_evidence_that_did_not_fit_is_not_called_missing():
    b = Builder(max_words=3)
    b.left_out = ("k1",)
    assert told(b)[0].startswith("One further passage was left out to keep within 3 words")


def test_a_failed_search_is_never_called_no_results():
    lines = told(Builder(), shortfalls=(Shortfall("search_failed", "Who?", "timed out"),))
    assert not any("Nothing that was searched answers" in line for line in lines)
    assert "One search failed" in lines[1]


def test_a_web_run_does_not_say_that_only_the_documents_were_searched():
    assert not any("given documents" in line for line in told(Builder(web=True)))


def test_a_web_search_that_failed_is_not_in_the_scope():
    b = Builder(web=True)
    assert "given documents" in told(b, shortfalls=(Shortfall("search_failed", "the web"),))[-1]
    assert not report_from(b).scope.web


@pytest.mark.parametrize(
    ("name", "data", "expected"),
    [
        ("a.txt", b"", "a.txt（文件中没有文字）"),
        ("a.exe", b"MZ", "a.exe（不支持.exe文件；请另存为 PDF、Word 等受支持的格式）"),
        ("a.pdf", b"%PDF-1.7 cut short", "a.pdf（已损坏）"),
        ("a.docx", b"PK\x03\x04 cut short", "a.docx（已损坏）"),
        ("a.xlsx", b"plain text", "a.xlsx（已损坏，或不是.xlsx文件）"),
    ],
)
def test_a_chinese_report_gives_the_readers_causes_in_chinese(name, data, expected):
    with pytest.raises(Unreadable) as error:
        read_document(name, data)
    shortfall = Shortfall("file_unread", name, error.value.failure)
    assert expected in told(Builder("期限是多久？"), shortfalls=(shortfall,))[1]
