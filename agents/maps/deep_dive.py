"""The deep dive: a node's paper, what that contributed, and the node's place in the map."""

import asyncio

from factdesk.agents.maps.aliases import alias_table
from factdesk.agents.maps.matching import (
    Matched,
    Wanted,
    best_first,
    contribution_of,
    wanted_for,
)
from factdesk.agents.settings import Settings
from factdesk.agents.sources.papers.client import PaperClient
from factdesk.agents.sources.papers.lookup import PaperLookup
from factdesk.agents.sources.papers.paper import Paper, Years, arxiv_id_in, doi_in, merged, tidied
from factdesk.contracts.failures import worded
from factdesk.contracts.maps.model import Dive, FoundPaper, Node, ServiceFailure
from factdesk.contracts.maps.placing import place_of
from factdesk.contracts.phrases import phrase
from factdesk.store.database import Database
from factdesk.store.maps import aliases
from factdesk.store.maps.maps import StoredMap
from factdesk.store.values import today

OTHERS = 3


async def dive(
    settings: Settings, db: Database, user_id: str, stored: StoredMap, node: Node
) -> Dive:
    async with db.read() as connection:
        wanted = wanted_for(node, alias_table(await aliases.of_user(connection, user_id)))
    lookup = PaperLookup(settings, db, settings.map_paper_seconds)
    matches = await _by_identifier(lookup, node) or await _by_search(lookup, wanted)
    best, language = matches[0] if matches else None, stored.language
    return Dive(
        date=today(),
        match=best.match if best else "none",
        confidence=best.confidence if best else "none",
        explanation=phrase(f"map.{best.match if best else _why_none(lookup)}", language),
        place=place_of(stored.atlas, node, language),
        paper=_found(best.paper) if best else None,
        contribution=contribution_of(best.paper.abstract) if best else "",
        from_map_alone=not best,
        answered=tuple(sorted(lookup.answered)),
        failures=tuple(
            ServiceFailure(name, worded(fault.failure, language))
            for name, fault in sorted(lookup.failures.items())
        ),
        others=tuple(_found(other.paper) for other in matches[1 : 1 + OTHERS]),
    )


async def _by_identifier(lookup: PaperLookup, node: Node) -> list[Matched]:
    """Looks up a paper node alone: a method's address may be that of a paper that only uses it."""
    named = tidied(Paper(doi=doi_in(node.url), arxiv_id=arxiv_id_in(node.url)))
    if node.kind != "paper" or not named.keys:
        return []
    known = await lookup.first(client.look_up(named) for client in lookup.clients)
    return [Matched(paper, "identifier", "high") for paper in known[:1]]


async def _by_search(lookup: PaperLookup, wanted: Wanted) -> list[Matched]:
    async def search(client: PaperClient) -> list[Paper]:
        """Searches within the year first, and stops at a sure match."""
        papers: list[Paper] = []
        near = [Years(wanted.year - 1, wanted.year + 1)] if wanted.year else []
        for years in (*near, Years()):
            for query in wanted.queries:
                papers += await lookup.ask(client.search(query, years))
                if any(found.confidence == "high" for found in best_first(papers, wanted)):
                    return papers
        return papers

    lists = await asyncio.gather(*map(search, lookup.clients))
    return best_first(merged(paper for papers in lists for paper in papers), wanted)


def _why_none(lookup: PaperLookup) -> str:
    if not lookup.clients:
        return "services_off"
    if lookup.answered:
        return "none"
    return "no_service" if lookup.failures else "no_keywords"


def _found(paper: Paper) -> FoundPaper:
    return FoundPaper(
        title=paper.label,
        authors=paper.authors,
        year=paper.year,
        venue=paper.venue,
        url=paper.web_link,
        doi=paper.doi,
        arxiv_id=paper.arxiv_id,
        citations=paper.citations,
        retracted=paper.retracted,
    )
