"""The client of OpenAlex."""

from collections.abc import Sequence

from factdesk.agents.sources import replies
from factdesk.agents.sources.calls import Call
from factdesk.agents.sources.papers.client import PaperClient
from factdesk.agents.sources.papers.paper import ANY_YEAR, Paper, Years, tidied
from factdesk.agents.sources.web.faults import Fault, TransientFault
from factdesk.agents.sources.web.http import Reply
from factdesk.contracts.values import one_line

RESULTS = 20
NEIGHBOURS = 50
MOST_AT_ONCE = 100
PAUSE_SECONDS = 0.04  # a free key allows 30 calls a second
KEYLESS_PAUSE_SECONDS = 0.12  # and no key, 10

_SELECT = (
    "id,doi,title,publication_year,authorships,primary_location,best_oa_location,"
    "is_retracted,cited_by_count,abstract_inverted_index"
)
_REFERENCES = "id,doi,title,publication_year,referenced_works"
_FILTER_SYNTAX = frozenset(",|+!")


class OpenAlex(PaperClient):
    has_reference_lists = True

    @property
    def pause(self) -> float:
        return PAUSE_SECONDS if self.config.key else KEYLESS_PAUSE_SECONDS

    def search(self, query: str, years: Years = ANY_YEAR, *, page: int = 1) -> Call[Paper]:
        asked = {"search": " ".join(query.replace("?", " ").replace("*", " ").split())}
        bounds = [
            *([f"from_publication_date:{years.first:04}-01-01"] if years.first else []),
            *([f"to_publication_date:{years.last:04}-12-31"] if years.last else []),
        ]
        if bounds:
            asked["filter"] = ",".join(bounds)
        return self._list(per_page=RESULTS, page=page, **asked)

    def look_up(self, paper: Paper) -> Call[Paper] | None:
        doi = paper.doi or (paper.arxiv_id and f"10.48550/arxiv.{paper.arxiv_id}")
        path = f"/works/doi:{doi}"
        return Call(self.service, path, Paper, self._one, {"select": _SELECT}) if doi else None

    def retractions(self, papers: Sequence[Paper]) -> Call[Paper] | None:
        dois = sorted(p.doi for p in papers if p.doi and _FILTER_SYNTAX.isdisjoint(p.doi))
        return self._list(filter=f"doi:{'|'.join(dois)}", per_page=NEIGHBOURS) if dois else None

    def reference_lists(self, papers: Sequence[Paper]) -> Call[Paper] | None:
        """A preprint and its journal version may be two works, so it asks for both."""
        arxiv = (f"10.48550/arxiv.{p.arxiv_id}" for p in papers if p.arxiv_id)
        named = (*(paper.doi for paper in papers if paper.doi), *arxiv)
        dois = sorted({doi for doi in named if _FILTER_SYNTAX.isdisjoint(doi)})[:MOST_AT_ONCE]
        asked = {"filter": f"doi:{'|'.join(dois)}", "per_page": MOST_AT_ONCE, "select": _REFERENCES}
        return Call(self.service, "/works", Paper, self._many, asked) if dois else None

    def references(self, paper: Paper) -> Call[Paper] | None:
        """By a filter, since some of the ids in `referenced_works` are dead."""
        return self._neighbours("cited_by", paper)

    def citations(self, paper: Paper) -> Call[Paper] | None:
        return self._neighbours("cites", paper)

    def _neighbours(self, relation: str, paper: Paper) -> Call[Paper] | None:
        if not paper.openalex_id:
            return None
        related = f"{relation}:{paper.openalex_id}"
        return self._list(filter=related, sort="cited_by_count:desc", per_page=NEIGHBOURS)

    def _list(self, **parameters: object) -> Call[Paper]:
        return Call(self.service, "/works", Paper, self._many, {**parameters, "select": _SELECT})

    def _many(self, reply: Reply) -> tuple[Paper, ...]:
        papers = map(_paper, replies.required_items(self._body(reply), "results"))
        return tuple(paper for paper in papers if paper.keys)

    def _one(self, reply: Reply) -> tuple[Paper, ...]:
        if reply.status == 404:
            return ()
        if not (paper := _paper(self._body(reply))).openalex_id:
            raise Fault("bad_reply")
        return (paper,)

    def _body(self, reply: Reply) -> object:
        setting = self.config.key_setting
        if reply.status == 401:
            raise Fault("bad_key" if self.service.key else "key_needed", setting=setting)
        if reply.status == 429:
            code = "rate_limited" if self.service.key else "rate_limited_keyless"
            raise TransientFault(code, wait=replies.retry_after(reply), setting=setting)
        return replies.json_of(reply)


def _paper(work: object) -> Paper:
    authors = replies.items(work, "authorships")
    referenced = replies.items(work, "referenced_works")
    paper = Paper(
        title=replies.text(work, "title"),
        authors=tuple(replies.text(each, "author", "display_name") for each in authors),
        year=replies.number(work, "publication_year"),
        venue=replies.text(work, "primary_location", "source", "display_name"),
        abstract=_abstract(replies.dig(work, "abstract_inverted_index")),
        doi=replies.text(work, "doi"),
        openalex_id=replies.text(work, "id").rpartition("/")[2],
        url=replies.text(work, "primary_location", "landing_page_url") or replies.text(work, "id"),
        full_text_urls=(replies.text(work, "best_oa_location", "pdf_url"),),
        citations=replies.number(work, "cited_by_count") or 0,
        retracted=replies.dig(work, "is_retracted") is True,
        retraction_checked=True,
        references=tuple(str(id_).rpartition("/")[2] for id_ in referenced),
    )
    return tidied(paper)


def _abstract(index: object) -> str:
    if not isinstance(index, dict):
        return ""
    placed = [(at, word) for word in index for at in replies.items(index, word) if type(at) is int]
    return one_line(" ".join(word for _, word in sorted(placed)))
