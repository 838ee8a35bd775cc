"""Makes a snapshot and its source card of a page, a paper or a passage."""

from collections.abc import Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from factdesk.agents.sources.knowledge_bases.client import Retrieved
from factdesk.agents.sources.knowledge_bases.snapshot import document_of
from factdesk.agents.sources.papers.paper import Paper
from factdesk.agents.sources.web.faults import Fault
from factdesk.agents.sources.web.grades import grade_of
from factdesk.agents.sources.web.pages import Page
from factdesk.agents.sources.web.results import Result
from factdesk.agents.text.terms import terms
from factdesk.contracts.documents import About, Block, Document
from factdesk.contracts.language import count_words
from factdesk.contracts.sources import Grade, SourceCard
from factdesk.contracts.values import text_digest
from factdesk.store.values import new_id, today

MAX_NAME_CHARACTERS = 300
OPENING_CHARACTERS = 5_000  # a repository may put a cover sheet first
TITLE_SHARE = 0.6
FEWEST_WORDS_OF_A_PAPER = 1_500  # a shorter web page is a landing page or a paywall


@dataclass(frozen=True)
class Snapshot:
    card: SourceCard
    document: Document
    label: str = ""  # a file name that says what it is about


def of_page(page: Page, listed: Result, grades: Mapping[str, Grade]) -> Snapshot:
    grade, said = grade_of(page.url, grades), page.document.about
    about = replace(
        said,
        title=said.title or listed.title,
        date=said.date or listed.date,
        official=said.official and grade == "A",  # any blog can look like a ministry's notice
    )
    document = replace(page.document, about=about)
    card = _card(about.title or page.url, document)
    return Snapshot(replace(card, kind="page", url=page.url, grade=grade), document)


def of_full_text(page: Page, paper: Paper) -> Snapshot:
    text, title = page.document.text, set(terms(paper.title))
    is_titled = len(title & set(terms(text[:OPENING_CHARACTERS]))) >= TITLE_SHARE * len(title)
    if not is_titled or not (page.is_pdf or count_words(text) >= FEWEST_WORDS_OF_A_PAPER):
        raise Fault("not_the_paper")
    return _of_paper(paper, page.document, page.url, abstract_only=False)


def of_abstract(paper: Paper) -> Snapshot:
    document = Document(paper.abstract, (Block(0, len(paper.abstract)),))
    return _of_paper(paper, document, paper.link, abstract_only=True)


def _of_paper(paper: Paper, document: Document, url: str, *, abstract_only: bool) -> Snapshot:
    # The venue is no issuer: two papers in one journal are two witnesses.
    about = About(title=paper.title, authors=paper.authors, date=str(paper.year or ""))
    document = replace(document, about=about, guide=None)
    card = replace(
        _card(paper.label, document),
        kind="paper",
        url=url or None,
        grade="D" if paper.retracted else "A",
        doi=paper.doi,
        arxiv_id=paper.arxiv_id,
        year=paper.year,
        venue=paper.venue,
        abstract_only=abstract_only,
        retracted=paper.retracted,
    )
    return Snapshot(card, document)


def of_passage(passage: Retrieved, base_name: str, grade: Grade) -> Snapshot:
    document = document_of(passage, base_name)
    card = replace(
        _card(passage.document or base_name, document),
        kind="passage",
        grade=grade,
        knowledge_base=base_name,
        location_unknown=True,
    )
    return Snapshot(card, document, passage.document)


def _card(name: str, document: Document) -> SourceCard:
    return SourceCard(
        id=new_id("src"),
        name=name[:MAX_NAME_CHARACTERS],
        digest=text_digest(document.text),
        accessed=today(),
        about=document.about,
    )
