"""The client of Semantic Scholar."""

from collections.abc import Callable
from typing import Any

from factdesk.agents.sources import replies
from factdesk.agents.sources.calls import Call
from factdesk.agents.sources.papers.client import PaperClient
from factdesk.agents.sources.papers.paper import ANY_YEAR, Paper, Years, tidied
from factdesk.agents.sources.web.faults import Fault, TransientFault
from factdesk.agents.sources.web.http import Reply

RESULTS = 20
NEIGHBOURS = 100
PAUSE_SECONDS = 1

_FIELDS = "title,abstract,year,venue,authors,url,externalIds,citationCount,openAccessPdf"


class SemanticScholar(PaperClient):
    key_header = "x-api-key"

    @property
    def pause(self) -> float:
        return PAUSE_SECONDS

    def search(self, query: str, years: Years = ANY_YEAR, *, page: int = 1) -> Call[Paper]:
        asked = {"query": query.replace("-", " "), "offset": (page - 1) * RESULTS}
        if any(years):
            asked["year"] = f"{years.first or ''}-{years.last or ''}"
        return self._call("search", _hits, {**asked, "limit": RESULTS})

    def look_up(self, paper: Paper) -> Call[Paper] | None:
        id_ = _id_of(paper)
        return self._call(id_, lambda body: [body], {}, may_be_absent=True) if id_ else None

    def references(self, paper: Paper) -> Call[Paper] | None:
        return self._neighbours(paper, "references", "citedPaper")

    def citations(self, paper: Paper) -> Call[Paper] | None:
        return self._neighbours(paper, "citations", "citingPaper")

    def _neighbours(self, paper: Paper, path: str, field: str) -> Call[Paper] | None:
        def listed(body: dict[str, Any]) -> list[object]:
            if body.get("data", ()) is None:
                raise Fault("references_hidden")
            return [replies.dig(each, field) for each in replies.required_items(body, "data")]

        id_ = _id_of(paper)
        return self._call(f"{id_}/{path}", listed, {"limit": NEIGHBOURS}) if id_ else None

    def _call(
        self,
        path: str,
        listed: Callable[[dict[str, Any]], list[object]],
        parameters: dict[str, object],
        may_be_absent: bool = False,
    ) -> Call[Paper]:
        setting = self.config.key_setting

        def read(reply: Reply) -> tuple[Paper, ...]:
            if reply.status == 404 and may_be_absent:
                return ()
            if reply.status in (401, 403):
                raise Fault("bad_key" if self.service.key else "key_needed", setting=setting)
            if reply.status == 429 and not self.service.key:
                wait = replies.retry_after(reply)
                raise TransientFault("rate_limited_keyless", wait=wait, setting=setting)
            papers = map(_paper, listed(replies.json_of(reply)))
            return tuple(paper for paper in papers if paper.keys)

        return Call(self.service, f"/paper/{path}", Paper, read, {**parameters, "fields": _FIELDS})


def _hits(body: dict[str, Any]) -> list[object]:
    """With no hits there is no `data`, but there is a total."""
    if "data" not in body and "total" in body:
        return []
    return replies.required_items(body, "data")


def _id_of(paper: Paper) -> str:
    if paper.semantic_scholar_id:
        return paper.semantic_scholar_id
    return f"DOI:{paper.doi}" if paper.doi else paper.arxiv_id and f"ARXIV:{paper.arxiv_id}"


def _paper(said: object) -> Paper:
    paper = Paper(
        title=replies.text(said, "title"),
        authors=tuple(replies.text(each, "name") for each in replies.items(said, "authors")),
        year=replies.number(said, "year"),
        venue=replies.text(said, "venue"),
        abstract=replies.text(said, "abstract"),
        doi=replies.text(said, "externalIds", "DOI"),
        arxiv_id=replies.text(said, "externalIds", "ArXiv"),
        semantic_scholar_id=replies.text(said, "paperId"),
        url=replies.text(said, "url"),
        full_text_urls=(replies.text(said, "openAccessPdf", "url"),),
        citations=replies.number(said, "citationCount") or 0,
    )
    return tidied(paper)
