"""Reads that span many rows of one kind: a document's versions, owners' names, everybody's use."""

from collections.abc import AsyncIterator, Collection

import msgspec
from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.sources import SourceCard
from factdesk.contracts.states import RunStatus
from factdesk.contracts.usage import ModelCall
from factdesk.store.tables import model_calls, records, runs, sources, users

_OWNED_RUNS = runs.join(records, records.c.id == runs.c.record_id).join(
    users, users.c.id == records.c.owner_id
)
CALLS_AT_ONCE = 2000


async def versions_of(connection: AsyncConnection, document_id: str) -> list[SourceCard]:
    """Newest first."""
    query = select(sources.c.card).where(sources.c.document_id == document_id)
    cards = await connection.scalars(query.order_by(sources.c.version.desc()))
    return [msgspec.json.decode(card, type=SourceCard) for card in cards]


async def names_of(connection: AsyncConnection, user_ids: Collection[str]) -> dict[str, str]:
    rows = await connection.execute(select(users).where(users.c.id.in_(user_ids)))
    return {row.id: row.name for row in rows}


async def runs_since(connection: AsyncConnection, since: float) -> list[tuple[str, RunStatus, int]]:
    """Each owner's name, with a status and how many of their runs have it. Plans do not count."""
    query = (
        select(users.c.name, runs.c.status, func.count())
        .select_from(_OWNED_RUNS)
        .where(runs.c.created_at > since, runs.c.kind != "plan")
        .group_by(users.c.name, runs.c.status)
        .order_by(users.c.name, runs.c.status)
    )
    return [(name, status, count) for name, status, count in await connection.execute(query)]


async def calls_since(
    connection: AsyncConnection, since: float
) -> AsyncIterator[tuple[str, ModelCall]]:
    """With the owner's name. Read in parts, so that a busy year does not fill the memory."""
    query = (
        select(model_calls.c.id, users.c.name, model_calls.c.call)
        .join(users, users.c.id == model_calls.c.owner_id)
        .where(model_calls.c.created_at > since)
        .order_by(model_calls.c.id)
        .limit(CALLS_AT_ONCE)
    )
    last = 0
    while rows := (await connection.execute(query.where(model_calls.c.id > last))).all():
        last = rows[-1].id
        for _, name, call in rows:
            yield name, msgspec.json.decode(call, type=ModelCall)
