"""What a question must wait for, and how the wait is told."""

import asyncio
import math
from collections.abc import AsyncIterator, Sequence

from factdesk.contracts.language import language_of
from factdesk.contracts.phrases import phrase
from factdesk.contracts.task import Task
from factdesk.contracts.values import Language
from factdesk.store.database import Database
from factdesk.store.search import backlog
from factdesk.store.search.backlog import Progress
from factdesk.store.search.index import Layout, SearchIndex

POLL_SECONDS = 0.5


async def across_languages(db: Database, task: Task) -> AsyncIterator[Progress]:
    """Yields progress until documents in another language have vectors: keywords cannot cross.

    Those documents are embedded first. If the question names documents, no others are waited for.
    """
    index = SearchIndex(db)
    for library_id in task.library_ids:
        if not (await _progress(db, library_id)).pending:
            continue
        async with index.open([library_id]) as collection:
            needed = _needed(task.question, collection.layout)
        await index.embed_first(needed)
        while needed and (progress := await _progress(db, library_id, needed)).pending:
            yield progress
            await asyncio.sleep(POLL_SECONDS)


def progress_line(progress: Progress, language: Language) -> str:
    percent, seconds = int(100 * progress.done), progress.seconds_left
    parts = [phrase("indexing.pending", language, count=progress.pending, percent=percent)]
    if seconds is not None:
        unit, count = "seconds", 5.0 * math.ceil(max(seconds, 1) / 5)
        if seconds > 90:
            unit, count = ("minutes", seconds / 60) if seconds < 7200 else ("hours", seconds / 3600)
        parts.append(phrase(f"indexing.{unit}_left", language, count=round(count)))
    return phrase("common.comma", language).join(parts)


async def _progress(db: Database, library_id: str, needed: Sequence[str] = ()) -> Progress:
    async with db.read() as connection:
        return await backlog.progress(connection, library_id, set(needed) or None)


def _needed(question: str, layout: Layout) -> list[str]:
    language = language_of(question)
    foreign = {at for at, origin in enumerate(layout.origins) if origin.language != language}
    if foreign:
        from factdesk.agents.reading.naming import names_of  # loads a dictionary

        named = {at for name in names_of(question, layout.origins) for at in name.documents}
        foreign &= named or foreign
    return [layout.source_ids[at] for at in sorted(foreign)]
