"""How many replicas of each role are wanted."""

import time
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.fleet import Pool
from factdesk.store.fleet.tables import pools
from factdesk.store.upserts import upsert


class Wanted(NamedTuple):
    replicas: int | None = None  # none: nobody has said
    changed_at: float = 0


async def wanted(connection: AsyncConnection) -> dict[Pool, Wanted]:
    rows = await connection.execute(select(pools))
    return {row.role: Wanted(row.wanted, row.changed_at) for row in rows}


async def want(connection: AsyncConnection, pool: Pool, count: int) -> None:
    values = {"wanted": count, "changed_at": time.time()}
    added = upsert(connection, pools).values(role=pool, **values)
    await connection.execute(added.on_conflict_do_update(index_elements=["role"], set_=values))
