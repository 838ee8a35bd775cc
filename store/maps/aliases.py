"""Users' own rows of the alias table."""

import msgspec
from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.maps.model import Alias
from factdesk.store.maps.tables import map_aliases
from factdesk.store.upserts import upsert
from factdesk.store.values import to_json


async def of_user(connection: AsyncConnection, user_id: str) -> dict[str, Alias]:
    query = select(map_aliases).where(map_aliases.c.user_id == user_id).order_by(map_aliases.c.key)
    rows = await connection.execute(query)
    return {row.key: msgspec.json.decode(row.alias, type=Alias) for row in rows}


async def put(connection: AsyncConnection, user_id: str, key: str, alias: Alias) -> None:
    row = upsert(connection, map_aliases).values(user_id=user_id, key=key, alias=to_json(alias))
    await connection.execute(
        row.on_conflict_do_update(index_elements=["user_id", "key"], set_={"alias": to_json(alias)})
    )


async def remove(connection: AsyncConnection, user_id: str, key: str) -> None:
    await connection.execute(
        delete(map_aliases).where(map_aliases.c.user_id == user_id, map_aliases.c.key == key)
    )
