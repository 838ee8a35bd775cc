"""The papers that a user starts from: DOIs, arXiv ids and BibTeX."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from factdesk.agents.sources.papers.paper import (
    ARXIV_ID,
    Paper,
    arxiv_id_in,
    doi_in,
    merged,
    tidied,
)
from factdesk.contracts.values import one_line

MAX_CHARACTERS = 1_000_000

_BIBTEX = re.compile(r"^[ \t]*@\w{1,30}[ \t]*[{(]", re.MULTILINE)
_BARE_ARXIV_ID = re.compile(rf"({ARXIV_ID})(?:v\d+)?")
_BETWEEN = re.compile(r"\s+|[,;，；](?=10\.\d{4}|\d{4}\.|http|doi:|arXiv:)")
_LATEX = re.compile(r"\\[a-zA-Z]+ ?|\\[^a-zA-Z_&%]|[\\{}$]")


def starting_papers(given: Iterable[str], *, whole: bool = False) -> tuple[list[Paper], list[str]]:
    """What can be looked up, each once; and the beginnings of what cannot.

    With `whole`, a BibTeX entry's authors, year, venue and abstract are taken as they are given.
    """
    papers, unparsed = [], []
    for text in given:
        if len(text) > MAX_CHARACTERS:
            read: Iterable[Paper | str] = [text]
        else:
            read = _entries(text, whole) if _BIBTEX.search(text) else _lines(text)
        for each in read:
            if isinstance(each, Paper):
                papers.append(each)
            else:
                unparsed.append(one_line(each[:80]))
    return merged(papers), unparsed


def _lines(text: str) -> Iterator[Paper | str]:
    for line in filter(str.strip, text.splitlines()):
        named = map(_identified, _BETWEEN.split(line))
        papers: list[Paper | str] = [paper for paper in named if paper.keys]
        yield from papers or [line]


def _identified(word: str) -> Paper:
    bare = _BARE_ARXIV_ID.fullmatch(word.strip(",;."))
    return tidied(Paper(doi=doi_in(word), arxiv_id=bare[1] if bare else arxiv_id_in(word)))


def _entries(text: str, whole: bool) -> Iterator[Paper | str]:
    from bibtexparser.entrypoint import parse_string

    library = parse_string(text)
    yield from (block.raw or "@" for block in library.failed_blocks)
    for entry in library.entries:
        said = {field.key.lower(): _LATEX.sub("", str(field.value)) for field in entry.fields}
        where = " ".join(said.get(name, "") for name in ("url", "journal", "note", "howpublished"))
        paper = Paper(
            title=one_line(said.get("title", "")),
            doi=doi_in(said.get("doi", "")) or doi_in(where),
            arxiv_id=_identified(said.get("eprint", "")).arxiv_id or arxiv_id_in(where),
        )
        paper = _described(paper, said) if whole else paper
        yield tidied(paper) if paper.title or paper.keys else entry.key


def _described(paper: Paper, said: dict[str, str]) -> Paper:
    year = re.match(r"[12]\d{3}", said.get("year") or said.get("date", ""), re.ASCII)
    names = one_line(said.get("author", "")).split(" and ")
    return replace(
        paper,
        authors=tuple(" ".join(reversed(name.split(", ", 1))) for name in names),
        year=int(year[0]) if year else None,
        venue=one_line(said.get("journal") or said.get("booktitle", ""))[:300],
        abstract=one_line(said.get("abstract", "")),
    )
