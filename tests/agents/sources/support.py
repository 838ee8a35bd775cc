"""The real store and roles, with every outside service at one loopback server."""

import zlib
from contextlib import asynccontextmanager

import numpy as np

from factdesk.agents.ports import RoleContext
from factdesk.agents.roles.planner.handler import build as build_planner
from factdesk.agents.roles.searcher.handler import build as build_searcher
from factdesk.agents.sources.web.guard import Guard
from factdesk.agents.text.terms import terms
from factdesk.contracts.failures import worded
from factdesk.contracts.task import Plan, SubQuestion
from factdesk.contracts.work import Found, Planned, PlanRequest
from factdesk.store import libraries, usage
from factdesk.store.gathering.snapshots import library_for
from factdesk.store.sources import SourceCache
from tests.agents.sources.stand_ins import LOOPBACK
from tests.runtime_support import bench


class WordEngine:
    """Stands in for the local models, by shared words alone."""

    def name_of(self, use):
        return f"words-{use}"

    async def infer(self, use, pairs):
        return np.array([self._row(use, *pair) for pair in pairs], np.float32)

    def _row(self, use, first, second):
        one, other = set(terms(first)), set(terms(second))
        if use.startswith("rerank"):
            return [20 * len(one & other) / max(len(one), 1) - 7]
        if use.startswith("entail"):
            return [0.98, 0.01, 0.01] if other <= one else [0.01, 0.98, 0.01]
        if use.startswith("answer"):
            return [0, 0, -10, 10]
        vector = np.bincount([zlib.crc32(term.encode()) % 64 for term in one], minlength=64) + 0.01
        return vector / np.linalg.norm(vector)


def services_at(server):
    """No default address is left in place."""
    return {
        "searxng_url": server.url,
        "serper_url": f"{server.url}/serper",
        "arxiv_url": f"{server.url}/arxiv",
        "arxiv_pdf_url": f"{server.url}/pdf",
        "semantic_scholar_url": f"{server.url}/s2",
        "openalex_url": f"{server.url}/openalex",
        "paper_pauses": {"arxiv": 0, "semantic_scholar": 0, "openalex": 0},
        "fetch_allow": [f"{LOOPBACK}:{server.port}"],
    }


async def everything_is_here(host):
    return [LOOPBACK]


class Outside:
    def __init__(self, bench_, engine):
        self.bench, self.db, settings = bench_, bench_.db, bench_.desk.settings
        self.place = RoleContext(settings, self.db, SourceCache(self.db), engine)
        self.guard = Guard(settings.fetch_allow, resolve=everything_is_here)
        bench_.handlers["searcher"] = build_searcher(self.place, self.guard)

    def plan(self, *parts):
        """In place of the Planner's own parts. Each is a text, or a text with further wordings."""
        parts = [(part,) if isinstance(part, str) else part for part in parts]
        asked = [SubQuestion(f"q{n}", p[0], tuple(p[1:])) for n, p in enumerate(parts, 1)]
        real = build_planner(self.place)

        async def planner(request, job):
            is_plan = isinstance(request, PlanRequest)
            return Planned(Plan(tuple(asked))) if is_plan else await real(request, job)

        self.bench.handlers["planner"] = planner

    async def research(self, question, **task):
        return await self.bench.research(question, **task)

    async def gather(self, question, *parts, **task):
        """A run as far as the end of its first searches."""
        self.plan(*(parts or [question]))
        record = await self.bench.begin(question, **task)
        await self.bench.drain(until="verifier")
        gathered = await self.gathered(record)
        await self.bench.desk.runs.cancel(self.bench.user, record.id)
        return gathered

    async def gathered(self, record):
        steps = [step for step in await self.bench.history(record) if step.role == "searcher"]
        assert [step.error for step in steps if not isinstance(step.result, Found)] == []
        async with self.db.write() as connection:
            library_id = await library_for(connection, record.latest_run.id)
            entries = await libraries.entries(connection, library_id)
            spending = await usage.spending(connection, record.latest_run.id)
        sources = [await self.place.loader.source(entry.card.id) for entry in entries.values()]
        return Gathered(
            steps,
            sources,
            {meter: each.used for meter, each in spending.items()},
            record.task.report_language,
        )


class Gathered:
    def __init__(self, steps, sources, spent, language):
        self.steps, self.sources, self.spent = steps, sources, spent
        self.found = {step.subject: step.result for step in steps}
        self.cards = {source.card.name: source.card for source in sources}
        self.texts = {source.card.name: source.document.text for source in sources}
        self.shortfalls = {
            (s.kind, s.subject, worded(s.detail, language))
            for step in steps
            for s in step.result.shortfalls
            if s.kind != "index_pending"
        }

    def told(self, kind):
        return {subject: detail for each, subject, detail in self.shortfalls if each == kind}


@asynccontextmanager
async def outside(home, server, engine=None, **settings):
    engine = engine or WordEngine()
    async with bench(home, engine, **(services_at(server) | settings)) as bench_:
        yield Outside(bench_, engine)


async def broken_citations(desk, report):
    sentences = [sentence for section in report.sections for sentence in section.sentences]
    sides = [side for conflict in report.conflicts for side in conflict.sides]
    listed = {source.id for source in report.sources if source.url}
    broken = [s for s in sentences if s.kind == "claim" and not s.citations]
    for citation in (c for each in (*sentences, *sides) for c in each.citations):
        text = (await desk.place.loader.source(citation.source_id)).document.text
        if (
            text[citation.start : citation.end] != citation.quote
            or citation.source_id not in listed
        ):
            broken.append(citation)
    return broken
