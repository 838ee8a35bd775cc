import re

from factdesk.agents.readers.formats import read_document
from tests.agents.readers.samples import block_with, texts
from tests.shared_data import DATA, needs_data

pytestmark = needs_data


def sample(path):
    path = DATA / "documents" / path
    return read_document("file" + path.suffix, path.read_bytes())


def test_each_policy_text_says_what_its_file_name_says():
    paths = list((DATA / "documents/policy").iterdir())
    assert paths
    for path in paths:
        document = sample(path)
        about = document.about
        assert about.title.removeprefix("中华人民共和国") == path.stem.partition("_")[0]
        assert about.date[:4] == re.search(r"\d{4}", path.stem)[0]
        assert about.official and about.issuer and document.guide is None


def test_a_two_column_paper():
    document = sample("formats/two-column-paper.pdf")
    assert (
        "differs from traditional retrieval methods" in document.text
    )  # across a page and a table
    assert "training with multiple datasets" in document.text  # across notes and a figure
    assert block_with(document, "Learning to retrieve reasoning paths").kind == "bibliography"
    assert any("Retriever: BM25; Top-20 NQ: 59.1" in row for row in texts(document, "table_row"))


def test_a_three_column_notice_has_no_running_footer():
    assert "VerDate" not in sample("formats/three-column-notice.pdf").text


def test_a_table_that_is_ruled_every_fifth_row():
    rows = texts(sample("formats/wide-table.pdf"), "table_row")
    assert len(rows) == 56
    assert "Alabama; Permit: 18,870; Handgun: 23,022" in rows[0]
    assert "Pre-Pawn Handgun: 14" in rows[0]
    assert rows[0].endswith("; Totals: 71,137")
