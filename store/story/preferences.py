"""Whether a user's story graph is on, and what they have chosen for its reviews."""

import msgspec
from sqlalchemy import ColumnElement, exists, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import WrongState
from factdesk.contracts.story.reviews import Preferences
from factdesk.store import locks
from factdesk.store.admin_tables import disabled_users
from factdesk.store.story.tables import preferences
from factdesk.store.upserts import upsert
from factdesk.store.values import to_json


async def lock(connection: AsyncConnection, user_id: str) -> None:
    """Writers of one user's story graph take turns."""
    await locks.hold(connection, "memory", [user_id])


async def get(connection: AsyncConnection, user_id: str) -> Preferences | None:
    query = select(preferences.c.preferences).where(preferences.c.user_id == user_id)
    stored = await connection.scalar(query)
    return msgspec.json.decode(stored, type=Preferences) if stored else None


async def is_on(connection: AsyncConnection, user_id: str) -> bool:
    chosen = await get(connection, user_id)
    return bool(chosen and chosen.enabled)


async def require_on(connection: AsyncConnection, user_id: str) -> Preferences:
    chosen = await get(connection, user_id)
    if chosen is None or not chosen.enabled:
        raise WrongState("the Supervisor is off; turn it on first", code="supervisor_off")
    return chosen


async def save(connection: AsyncConnection, user_id: str, chosen: Preferences) -> None:
    values = {"enabled": chosen.enabled, "preferences": to_json(chosen)}
    statement = upsert(connection, preferences).values(user_id=user_id, **values)
    await connection.execute(
        statement.on_conflict_do_update(index_elements=["user_id"], set_=values)
    )


def is_active(user_id: ColumnElement[str]) -> ColumnElement[bool]:
    return exists().where(
        preferences.c.user_id == user_id, preferences.c.enabled
    ) & ~exists().where(disabled_users.c.user_id == user_id)
