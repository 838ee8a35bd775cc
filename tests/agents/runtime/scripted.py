"""Roles that need no model, for tests of how work flows. A part's text names its document."""

from contextlib import asynccontextmanager

from factdesk.contracts import work
from factdesk.contracts.claims import Candidate, Claim, Conflict, Coverage, Side
from factdesk.contracts.review import Verdict
from factdesk.contracts.sources import Citation
from factdesk.contracts.task import Plan, SubQuestion, Task
from factdesk.contracts.values import short_id
from factdesk.store import records, sources
from factdesk.store.materials import indexed_in
from tests.runtime_support import bench

FILES = {
    "bridge.md": "The bridge is made of stone.",
    "tunnel.md": "The tunnel is lined with tiles.",
}
PLAN = Plan((SubQuestion("q1", "bridge"), SubQuestion("q2", "tunnel")))


def searcher(desk):
    async def search(request, job):
        async with desk.db.read() as connection:
            ids = [await indexed_in(connection, id_) for id_ in request.task.library_ids]
            held = [await sources.get(connection, id_) for id_ in set().union(*ids)]
        found, cards = [], []
        for source in sorted(held, key=lambda source: (source.card.path, source.card.digest)):
            if source.card.name.startswith(request.sub_question.text.lower()):
                text = source.document.text.strip()
                quote = Citation(source.card.id, 0, len(text), text)
                part = request.sub_question.id
                found.append(Candidate(short_id("c", quote), part, text, (quote,), 0.9))
                cards.append(source.card)
        return work.Found(tuple(found), tuple(cards))

    return search


async def verify(request, job):
    """Two documents on one part disagree."""
    claims, conflicts, coverage = [], [], []
    for part in request.plan.sub_questions:
        found = [c for c in request.candidates if c.sub_question_id == part.id]
        conflict_id = short_id("x", [c.id for c in found]) if len(found) > 1 else ""
        standing = "disputed" if conflict_id else "unverified"
        claims += [
            Claim(c.id, (part.id,), c.text, c.citations, standing, 0.9, conflict_id=conflict_id)
            for c in found
        ]
        if conflict_id:
            sides = tuple(Side(c.text, c.citations, c.id) for c in found)
            conflicts.append(Conflict(conflict_id, part.id, sides, "They differ."))
        coverage.append(Coverage(part.id, "answered" if found else "unanswered"))
    return work.Verified(tuple(claims), tuple(conflicts), tuple(coverage))


async def check(request, job):
    """Supports a sentence that one of its quotes contains."""
    quotes = {claim.id: [c.quote for c in claim.citations] for claim in request.claims}

    def verdict(sentence):
        holds = any(sentence.text in quote for id_ in sentence.claim_ids for quote in quotes[id_])
        return Verdict(sentence.id, "supported" if holds else "unknown", "scripted", "scripted")

    return work.Checked(tuple(verdict(s) for s in request.draft.sentences() if s.kind == "claim"))


@asynccontextmanager
async def scripted_bench(home, **settings):
    async with bench(
        home, handlers={"verifier": verify, "fact_checker": check}, **settings
    ) as desk:
        desk.handlers["searcher"] = searcher(desk)
        yield desk


async def planned(desk, files=FILES, **task):
    library_id = await desk.library(files)
    asked = Task("What are the bridge and the tunnel like?", library_ids=(library_id,), **task)
    record = await desk.desk.records.create(desk.user, asked)
    async with desk.db.write() as connection:
        await records.set_plan(connection, record.id, PLAN)
    return await desk.record(record.id)


async def started(desk, files=FILES, **task):
    record = await planned(desk, files, **task)
    await desk.desk.runs.start(desk.user, record.id)
    return await desk.record(record.id)


async def finished(desk, files=FILES, **task):
    record = await started(desk, files, **task)
    await desk.drain()
    return await desk.record(record.id)


async def stated(desk, record):
    return [s.text for s in (await desk.report(record)).sentences() if s.kind == "claim"]
