"""A paper as the services describe it, and when two descriptions are of one paper."""

import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote, unquote

from msgspec.structs import fields, replace

from factdesk.agents.text.normal import fold
from factdesk.contracts.values import Value

ARXIV_ID = r"\d{4}\.\d{4,5}|[a-z-]{2,16}(?:\.[A-Z]{2})?/\d{7}"
TELLING_TITLE_LETTERS = 25  # "Editorial" and "Deep learning" are the titles of many papers
MAX_AUTHORS = 50

_DOI = re.compile(r"\b10\.\d{4,9}/\S+")
_ARXIV = re.compile(rf"arxiv(?:\.org/(?:abs|pdf)/|[:.] ?)({ARXIV_ID})", re.IGNORECASE)
_RETRACTED = re.compile(r"\[?(?:retracted|withdrawn)(?: article)?[:\]]", re.IGNORECASE)
_MARKUP = re.compile(r"</?(?:i|b|em|strong|scp|sub|sup|p|jats:\w{1,20})>")


class Years(NamedTuple):
    first: int | None = None
    last: int | None = None

    def hold(self, year: int | None) -> bool:
        if year is None:
            return not any(self)
        return (self.first or year) <= year <= (self.last or year)


ANY_YEAR = Years()


class Paper(Value, frozen=True):
    title: str = ""
    authors: tuple[str, ...] = ()
    year: int | None = None
    venue: str = ""
    abstract: str = ""
    doi: str = ""  # in lower case; never arXiv's own, which `arxiv_id` stands for
    arxiv_id: str = ""  # without its version
    semantic_scholar_id: str = ""
    openalex_id: str = ""
    url: str = ""
    full_text_urls: tuple[str, ...] = ()
    citations: int = 0
    retracted: bool = False
    retraction_checked: bool = False  # only OpenAlex keeps track
    references: tuple[str, ...] = ()  # OpenAlex's ids, where they were asked for

    @property
    def link(self) -> str:
        if self.doi:
            return f"https://doi.org/{quote(self.doi, safe='/():;')}"
        return f"https://arxiv.org/abs/{self.arxiv_id}" if self.arxiv_id else self.url

    @property
    def web_link(self) -> str:
        """The link, if it is one that a page may offer."""
        return self.link if self.link.startswith(("https://", "http://")) else ""

    @property
    def label(self) -> str:
        return self.title or self.doi or f"arXiv:{self.arxiv_id}"

    @property
    def keys(self) -> list[str]:
        """Sharing any one makes two descriptions the same paper. The most widely known first."""
        title = plain_title(self.title)
        if title and len(title) < TELLING_TITLE_LETTERS:
            surname = plain_title(self.authors[0].rpartition(" ")[2]) if self.authors else ""
            title = f"{title}/{surname}/{self.year}" if surname else ""
        known = {
            "title": title,
            "doi": self.doi,
            "arxiv": self.arxiv_id,
            "s2": self.semantic_scholar_id,
            "openalex": self.openalex_id,
        }
        return [f"{kind}:{value}" for kind, value in known.items() if value]

    def open_copies(self, arxiv_pdf_url: str) -> list[str]:
        """arXiv's first: it serves programs, which publishers often do not."""
        listed = sorted(self.full_text_urls, key=lambda url: not arxiv_id_in(url))
        return listed or ([f"{arxiv_pdf_url}/{self.arxiv_id}"] if self.arxiv_id else [])


class Cites(NamedTuple):
    citing: Paper
    cited: Paper
    service: str  # that says so


def tidied(paper: Paper) -> Paper:
    """Evens out what the services give in different ways."""
    doi, title = doi_in(paper.doi), _MARKUP.sub("", paper.title)[:1000]
    return replace(
        paper,
        title=title,
        abstract=" ".join(_MARKUP.sub("", paper.abstract.replace("</p>", " ")).split()),
        authors=tuple(filter(None, paper.authors))[:MAX_AUTHORS],
        doi="" if arxiv_id_in(doi) else doi,
        arxiv_id=paper.arxiv_id or arxiv_id_in(" ".join([doi, paper.url, *paper.full_text_urls])),
        full_text_urls=tuple(dict.fromkeys(filter(None, paper.full_text_urls))),
        retracted=paper.retracted or bool(_RETRACTED.match(title)),
    )


def doi_in(text: str) -> str:
    found = _DOI.search(unquote(text))
    return found[0].rstrip(".,;").lower() if found else ""


def arxiv_id_in(text: str) -> str:
    found = _ARXIV.search(text)
    return found[1] if found else ""


def plain_title(title: str) -> str:
    notice = _RETRACTED.match(title)
    return "".join(filter(str.isalnum, fold(title[notice.end() if notice else 0 :])))


def merged(papers: Iterable[Paper]) -> list[Paper]:
    """Each paper once, in the order first met, with all that any service knew of it."""
    kept: list[tuple[set[str], Paper]] = []
    for paper in papers:
        keys = set(paper.keys)
        same = [at for at, (known, _) in enumerate(kept) if known & keys]
        for at in reversed(same):  # it may be the link between two that seemed apart
            known, earlier = kept.pop(at)
            keys, paper = keys | known, _joined(earlier, paper)
        kept.insert(same[0] if same else len(kept), (keys, paper))
    return [paper for _, paper in kept]


def _joined(one: Paper, other: Paper) -> Paper:
    either = {f.name: getattr(one, f.name) or getattr(other, f.name) for f in fields(Paper)}
    published = next((paper for paper in (one, other) if paper.doi), one)
    return replace(
        Paper(**either),
        year=published.year or either["year"],
        venue=published.venue or either["venue"],
        abstract=max(one.abstract, other.abstract, key=len),
        citations=max(one.citations, other.citations),
        full_text_urls=tuple(dict.fromkeys(one.full_text_urls + other.full_text_urls)),
    )
