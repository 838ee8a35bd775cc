"""Snapshots of a run's map, for those who follow the run. The map itself is built when read."""

import asyncio
import logging
from collections.abc import Iterable

from factdesk.contracts import progress, work
from factdesk.contracts.documents import Document
from factdesk.contracts.events import Event
from factdesk.contracts.orders import Directed, Result
from factdesk.contracts.package import Content
from factdesk.contracts.sources import Source, SourceCard
from factdesk.store import runs, sources, work_items
from factdesk.store.database import Database
from factdesk.store.work_items import WorkItem

log = logging.getLogger(__name__)

LONGEST_SECONDS = 2  # the step's result waits for it, under a lease that nobody is renewing
MOST_SOURCES = 60


async def sketch_after(db: Database, item: WorkItem, result: Result) -> list[Event]:
    """A snapshot is a courtesy: whatever goes wrong with it, the run goes on without."""
    try:
        async with asyncio.timeout(LONGEST_SECONDS):
            return await _sketch(db, item, result)
    except Exception:
        log.warning("run %s: no snapshot of its map", item.run_id, exc_info=True)
        return []


async def _sketch(db: Database, item: WorkItem, result: Result) -> list[Event]:
    match item.request, result:
        case _, work.Found() as found if found.sources:
            async with db.read() as connection:
                earlier = [s.result for s in await work_items.history(connection, item.run_id)]
            searches = [each for each in (*earlier, found) if isinstance(each, work.Found)]
            # While searches are still coming in, the cards are enough: no text is read.
            unread = [Source(card, Document("", ())) for card in _worth_a_place(searches)]
            return await _drawn(db, item, unread, None)
        case _, work.Verified(claims=claims) if claims:
            ids = (citation.source_id for claim in claims for citation in claim.citations)
            return await _drawn(db, item, await _read(db, ids), None)
        case _, Directed(content=Content() as content, hold=False):
            from factdesk.agents.tools.mapping.survey import cited_ids

            return await _drawn(db, item, await _read(db, cited_ids(content)), content)
    return []


def _worth_a_place(searches: Iterable[work.Found]) -> list[SourceCard]:
    cards = {card.id: card for found in searches for card in progress.cards_used(found)}
    return list(cards.values())[:MOST_SOURCES]


async def _read(db: Database, ids: Iterable[str]) -> list[Source]:
    async with db.read() as connection:
        wanted = list(dict.fromkeys(ids))[:MOST_SOURCES]
        return [await sources.get(connection, id_) for id_ in wanted]


async def _drawn(
    db: Database, item: WorkItem, read: list[Source], report: Content | None
) -> list[Event]:
    # Imported here, since five of the eight roles never draw.
    from factdesk.agents.tools.mapping.canvas import Canvas
    from factdesk.agents.tools.mapping.survey import sketch, survey

    async with db.read() as connection:
        task = (await runs.get(connection, item.run_id)).brief.task
    canvas = Canvas(task.question, task.report_language)
    if report:
        await asyncio.to_thread(survey, canvas, read, report)
    else:
        await asyncio.to_thread(sketch, canvas, read)
    return [progress.map_event(canvas.atlas(), "checked" if report else "sources")] if read else []
