"""Carries out one map's work item: a build, which is stored under its lease, or a deep dive."""

from msgspec.structs import replace
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.maps.building import MapBuilds, input_of
from factdesk.agents.maps.deep_dive import dive
from factdesk.agents.ports import Job
from factdesk.agents.settings import Settings
from factdesk.contracts.errors import NotFound
from factdesk.contracts.maps.graph import find_node
from factdesk.contracts.maps.rebuilding import rebuilt
from factdesk.contracts.standalone import (
    REFUSALS,
    Dived,
    DiveRequest,
    MapBuilt,
    MapRequest,
    NewMap,
    Refusal,
)
from factdesk.store import leases, records
from factdesk.store.database import Database
from factdesk.store.faults import Unavailable
from factdesk.store.leases import LeaseLost
from factdesk.store.maps import changing, maps
from factdesk.store.maps.maps import StoredMap
from factdesk.store.records import Record


class Mapper:
    def __init__(self, settings: Settings, db: Database) -> None:
        self._settings, self._db, self._builds = settings, db, MapBuilds(settings, db)

    async def work(self, request: MapRequest | DiveRequest, job: Job) -> MapBuilt | Dived:
        if isinstance(request, DiveRequest):
            return await self._dive(request)
        return await self._build(request, job)

    async def _dive(self, request: DiveRequest) -> Dived:
        try:
            stored, _ = await self._load(request.map_id)
            node = find_node(stored.atlas.graph, request.node_id)
        except NotFound as error:
            return Dived(refusal=Refusal.of(error))
        aliases = (*request.aliases, *node.aliases)
        wanted = replace(node, year=request.year or node.year, aliases=aliases)
        return Dived(await dive(self._settings, self._db, request.user_id, stored, wanted))

    async def _build(self, request: MapRequest, job: Job) -> MapBuilt:
        try:
            if request.new:
                await self._create(request.map_id, request.new, job)
            else:
                await self._renew(request, job)
        except (Unavailable, LeaseLost):
            raise
        except REFUSALS as error:
            return MapBuilt(Refusal.of(error))
        return MapBuilt()

    async def _create(self, map_id: str, new: NewMap, job: Job) -> None:
        """An attempt that comes after one which stored the map changes nothing."""
        empty = StoredMap(map_id, new.owner_id, new.title, new.language, recipe=new.recipe)
        built = replace(empty, atlas=await self._builds.from_recipe(empty))
        async with self._db.write() as connection:
            await leases.require(connection, job.lease)
            await changing.save(connection, built)

    async def _renew(self, request: MapRequest, job: Job) -> None:
        stored, record = await self._load(request.map_id)
        if record:
            async with self._db.read() as connection:
                given = await input_of(connection, record)
            if given.name == stored.built_from and not request.thorough:
                return  # an earlier item has built it
            built_from = given.name
            fresh = await self._builds.from_record(stored, record, given, ask=request.thorough)
        else:
            built_from, fresh = "", await self._builds.from_recipe(stored)

        async def load() -> StoredMap:
            return (await self._load(request.map_id))[0]

        def renew(old: StoredMap) -> tuple[StoredMap, None]:
            return replace(old, built_from=built_from, atlas=rebuilt(old.atlas, fresh)), None

        async def may_write(connection: AsyncConnection) -> None:
            if record:  # it may have been deleted meanwhile
                await records.hold(connection, record.id)
                await records.get(connection, record.id)
            await leases.require(connection, job.lease)

        await changing.change(self._db, load, renew, may_write)

    async def _load(self, map_id: str) -> tuple[StoredMap, Record | None]:
        async with self._db.read() as connection:
            if map_id.startswith("rec_"):
                record = await records.get(connection, map_id)
                return await maps.of_record(connection, record), record
            if stored := await maps.get(connection, map_id):
                return stored, None
        raise NotFound(f"there is no map {map_id}")
