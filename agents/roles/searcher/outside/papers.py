"""Gathers papers: finds them, chooses the best, and keeps the full text or the abstract."""

import asyncio
from collections.abc import Sequence
from functools import partial

from factdesk.agents.roles.searcher.outside import cards
from factdesk.agents.roles.searcher.outside.context import GatherContext, together
from factdesk.agents.roles.searcher.outside.literature import Literature
from factdesk.agents.roles.searcher.outside.page_fetcher import PageFetcher, Target
from factdesk.agents.roles.searcher.outside.shares import Share
from factdesk.agents.sources.configured import paper_clients
from factdesk.agents.sources.papers.paper import Paper, Years, merged
from factdesk.agents.sources.papers.ranking import ranked
from factdesk.agents.sources.papers.starting import starting_papers
from factdesk.agents.sources.web.faults import Fault, outside
from factdesk.agents.sources.web.urls import page_url
from factdesk.contracts.claims import Shortfall
from factdesk.contracts.task import Mode
from factdesk.store.values import today

PAPERS_KEPT: dict[Mode, int] = {"quick": 6, "deep": 10}  # for one part, besides starting papers
MAX_STARTING_PAPERS = 20
STARTING_SEEDS = 5  # those whose references and citations are followed
FOUND_SEEDS = 6  # the same for the papers that were found, all parts together


async def gather_papers(
    gathering: GatherContext, share: Share, fetcher: PageFetcher, queries: list[str]
) -> None:
    task, clients = gathering.request.task, paper_clients(gathering.settings)
    if not clients:
        gathering.search_failed(gathering.say("papers"), outside("papers_not_set_up"))
        return
    if not queries:
        gathering.search_failed(gathering.say("papers"), outside("english_needed"))
    literature, years = Literature(gathering, clients), Years(task.from_year, task.to_year)
    found, starting = await together(
        [literature.search(queries[: share.searches], years), _starting(gathering, literature)]
    )
    # With no English to search by, the starting papers' titles say what is wanted.
    topics = queries or [paper.title for paper in starting]
    own = {key for paper in starting for key in paper.keys}

    def choose(papers: Sequence[Paper]) -> list[Paper]:
        """The starting papers, whatever their year and fit, and the best of the rest."""
        known = merged([*starting, *papers])
        given = [paper for paper in known if own.intersection(paper.keys)]
        others = [p for p in known if p not in given and years.hold(p.year) and _is_readable(p)]
        best = ranked([*given, *others], topics, int(today()[:4]))
        kept = [paper for paper in best if paper not in given][: PAPERS_KEPT[task.mode]]
        return [p for p in best if p in given or p in kept] + [p for p in given if p not in best]

    chosen = choose(found)
    if task.mode == "deep" and not gathering.request.effort:
        leads = [p for p in chosen if not p.retracted and own.isdisjoint(p.keys)]
        count = min(max(FOUND_SEEDS // max(gathering.request.parts, 1), 1), 2)
        seeds = [*starting[:STARTING_SEEDS], *leads[:count]]
        chosen = choose([*chosen, *await literature.neighbours(seeds)])
    chosen = choose([*chosen, *await literature.retractions(chosen)])

    # A retracted paper is no evidence, unless the user asked for it; then its card says so.
    for paper in [p for p in chosen if p.retracted and own.isdisjoint(p.keys)]:
        gathering.shortfalls.append(Shortfall("left_out", paper.label, outside("retracted")))
        chosen.remove(paper)
    for paper in await _keep(gathering, chosen, share, fetcher):
        if own.intersection(paper.keys):
            why = outside("starting_no_text")
            gathering.shortfalls.append(Shortfall("left_out", paper.label, why))


async def _starting(gathering: GatherContext, literature: Literature) -> list[Paper]:
    given, unparsed = await asyncio.to_thread(
        starting_papers, gathering.request.task.starting_papers
    )
    for text in unparsed[:MAX_STARTING_PAPERS]:
        gathering.shortfalls.append(Shortfall("left_out", text, outside("starting_unparsed")))
    if beyond := sum(len(each[MAX_STARTING_PAPERS:]) for each in (given, unparsed)):
        why = outside("starting_too_many", limit=MAX_STARTING_PAPERS)
        gathering.shortfalls.append(
            Shortfall("left_out", gathering.say("further", count=beyond), why)
        )
    known = await together(map(literature.look_up, given[:MAX_STARTING_PAPERS]))
    return [paper for paper in known if paper]


async def _keep(
    gathering: GatherContext, papers: list[Paper], share: Share, fetcher: PageFetcher
) -> list[Paper]:
    """Returns those of which nothing could be kept."""
    targets = {paper: target for paper in papers if (target := _full_text(gathering, paper))}
    await fetcher.read_some(targets.values(), share.fetches)
    await together(map(fetcher.join, targets.values()))
    unread = [p for p in papers if p not in targets or targets[p].url not in fetcher.read]
    for paper in unread:
        if paper.abstract:
            await gathering.keep(f"abstract:{paper.keys[0]}", cards.of_abstract(paper))
    return [paper for paper in unread if not paper.abstract]


def _is_readable(paper: Paper) -> bool:
    has_text = paper.abstract or paper.full_text_urls or paper.arxiv_id
    return bool(paper.title and (has_text or paper.retracted))


def _full_text(gathering: GatherContext, paper: Paper) -> Target | None:
    for link in paper.open_copies(gathering.settings.arxiv_pdf_url):
        try:
            return Target(page_url(link), partial(cards.of_full_text, paper=paper))
        except Fault:
            continue  # an ftp link, say
    return None
