"""Whole runs against a stand-in endpoint, with the evidence fixed so that only prose is tested."""

from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from factdesk.contracts.claims import Candidate, Claim, Conflict, Coverage, Side
from factdesk.contracts.language import count_words
from factdesk.contracts.sources import Citation
from factdesk.contracts.values import short_id
from factdesk.contracts.work import Found, Verified
from factdesk.gateway.exports.formats import export
from factdesk.store import usage
from factdesk.store.sources import SourceCache
from tests.agents.roles.writer.prose.endpoint import stand_in
from tests.runtime_support import bench

SOURCES = Path(__file__).with_name("sources")
ONE_READER = {"llm_roles": {"checker": "none"}}  # the second has tests of its own


def files_of(folder):
    return {path.name: path.read_bytes() for path in sorted((SOURCES / folder).iterdir())}


@dataclass(frozen=True)
class Disputed:
    sides: tuple


class FixedEvidence:
    """The Searcher and the Verifier. `passages` lists, by sub-question id, what each one finds:
    a text, a list of texts that confirm each other, or Disputed."""

    def __init__(self, passages):
        self.passages, self.sources = passages, []

    def _cite(self, text):
        source = next(each for each in self.sources if text in each.document.text)
        start = source.document.text.index(text)
        block = next(b for b in source.document.blocks if b.start <= start < b.end)
        return Citation(source.card.id, start, start + len(text), text, block.locator)

    def _claim(self, texts, standing, conflict_id=""):
        parts = tuple(p for p, found in self.passages.items() if texts[0] in map(_first, found))
        rank = min((list(map(_first, self.passages[p])).index(texts[0]) for p in parts), default=0)
        cited = tuple(map(self._cite, texts))
        id_ = short_id("k", texts[0])
        return Claim(id_, parts or ("q1",), texts[0], cited, standing, 0.9**rank, "", conflict_id)

    async def search(self, request, _job):
        found = [
            Candidate(short_id("k", text), need.id, text, (self._cite(text),), 1)
            for need in request.needs
            for each in self.passages.get(need.id, ())
            for text in _texts(each)
        ]
        used = {candidate.citations[0].source_id for candidate in found}
        return Found(tuple(found), tuple(s.card for s in self.sources if s.card.id in used))

    async def verify(self, request, _job):
        claims, conflicts, parts = [], [], [part.id for part in request.plan.sub_questions]
        for part, found in ((p, found) for p in parts for found in self.passages.get(p, ())):
            if isinstance(found, Disputed):
                claims += (new := [self._claim([text], "disputed", "x1") for text in found.sides])
                sides = tuple(Side(c.text, c.citations, c.id) for c in new)
                conflicts.append(Conflict("x1", part, sides))
            else:
                standing = "unverified" if isinstance(found, str) else "confirmed"
                claims.append(self._claim(_texts(found), standing))
        coverage = (
            Coverage(p, "answered" if self.passages.get(p) else "unanswered") for p in parts
        )
        return Verified(tuple(dict.fromkeys(claims)), tuple(conflicts), tuple(coverage))


def _texts(found):
    return (
        found.sides if isinstance(found, Disputed) else [found] if isinstance(found, str) else found
    )


def _first(found):
    return _texts(found)[0]


class Outcome:
    async def load(self, desk, server, record):
        self.desk, self.server, self.record = desk, server, await desk.record(record.id)
        self.events = await desk.events(self.record)
        async with desk.db.read() as connection:
            self.usage = await usage.of_run(connection, self.record.latest_run.id)
        if self.record.status == "completed":
            self.dossier = await desk.desk.reports.dossier(desk.user, record.id, with_sources=True)
            self.content, self.report = self.dossier.package.content, await desk.report(record)
            self.markdown = export("md", self.dossier).decode()
        return self

    def section(self, id_):
        return next(s for s in self.content.outputs.draft.sections if s.id == id_)

    def texts(self, section_id, kind="claim"):
        return [s.text for s in self.section(section_id).sentences if s.kind == kind]

    @property
    def words(self):
        stated = {s.text for s in self.report.sentences() if s.kind == "claim"}
        return sum(
            map(count_words, stated | {s.text for c in self.report.conflicts for s in c.sides})
        )


@asynccontextmanager
async def running(home, question, files, passages, respond, engine, settings=None, **task):
    """With `passages` None, the real Searcher and Verifier run."""
    fixed = FixedEvidence(passages)
    handlers = {} if passages is None else {"searcher": fixed.search, "verifier": fixed.verify}
    async with (
        stand_in(respond) as server,
        bench(home, engine, handlers, **(server.settings | ONE_READER | (settings or {}))) as desk,
    ):
        if files:
            library = await desk.desk.libraries.create(desk.user, "library")
            for outcome in await desk.upload(library.id, files):
                fixed.sources.append(await SourceCache(desk.db).source(outcome.id))
            task["library_ids"] = (library.id,)
        yield await Outcome().load(desk, server, await desk.research(question, **task))


async def researched(*arguments, **options):
    async with running(*arguments, **options) as outcome:
        return outcome
