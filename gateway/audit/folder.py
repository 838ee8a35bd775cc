"""Reads the files that a draft is to be checked against."""

import asyncio
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import PurePosixPath

from factdesk.agents.readers.folders import FoundFile, load
from factdesk.agents.readers.isolated import IsolatedReader
from factdesk.contracts.errors import Unreadable
from factdesk.contracts.sources import Source, SourceCard
from factdesk.contracts.values import short_id, text_digest

FILES_AT_ONCE = 3


async def read_sources(files: Sequence[FoundFile]) -> tuple[list[Source], list[str]]:
    """The sources, and a line for each file or part of one that could not be read."""
    reader, turns = IsolatedReader(workers=FILES_AT_ONCE), asyncio.Semaphore(FILES_AT_ONCE)
    today = datetime.now(UTC).date().isoformat()
    unread = []

    async def read(file: FoundFile) -> Source | None:
        try:
            async with turns:
                document = await reader.read(file.name, await asyncio.to_thread(load, file.path))
        except Unreadable as error:
            unread.append(f"{file.name}: {error}")
            return None
        unread.extend(f"{file.name}: {part}" for part in document.skipped)
        digest, name = text_digest(document.text), PurePosixPath(file.name).name
        id_ = short_id("s", file.name, digest)
        return Source(
            SourceCard(id_, name, digest, today, path=file.name, about=document.about), document
        )

    try:
        return list(filter(None, await asyncio.gather(*map(read, files)))), sorted(unread)
    finally:
        await reader.aclose()
