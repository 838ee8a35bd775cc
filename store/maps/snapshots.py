"""The snapshots of a map in its run's event log."""

import msgspec
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.events import MapEvent
from factdesk.store.tables import events

_SNAPSHOT = msgspec.json.Decoder(MapEvent)


async def newest(connection: AsyncConnection, run_id: str) -> MapEvent | None:
    data = await connection.scalar(
        select(events.c.data)
        .where(events.c.run_id == run_id, events.c.type == "map")
        .order_by(events.c.id.desc())
        .limit(1)
    )
    return _SNAPSHOT.decode(data) if data else None
