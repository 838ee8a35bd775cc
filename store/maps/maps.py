"""Stored maps. A change is written only over the revision that it was made from."""

import time

import msgspec
from sqlalchemy import Row, delete, func, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.maps.model import MapContent, MapSummary, Recipe
from factdesk.contracts.people import User
from factdesk.contracts.values import Language, Value
from factdesk.store.maps.tables import maps
from factdesk.store.records import Record
from factdesk.store.upserts import upsert
from factdesk.store.users import may_see_records_of
from factdesk.store.values import iso_time, to_json


class StoredMap(Value, frozen=True):
    id: str
    owner_id: str
    title: str
    language: Language
    record_id: str | None = None
    recipe: Recipe = Recipe()
    built_from: str = ""
    atlas: MapContent = MapContent()
    revision: int = 0  # 0: it has not been stored yet
    updated_at: float = 0


async def get(
    connection: AsyncConnection, map_id: str, user: User | None = None
) -> StoredMap | None:
    """Returns the map. With a user, it returns only one that they may see."""
    query = select(maps).where(maps.c.id == map_id)
    if user:
        query = query.where(may_see_records_of(user, maps.c.owner_id))
    row = (await connection.execute(query)).first()
    if row is None:
        return None
    return StoredMap(
        id=row.id,
        owner_id=row.owner_id,
        title=row.title,
        language=row.language,
        record_id=row.record_id,
        recipe=msgspec.json.decode(row.recipe, type=Recipe),
        built_from=row.built_from,
        atlas=msgspec.json.decode(row.atlas, type=MapContent),
        revision=row.revision,
        updated_at=row.updated_at,
    )


async def of_record(connection: AsyncConnection, record: Record) -> StoredMap:
    """Every record has a map, even if nothing has been stored for it yet."""
    title, language = record.title, record.task.report_language
    if stored := await get(connection, record.id):
        return msgspec.structs.replace(stored, title=title, language=language)
    return StoredMap(record.id, record.owner_id, title, language, record.id)


async def save(connection: AsyncConnection, changed: StoredMap) -> StoredMap | None:
    """Stores the map's next revision. Returns None if somebody else has written that one first."""
    saved = msgspec.structs.replace(changed, revision=changed.revision + 1, updated_at=time.time())
    values = msgspec.structs.asdict(saved) | {
        "recipe": to_json(saved.recipe),
        "atlas": to_json(saved.atlas),
        "counts": to_json(counts_of(saved.atlas)),
    }
    if changed.revision:
        same = (maps.c.id == changed.id) & (maps.c.revision == changed.revision)
        written = await connection.scalar(
            update(maps).where(same).values(values).returning(maps.c.id)
        )
    else:
        new = upsert(connection, maps).values(**values, created_at=saved.updated_at)
        written = await connection.scalar(new.on_conflict_do_nothing().returning(maps.c.id))
    return saved if written else None


async def remove(connection: AsyncConnection, map_id: str) -> None:
    await connection.execute(delete(maps).where(maps.c.id == map_id))


async def count_free(connection: AsyncConnection, owner_id: str) -> int:
    mine = (maps.c.owner_id == owner_id) & maps.c.record_id.is_(None)
    return await connection.scalar(select(func.count()).select_from(maps).where(mine)) or 0


async def free_standing(
    connection: AsyncConnection, user: User, limit: int, after: tuple[float, str] | None
) -> list[tuple[float, str, MapSummary]]:
    """Returns the maps of no record, newest first, each with its time and its owner's id."""
    heavy = (maps.c.atlas.name, maps.c.recipe.name)
    query = select(*(column for column in maps.c if column.name not in heavy)).where(
        maps.c.record_id.is_(None), may_see_records_of(user, maps.c.owner_id)
    )
    if after:
        made, id_ = after
        tied = (maps.c.created_at == made) & (maps.c.id < id_)
        query = query.where((maps.c.created_at < made) | tied)
    query = query.order_by(maps.c.created_at.desc(), maps.c.id.desc()).limit(limit)
    return [
        (row.created_at, row.owner_id, _summary(row)) for row in await connection.execute(query)
    ]


def counts_of(atlas: MapContent) -> tuple[int, int, int, int]:
    graph = atlas.graph
    return len(graph.nodes), len(graph.edges), len(atlas.tree.nodes), len(atlas.timeline.events)


def _summary(row: Row[tuple[object, ...]]) -> MapSummary:
    counts = msgspec.json.decode(row.counts, type=tuple[int, int, int, int])
    return MapSummary(
        row.id, row.title, row.language, None, row.revision, *counts, iso_time(row.updated_at)
    )
