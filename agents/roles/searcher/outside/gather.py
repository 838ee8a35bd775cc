"""Fills the run's library with what the outside sources have for a search request."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from factdesk.agents.ports import Job
from factdesk.agents.readers.isolated import IsolatedReader
from factdesk.agents.roles.searcher.outside.context import Bells, GatherContext, together
from factdesk.agents.roles.searcher.outside.knowledge_bases import gather_passages
from factdesk.agents.roles.searcher.outside.page_fetcher import PageFetcher
from factdesk.agents.roles.searcher.outside.papers import gather_papers
from factdesk.agents.roles.searcher.outside.shares import divide, share_of
from factdesk.agents.roles.searcher.outside.web import gather_web
from factdesk.agents.settings import Settings
from factdesk.agents.sources.papers.keywords import english_queries
from factdesk.agents.sources.web.guard import Guard
from factdesk.contracts.claims import Shortfall
from factdesk.contracts.language import language_of
from factdesk.contracts.work import SearchRequest
from factdesk.store.database import Database
from factdesk.store.gathering import snapshots

READERS = 3
READ_SECONDS = 90


@dataclass(frozen=True)
class Gathered:
    library_id: str
    queries: tuple[str, ...]  # those that were sent out
    shortfalls: tuple[Shortfall, ...]
    wordings: tuple[str, ...]  # English ones that the part lacks, to search English papers by


class Gatherer:
    """One for an actor."""

    def __init__(self, settings: Settings, db: Database, guard: Guard | None = None) -> None:
        proxy = settings.fetch_proxy.get_secret_value() if settings.fetch_proxy else None
        self._settings, self._db = settings, db
        self._guard = guard or Guard(settings.fetch_allow, proxy)
        self._reader: IsolatedReader | None = None
        self._readers_wanted = 0
        self._bells = Bells()
        self._wanted: WeakKeyDictionary[Job, dict[str, object]] = WeakKeyDictionary()

    async def gather_each(self, requests: Sequence[SearchRequest], job: Job) -> list[Gathered]:
        return await together(self.gather(request, job) for request in requests)

    async def gather(self, request: SearchRequest, job: Job) -> Gathered:
        async with self._db.write() as connection:
            library_id = await snapshots.library_for(connection, job.run_id)
        wanted = self._wanted.setdefault(job, {})
        gathering = GatherContext(
            request,
            self._settings,
            self._db,
            job.budget,
            job.run_id,
            job.lease,
            library_id,
            self._bells,
            wanted,
        )
        task = request.task
        papers = task.papers or bool(task.starting_papers)
        english = english_queries(gathering.wordings, task.question) if papers else []
        share = await share_of(gathering)
        for_web, for_papers = divide(share, request, papers=bool(english or task.starting_papers))
        async with self._reading() as reader:
            work = [
                gather_passages(gathering, name) for name in dict.fromkeys(task.knowledge_bases)
            ]
            if task.web:
                fetcher = PageFetcher(gathering, self._guard, reader, gathering.say("web"))
                work.append(gather_web(gathering, for_web, fetcher))
            if papers:
                fetcher = PageFetcher(gathering, self._guard, reader, gathering.say("papers"))
                work.append(gather_papers(gathering, for_papers, fetcher, english))
            await together(work)
        has_english = any(language_of(wording) == "en" for wording in gathering.wordings)
        return Gathered(
            library_id,
            tuple(sorted(set(gathering.queries))),
            tuple(
                sorted(set(gathering.shortfalls), key=lambda s: (s.kind, s.subject, str(s.detail)))
            ),
            () if has_english else tuple(english),
        )

    @asynccontextmanager
    async def _reading(self) -> AsyncIterator[IsolatedReader]:
        """Steps that overlap share the reader's processes, and an idle actor keeps none."""
        reader = self._reader = self._reader or IsolatedReader(
            workers=READERS, seconds=READ_SECONDS
        )
        self._readers_wanted += 1
        try:
            yield reader
        finally:
            self._readers_wanted -= 1
            if not self._readers_wanted:
                self._reader = None
                await reader.aclose()
