"""What a user can do with a map. A record's map has the record's id, and its guards."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from msgspec.structs import replace
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.agents.maps.building import input_of
from factdesk.agents.maps.collecting import checked_recipe
from factdesk.contracts.errors import BadInput, Forbidden, NotFound, WrongState
from factdesk.contracts.language import language_of
from factdesk.contracts.maps.graph import edit_graph, find_node
from factdesk.contracts.maps.items import (
    Grounds,
    by_hand,
    checked_label,
    checked_list,
    checked_year,
)
from factdesk.contracts.maps.mirroring import mirrored
from factdesk.contracts.maps.model import Map, MapContent, MapSummary, Node, Recipe, View
from factdesk.contracts.maps.operations import (
    MAX_OPERATIONS,
    Edited,
    GraphOperation,
    Operation,
    Outcome,
    TimelineOperation,
    TreeOperation,
)
from factdesk.contracts.maps.rebuilding import items_of
from factdesk.contracts.maps.snapshots import grown
from factdesk.contracts.maps.timeline import edit_timeline
from factdesk.contracts.maps.tree import edit_tree
from factdesk.contracts.people import User
from factdesk.contracts.standalone import DiveRequest, MapRequest, NewMap
from factdesk.contracts.values import Language
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.maps import builds
from factdesk.gateway.services.maps.edit_sources import grounds_for
from factdesk.gateway.transfer.maps import imported_map
from factdesk.store import records, rights, standalone
from factdesk.store.maps import changing, maps, snapshots
from factdesk.store.maps.maps import StoredMap
from factdesk.store.records import Record
from factdesk.store.values import iso_time, new_id, to_json

T = TypeVar("T")

MAX_MAPS = 1_000  # free-standing ones, of one user
MAX_MAP_CHARACTERS = 16_000_000


class Maps:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._db = desk, desk.db

    async def create(
        self, user: User, title: str, language: Language | None = None, recipe: Recipe | None = None
    ) -> Map:
        title = checked_label(title, "a title")
        async with self._db.read() as connection:
            if await maps.count_free(connection, user.id) >= MAX_MAPS:
                raise BadInput(f"a user may keep at most {MAX_MAPS:,} maps; delete one first")
        language, recipe = language or language_of(title), checked_recipe(recipe or Recipe())
        new = StoredMap(new_id("map"), user.id, title, language, recipe=recipe)
        if recipe == Recipe():
            async with self._db.write() as connection:
                return _view(await maps.save(connection, new) or new, None, user)
        wanted = NewMap(user.id, title, language, recipe)
        await builds.build(self._desk, user.id, MapRequest(new.id, thorough=True, new=wanted))
        return await self.get(user, new.id)

    async def listed(
        self, user: User, limit: int = 50, cursor: str | None = None
    ) -> tuple[list[MapSummary], str | None]:
        """The free-standing maps that the user may see, and the cursor of the next page."""
        async with self._db.read() as connection:
            found = await maps.free_standing(connection, user, limit + 1, _position(cursor))
            shown = [
                summary
                for _, owner_id, summary in found[:limit]
                if owner_id == user.id or await _free_standing(connection, user, summary.id)
            ]
        more = f"{found[limit - 1][0]!r}~{found[limit - 1][2].id}" if len(found) > limit else None
        return shown, more

    async def get(self, user: User, map_id: str, view: View | None = None) -> Map:
        return _view(*await self._current(user, map_id), user, view)

    async def growing(self, user: User, record_id: str) -> tuple[str, MapContent] | None:
        """The stage of its run's newest snapshot, and the stored map with that snapshot added."""
        stored, record = await self._load(user, record_id)
        if not (record and record.status == "running" and record.latest_run):
            return None
        async with self._db.read() as connection:
            snapshot = await snapshots.newest(connection, record.latest_run.id)
        return (snapshot.stage, grown(stored.atlas, snapshot)) if snapshot else None

    async def rename(self, user: User, map_id: str, title: str) -> Map:
        title = checked_label(title, "a title")
        if (await self._own(user, map_id))[1]:
            raise WrongState("a record's map has the record's title", code="map_of_record")
        saved, _ = await self._change(user, map_id, lambda old: (replace(old, title=title), None))
        return _view(saved, None, user)

    async def delete(self, user: User, map_id: str) -> None:
        """A record's map only loses its hand edits."""
        stored, record = await self._load(user, map_id)
        _require_owner(user, stored)
        if record:
            await self._change(
                user, map_id, lambda old: (replace(old, built_from="", atlas=MapContent()), None)
            )
            return
        async with self._db.write() as connection:
            await standalone.cancel_about(connection, map_id)
            await standalone.forget(connection, map_id)
            await maps.remove(connection, map_id)

    async def edit_graph(
        self, user: User, map_id: str, operations: Sequence[GraphOperation]
    ) -> Edited:
        return await self._edit(
            user, map_id, operations, lambda old, known: edit_graph(old.atlas, operations, known)
        )

    async def edit_tree(
        self, user: User, map_id: str, operations: Sequence[TreeOperation]
    ) -> Edited:
        return await self._edit(
            user,
            map_id,
            operations,
            lambda old, known: edit_tree(old.atlas, operations, known, old.title),
        )

    async def edit_timeline(
        self, user: User, map_id: str, operations: Sequence[TimelineOperation]
    ) -> Edited:
        return await self._edit(
            user, map_id, operations, lambda old, known: edit_timeline(old.atlas, operations, known)
        )

    async def dive(
        self,
        user: User,
        map_id: str,
        node: str,
        year: int | None = None,
        aliases: Sequence[str] = (),
    ) -> Node:
        """The node, with its `dive`. `year` and `aliases` help this one search."""
        stored, _ = await self._own(user, map_id)
        found = find_node(stored.atlas.graph, node)
        hints = checked_year(year), tuple(checked_list(aliases, "aliases"))
        dive = await builds.dive(self._desk, DiveRequest(stored.id, found.id, user.id, *hints))

        def note(old: StoredMap) -> tuple[StoredMap, Node]:
            graph = old.atlas.graph
            noted = find_node(graph, found.id)
            if dive.paper or not (noted.dive and noted.dive.paper and not dive.answered):
                noted = by_hand(noted, {"dive": dive})  # an outage does not undo a find
            nodes = tuple(noted if each.id == found.id else each for each in graph.nodes)
            atlas = replace(old.atlas, graph=replace(graph, nodes=nodes))
            return replace(old, atlas=atlas), replace(noted, dive=dive)

        return (await self._change(user, map_id, note))[1]

    async def rebuild(self, user: User, map_id: str) -> Map:
        """Unlike a build on demand, this asks the paper services and the language model."""
        stored, record = await self._load(user, map_id)
        _require_owner(user, stored)
        if not _can_build(stored, record):
            raise WrongState(
                "this map has no report, library or paper to be built from", code="nothing_to_build"
            )
        return _view(*await self._build(user, stored, thorough=True), user)

    async def _edit(
        self,
        user: User,
        map_id: str,
        operations: Sequence[Operation],
        edit: Callable[[StoredMap, Grounds], tuple[MapContent, tuple[Outcome, ...]]],
    ) -> Edited:
        await self._own(user, map_id)
        if len(operations) > MAX_OPERATIONS:
            raise BadInput(f"a batch may hold at most {MAX_OPERATIONS:,} operations")
        async with self._db.read() as connection:
            grounds = await grounds_for(connection, user, operations)

        def apply(old: StoredMap) -> tuple[StoredMap, tuple[Outcome, ...]]:
            atlas, results = edit(old, grounds)
            atlas = mirrored(old.atlas, atlas, old.title)
            size = len(to_json(atlas))
            if size > MAX_MAP_CHARACTERS and size > len(to_json(old.atlas)):
                raise BadInput(
                    f"a map holds at most {MAX_MAP_CHARACTERS:,} characters", code="map_full"
                )
            return replace(old, atlas=atlas), results

        saved, results = await self._change(user, map_id, apply)
        return Edited(saved.revision, results)

    async def _change(
        self, user: User, map_id: str, change: Callable[[StoredMap], tuple[StoredMap, T]]
    ) -> tuple[StoredMap, T]:
        async def load() -> StoredMap:
            return (await self._load(user, map_id))[0]

        async def may_write(connection: AsyncConnection) -> None:
            if map_id.startswith("rec_"):  # it may have been deleted meanwhile
                await records.visible(connection, user, map_id, lock=True)

        return await changing.change(self._db, load, change, may_write)

    async def _own(self, user: User, map_id: str) -> tuple[StoredMap, Record | None]:
        stored, record = await self._current(user, map_id)
        _require_owner(user, stored)
        return stored, record

    async def _current(self, user: User, map_id: str) -> tuple[StoredMap, Record | None]:
        """A record's map is built when it is first wanted, and again after a change."""
        stored, record = await self._load(user, map_id)
        if record:
            async with self._db.read() as connection:
                wanted = (await input_of(connection, record)).name
            if stored.built_from != wanted:
                return await self._build(user, stored, thorough=False)
        return stored, record

    async def _build(
        self, user: User, stored: StoredMap, *, thorough: bool
    ) -> tuple[StoredMap, Record | None]:
        """The user's right to the map is checked again when it is read back."""
        if not stored.revision and stored.atlas != MapContent():
            # The hand edits of an imported record, which the Mapper would not find in its pack.
            async with self._db.write() as connection:
                await records.visible(connection, user, stored.id, lock=True)
                await changing.save(connection, stored)
        await builds.build(self._desk, stored.owner_id, MapRequest(stored.id, thorough))
        return await self._load(user, stored.id)

    async def _load(self, user: User, map_id: str) -> tuple[StoredMap, Record | None]:
        async with self._db.read() as connection:
            if map_id.startswith("rec_") and map_id.isprintable():
                record = await records.visible(connection, user, map_id)
                own = await maps.of_record(connection, record)
                if not own.revision:
                    own = replace(own, atlas=await imported_map(connection, record.id))
                return own, record
            stored = (
                await _free_standing(connection, user, map_id) if map_id.isprintable() else None
            )
        if stored is None:
            raise NotFound(f"there is no map {map_id}")
        return stored, None


