"""The replies to calls that came with an idempotency key."""

import time

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.values import Value
from factdesk.store.admin_tables import replies
from factdesk.store.upserts import upsert

KEPT_SECONDS = 24 * 60 * 60


class EarlierCall(Value, frozen=True):
    call: str
    body_digest: str | None
    status: int | None  # none: it has not ended
    reply: str | None


async def claim(
    connection: AsyncConnection, user_id: str, key: str, call: str
) -> EarlierCall | None:
    """Claims a key, and returns None if it was new. Of two calls at once, the insert picks one."""
    now = time.time()
    mine = replies.c.user_id == user_id
    await connection.execute(delete(replies).where(mine, replies.c.expires_at < now))
    row = {"user_id": user_id, "key": key, "call": call, "expires_at": now + KEPT_SECONDS}
    once = upsert(connection, replies).values(row).on_conflict_do_nothing()
    if (await connection.execute(once.returning(replies.c.key))).first():
        return None
    columns = (replies.c[name] for name in EarlierCall.__struct_fields__)
    found = (await connection.execute(select(*columns).where(_its(user_id, key)))).first()
    return EarlierCall(*found) if found else EarlierCall(call, None, None, None)


async def keep(
    connection: AsyncConnection,
    user_id: str,
    key: str,
    body_digest: str,
    status: int,
    reply: str | None,
) -> None:
    values = {"body_digest": body_digest, "status": status, "reply": reply}
    await connection.execute(update(replies).where(_its(user_id, key)).values(values))


async def release(connection: AsyncConnection, user_id: str, key: str) -> None:
    await connection.execute(delete(replies).where(_its(user_id, key)))


async def blank(connection: AsyncConnection) -> None:
    """Blanks every reply, as any may hold purged words. The keys stay, so no call is made twice."""
    await connection.execute(update(replies).values(reply=None))


def _its(user_id: str, key: str) -> ColumnElement[bool]:
    return (replies.c.user_id == user_id) & (replies.c.key == key)
