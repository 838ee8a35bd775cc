"""The library in which a run keeps what it gathered. It belongs to the record's owner."""

from collections.abc import Sequence

from msgspec.structs import replace
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.documents import Document
from factdesk.contracts.passages import Passage
from factdesk.contracts.people import User
from factdesk.contracts.sources import SourceCard
from factdesk.store import libraries, locks, versions
from factdesk.store.tables import records, users
from factdesk.store.tables import runs as run_rows


async def library_for(connection: AsyncConnection, run_id: str) -> str:
    query = (
        select(users.c.id, users.c.name, users.c.role, records.c.title)
        .select_from(run_rows.join(records).join(users))
        .where(run_rows.c.id == run_id)
    )
    row = (await connection.execute(query)).one()
    owner = User(row.id, row.name, row.role)
    return await libraries.create(connection, owner, row.title, libraries.RUN_ORIGIN + run_id)


async def keep(
    connection: AsyncConnection,
    library_id: str,
    key: str,
    card: SourceCard,
    document: Document,
    passages: Sequence[Passage],
) -> None:
    """`key` is its name in the library, where it must not be yet."""
    await locks.hold(connection, "library", [library_id])
    document_id = await libraries.note_file(connection, library_id, key, None, card.digest, None)
    card = replace(card, document_id=document_id)
    await versions.publish(connection, library_id, card, document, passages, None)