async def _free_standing(connection: AsyncConnection, user: User, map_id: str) -> StoredMap | None:
    """Returns the map if the user may see it, which needs the right to every source it quotes."""
    stored = await maps.get(connection, map_id, user)
    if stored is None or stored.owner_id == user.id:
        return stored
    quoted = {ground.source_id for item in items_of(stored.atlas) for ground in item.sources}
    closed = await rights.closed_libraries(connection, user.id, stored.recipe.library_ids)
    return None if closed or await rights.withheld(connection, user, quoted) else stored


def _may_edit(user: User, stored: StoredMap) -> bool:
    return stored.owner_id == user.id or user.role == "admin"


def _require_owner(user: User, stored: StoredMap) -> None:
    if not _may_edit(user, stored):
        raise Forbidden("only the map's owner or an admin may change it")


def _can_build(stored: StoredMap, record: Record | None) -> bool:
    return bool(record.package_version) if record else stored.recipe != Recipe()


def _position(cursor: str | None) -> tuple[float, str] | None:
    if not cursor:
        return None
    made, _, id_ = cursor.partition("~")
    if not (id_ and id_.isprintable() and made.isascii() and made.replace(".", "", 1).isdecimal()):
        raise BadInput("that cursor is not from this list", code="bad_cursor")
    return float(made), id_


def _view(stored: StoredMap, record: Record | None, user: User, view: View | None = None) -> Map:
    atlas, may_edit = stored.atlas, _may_edit(user, stored)
    return Map(
        stored.id,
        stored.title,
        stored.language,
        stored.record_id,
        stored.revision,
        *maps.counts_of(atlas),
        updated_at=record.updated_at
        if record and not stored.revision
        else iso_time(stored.updated_at),
        may_edit=may_edit,
        may_rebuild=may_edit and _can_build(stored, record),
        notes=atlas.notes,
        graph=atlas.graph if view in (None, "graph") else None,
        tree=atlas.tree if view in (None, "tree") else None,
        timeline=atlas.timeline if view in (None, "timeline") else None,
    )
