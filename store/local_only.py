"""Libraries that are never sent to a remote language model, and whether some work draws on one."""

from collections.abc import Collection
from dataclasses import dataclass

import msgspec
from sqlalchemy import Table, delete, insert, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.task import Task
from factdesk.store import locks
from factdesk.store.tables import (
    belongs,
    documents,
    libraries,
    metadata,
    record_sources,
    records,
    sources,
)

local_only_libraries = Table(
    "local_only_libraries", metadata, belongs("library_id", "libraries", key=True)
)


@dataclass(frozen=True)
class Reads:
    """All that a prompt may be made from."""

    library_ids: Collection[str] = ()
    document_ids: Collection[str] = ()
    source_ids: Collection[str] = ()
    record_ids: Collection[str] = ()  # each with its libraries, materials and cited sources


async def mark(connection: AsyncConnection, library_id: str, *, local_only: bool) -> None:
    await locks.hold(connection, "library", [library_id])
    await connection.execute(delete(local_only_libraries).filter_by(library_id=library_id))
    if local_only:
        await connection.execute(insert(local_only_libraries).values(library_id=library_id))


async def among(connection: AsyncConnection, reads: Reads) -> list[str]:
    """The names of the marked libraries that it draws on. A deleted one stays marked."""
    query = select(libraries.c.id, libraries.c.name).join(local_only_libraries)
    marked = dict((await connection.execute(query)).all())
    if not marked:
        return []
    used, source_ids = set(reads.library_ids), set(reads.source_ids)
    record_ids = set(reads.record_ids)
    # A follow-up repeats words of the report that it is about.
    asked_about = select(records.c.answers).where(records.c.id.in_(record_ids))
    record_ids.update(filter(None, await connection.scalars(asked_about)))
    for text in await connection.scalars(
        select(records.c.task).where(records.c.id.in_(record_ids))
    ):
        task = msgspec.json.decode(text, type=Task)
        used.update(task.library_ids)
        source_ids.update(material.source_id for material in task.materials)
    cited = select(record_sources.c.source_id).where(record_sources.c.record_id.in_(record_ids))
    holders = select(sources.c.document_id).where(
        sources.c.id.in_(source_ids) | sources.c.id.in_(cited)
    )
    read = documents.c.id.in_(holders) | documents.c.id.in_(reads.document_ids)
    used.update(await connection.scalars(select(documents.c.library_id).where(read).distinct()))
    return sorted(name for id_, name in marked.items() if id_ in used)
