"""A rerun takes its own snapshot of a page that the report already cites."""

import pytest

from factdesk.gateway.exports.bibliography import references_of
from factdesk.gateway.exports.formats import export
from tests.gateway.exports.sample import Builder, paragraph
from tests.gateway.exports.test_word import WordFile

URL = "https://gazette.example/ferry"
TEXT = "The ferry is electric. It seats 200."


def cited_in_two_runs(text, url):
    b = Builder()
    first, second = b.source("Gazette", TEXT, url=URL), b.source("Gazette", text, url=url)
    b.section("Kind", paragraph(b.claim(b.cite(first, "The ferry is electric."))))
    b.section("Size", paragraph(b.claim(b.cite(second, "It seats 200."))))
    return b


@pytest.mark.parametrize(
    ("text", "url", "references"),
    [(TEXT, URL, 1), (TEXT + " It is new.", URL, 2), (TEXT, URL + "/copy", 2)],
)
def test_a_page_found_again_unchanged_is_one_reference(text, url, references):
    b = cited_in_two_runs(text, url)
    dossier = b.dossier()
    layout = dossier.layout
    marks = [layout.statement(id_).mark for id_ in layout.statements.sentences]
    assert len(WordFile(dossier).texts("Bibliography")) == references
    assert export("md", dossier).decode().count(f"<{URL}") == references
    assert len(references_of(dossier, "gbt7714").splitlines()) == references
    assert list(map(layout.source_numbers, marks)) == [[1], [references]]
    assert len(layout.references) == references
    assert len(layout.report.sources) == 2  # each citation still names its own snapshot
