"""Snapshots of a run's map, for those who follow the run. The map itself is built when read."""

import asyncio
import logging
from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.ports import SourceLoader
from factdesk.contracts import progress, work
from factdesk.contracts.documents import Document
from factdesk.contracts.events import MapEvent
from factdesk.contracts.maps.snapshots import continued, snapshot_of
from factdesk.contracts.orders import Directed, Result
from factdesk.contracts.package import Content
from factdesk.contracts.sources import Source
from factdesk.contracts.task import Task
from factdesk.store.maps import snapshots
from factdesk.store.work_items import WorkItem

log = logging.getLogger(__name__)

LONGEST_SECONDS = 2  # the step's result waits for it, under a lease that nobody is renewing
MOST_SOURCES = 60


async def sketch_after(loader: SourceLoader, item: WorkItem, result: Result) -> list[MapEvent]:
    """A snapshot is a courtesy: whatever goes wrong with it, the run goes on without."""
    try:
        async with asyncio.timeout(LONGEST_SECONDS):
            return await _sketch(loader, item, result)
    except Exception:
        log.warning("run %s: no snapshot of its map", item.run_id, exc_info=True)
        return []


async def with_earlier(
    connection: AsyncConnection, run_id: str, sketch: list[MapEvent]
) -> list[MapEvent]:
    """A search draws only its own finds. Under the run's lock, two at once lose none of them."""
    earlier = await snapshots.newest(connection, run_id) if sketch else None
    return [continued(earlier, added) for added in sketch] if earlier else sketch


async def _sketch(loader: SourceLoader, item: WorkItem, result: Result) -> list[MapEvent]:
    match item.request, result:
        case work.SearchRequest(task=task), _ if task.columns:
            return []  # a map for each of a grid's rows would cost more than reading it
        case work.SearchRequest(task=task, sub_question=part, parts=parts), work.Found() as found:
            # While searches are still coming in, the cards are enough: no text is read.
            cards = progress.cards_used(found)[:MOST_SOURCES]
            unread = [Source(card, Document("", ())) for card in cards]
            finds = {part.text: [card.id for card in cards]} if parts > 1 else {}
            return await _drawn(task, unread, finds)
        case work.VerifyRequest(task=task, plan=plan), work.Verified(claims=claims) if claims:
            cited = [(claim, each.source_id) for claim in claims for each in claim.citations]
            finds = {
                part.text: [id_ for claim, id_ in cited if part.id in claim.sub_question_ids]
                for part in plan.sub_questions
                if len(plan.sub_questions) > 1
            }
            return await _drawn(task, await _read(loader, (id_ for _, id_ in cited)), finds)
        case _, Directed(content=Content() as content, hold=False):
            from factdesk.agents.maps.survey import cited_ids

            read = await _read(loader, cited_ids(content))
            return await _drawn(content.inputs.task, read, {}, content)
    return []


async def _read(loader: SourceLoader, ids: Iterable[str]) -> list[Source]:
    return [await loader.source(id_) for id_ in list(dict.fromkeys(ids))[:MOST_SOURCES]]


async def _drawn(
    task: Task,
    read: list[Source],
    finds: Mapping[str, Sequence[str]],
    report: Content | None = None,
) -> list[MapEvent]:
    if not read:
        return []
    # Imported here, since five of the eight roles never draw.
    from factdesk.agents.maps.builder import MapBuilder
    from factdesk.agents.maps.survey import sketch, survey

    builder = MapBuilder(task.question, task.report_language)
    if report:
        await asyncio.to_thread(survey, builder, read, report)
    else:
        await asyncio.to_thread(sketch, builder, read, finds)
    return [snapshot_of(builder.atlas(), "checked" if report else "sources")]
