"""Which of a report's sources no longer stand as they were cited."""

from collections.abc import Collection
from typing import Any

import msgspec
from sqlalchemy import ColumnElement, Select, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.sources import SourceCard
from factdesk.store.tables import documents, sources

_twin, _its_document = sources.alias(), documents.alias()


async def among(connection: AsyncConnection, cards: Collection[SourceCard]) -> frozenset[str]:
    """Returns the sources whose library no longer holds their text for the same use.

    A file that was renamed, put back or unreadable for a while still says what it said.
    """
    retired = (sources.c.id.in_([card.id for card in cards]), ~sources.c.current)
    gone = set(await connection.scalars(select(sources.c.id).where(*retired)))
    if gone:
        policies = {card.id: card.policy for card in cards}
        standing = _twins(sources.c.id, _twin.c.card).where(*retired, _twin.c.current)
        for source_id, card in await connection.execute(standing):
            if msgspec.json.decode(card, type=SourceCard).policy == policies[source_id]:
                gone.discard(source_id)
    return frozenset(gone)


def retired_twins(source_id: str) -> Select[*tuple[Any, ...]]:
    """The ids of the retired snapshots of that text in its library."""
    return _twins(_twin.c.id).where(sources.c.id == source_id, ~_twin.c.current)


def _twins(*columns: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    return (
        select(*columns)
        .select_from(
            sources.join(documents)
            .join(_twin, _twin.c.text_digest == sources.c.text_digest)
            .join(_its_document, _its_document.c.id == _twin.c.document_id)
        )
        .where(_its_document.c.library_id == documents.c.library_id)
    )
