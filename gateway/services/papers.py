"""Searching the paper services, outside any run."""

import asyncio

from factdesk.agents.sources.papers.keywords import english_queries
from factdesk.agents.sources.papers.lookup import PaperLookup
from factdesk.agents.sources.papers.paper import Paper, Years, merged
from factdesk.agents.sources.papers.ranking import ranked
from factdesk.agents.sources.web.faults import outside
from factdesk.contracts.errors import BadInput, TryLater, WrongState
from factdesk.contracts.maps.model import ServiceFailure
from factdesk.contracts.values import Value
from factdesk.gateway.services.desk import Desk
from factdesk.store.values import today

PAPERS, MAX_PAPERS = 10, 50
MAX_QUERY_CHARACTERS = 1_000
FIRST_YEAR, LAST_YEAR = 1000, 9999


class PaperHit(Value, frozen=True):
    title: str
    authors: tuple[str, ...]
    year: int | None
    venue: str
    abstract: str
    url: str
    doi: str
    arxiv_id: str
    citations: int
    retracted: bool


class PaperHits(Value, frozen=True):
    items: tuple[PaperHit, ...]  # best first
    keywords: str  # all that was sent out
    answered: tuple[str, ...]  # the services that did
    failures: tuple[ServiceFailure, ...]
    next_cursor: None = None


async def search_papers(desk: Desk, query: str, years: Years, limit: int = PAPERS) -> PaperHits:
    """Raises if no service answers, since an empty list would say that there is no such paper."""
    if not query.strip() or len(query) > MAX_QUERY_CHARACTERS:
        raise BadInput(f"the query must have 1 to {MAX_QUERY_CHARACTERS:,} characters")
    if years.first and years.last and years.last < years.first:
        raise BadInput("to_year is before from_year")
    lookup = PaperLookup(desk.settings, desk.db, desk.settings.map_paper_seconds)
    if not lookup.clients:
        raise WrongState(outside("papers_not_set_up"), code="papers_not_set_up")
    if not (queries := english_queries([query], query)):
        raise BadInput("the paper services need English keywords", code="english_needed")
    calls = (client.search(queries[0], years) for client in lookup.clients)
    lists = await asyncio.gather(*map(lookup.ask, calls))
    failures = tuple(ServiceFailure(name, str(f)) for name, f in sorted(lookup.failures.items()))
    if not lookup.answered:
        causes = "; ".join(f"{each.service}: {each.reason}" for each in failures)
        raise TryLater(f"no paper service answered ({causes})", code="no_service")
    found = (p for p in merged(p for papers in lists for p in papers) if years.hold(p.year))
    best = ranked(found, queries, int(today()[:4]))[:limit]
    return PaperHits(tuple(map(_hit, best)), queries[0], tuple(sorted(lookup.answered)), failures)


def _hit(paper: Paper) -> PaperHit:
    return PaperHit(
        paper.label,
        paper.authors,
        paper.year,
        paper.venue,
        paper.abstract,
        paper.web_link,
        paper.doi,
        paper.arxiv_id,
        paper.citations,
        paper.retracted,
    )
