"""What all runs and actors share of an outside service: its replies, and the turns at it."""

import time

from sqlalchemy import select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.store import locks
from factdesk.store.gathering.tables import outside_replies, service_turns
from factdesk.store.upserts import upsert

CACHE_SECONDS = 24 * 3600  # the most that robots.txt may be kept; and retractions show in a day


async def cached(connection: AsyncConnection, key: str) -> str | None:
    fresh = outside_replies.c.expires_at > time.time()
    body: str | None = await connection.scalar(
        select(outside_replies.c.body).where(outside_replies.c.key == key, fresh)
    )
    return body


async def cache(connection: AsyncConnection, key: str, body: str) -> None:
    now = time.time()
    await locks.sweep(connection, outside_replies, outside_replies.c.expires_at <= now)
    row = {"key": key, "body": body, "expires_at": now + CACHE_SECONDS}
    await connection.execute(upsert(connection, outside_replies).on_conflict_do_nothing(), row)


async def free_at(connection: AsyncConnection, service: str) -> float:
    query = select(service_turns.c.free_at).where(service_turns.c.service == service)
    return float(await connection.scalar(query) or 0)


async def take_turn(connection: AsyncConnection, service: str, seconds: float) -> bool:
    """If the service is free, keeps everybody else away from it for so long."""
    now = time.time()
    return await _move(connection, service, now + seconds, unless_after=now)


async def hold_off(connection: AsyncConnection, service: str, seconds: float) -> None:
    until = time.time() + seconds
    await _move(connection, service, until, unless_after=until)


async def end_turn(connection: AsyncConnection, service: str, pause: float) -> None:
    mine = update(service_turns).where(service_turns.c.service == service)
    await connection.execute(mine.values(free_at=time.time() + pause))


async def _move(connection: AsyncConnection, service: str, to: float, unless_after: float) -> bool:
    """One conditional write picks the winner."""
    row = upsert(connection, service_turns).values(service=service, free_at=to)
    moved = row.on_conflict_do_update(
        index_elements=["service"],
        set_={"free_at": to},
        where=service_turns.c.free_at <= unless_after,
    )
    return await connection.scalar(moved.returning(service_turns.c.service)) is not None
