"""What waits, and whether there is room for more."""

import time
from typing import NamedTuple

from sqlalchemy import case, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import TooMany
from factdesk.contracts.states import LIVE_RUN, OPEN_WORK
from factdesk.store.tables import records, runs, users, work_items

RETRY_AFTER_SECONDS = 10

_LIVE = runs.c.status.in_(LIVE_RUN)


class Queue(NamedTuple):
    queued: int = 0
    working: int = 0
    oldest_seconds: float | None = None


async def by_role(connection: AsyncConnection) -> dict[str, Queue]:
    item, now = work_items.c, time.time()
    waiting_since = case((item.status == "queued", item.created_at))
    rows = await connection.execute(
        select(item.role, func.count(waiting_since), func.count(), func.min(waiting_since))
        .where(item.status.in_(OPEN_WORK))
        .group_by(item.role)
    )
    return {
        role: Queue(queued, open_ - queued, oldest and round(max(now - oldest, 0), 1))
        for role, queued, open_, oldest in rows
    }


async def live_runs(connection: AsyncConnection) -> dict[str, int]:
    query = select(runs.c.status, func.count()).where(_LIVE).group_by(runs.c.status)
    counted = {status: count for status, count in await connection.execute(query)}  # noqa: C416
    return {status: counted.get(status, 0) for status in LIVE_RUN}


async def admit(connection: AsyncConnection, owner_id: str, *, each: int, in_all: int) -> None:
    """Raises TooMany unless there is room for one more run of this owner's."""
    # Two runs that begin at once must not both take the owner's last place.
    owner = select(users.c.id).where(users.c.id == owner_id)
    await connection.execute(owner.with_for_update(key_share=True))
    counts = await connection.execute(
        select(func.count(case((records.c.owner_id == owner_id, 1))), func.count())
        .select_from(runs.join(records, records.c.id == runs.c.record_id))
        .where(_LIVE)
    )
    own, everybodys = counts.one()
    for count, limit, who in ((own, each, "you have"), (everybodys, in_all, "this server has")):
        if count >= limit:
            raise TooMany(
                f"{who} {count:,} runs queued or running, and the limit is {limit:,}",
                code="queue_full",
                wait_seconds=RETRY_AFTER_SECONDS,
            )
