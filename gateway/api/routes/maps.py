"""Routes for maps. A record's map has the record's id, so every route here serves both kinds."""

from typing import Annotated, Literal

from litestar import Response, delete, get, patch, post, put
from litestar.openapi import ResponseSpec
from litestar.params import Parameter

from factdesk.contracts.maps.model import Alias, Map, MapSummary, Node, Recipe, View
from factdesk.contracts.maps.operations import (
    Edited,
    GraphOperation,
    TimelineOperation,
    TreeOperation,
)
from factdesk.contracts.people import User
from factdesk.contracts.values import Language
from factdesk.gateway.api.shapes import Body, Page, PageSize
from factdesk.gateway.exports.mermaid import MAP_FILES, MapFormat, export_map
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.maps import Aliases, Maps

Shown = Literal["json", "mermaid"]
OneView = Annotated[View | None, Parameter(description="Default: all; for Mermaid, the graph")]

_A_MAP = {200: ResponseSpec(Map, generate_examples=False, description="Or Mermaid, as text/plain")}


class NewMap(Body):
    """Empty, unless it names libraries, papers or a search to be built from."""

    title: str
    language: Language | None = None
    library_ids: tuple[str, ...] = ()
    papers: tuple[str, ...] = ()
    search: str = ""


class NewTitle(Body):
    title: str


class GraphEdits(Body):
    operations: list[GraphOperation]


class TreeEdits(Body):
    operations: list[TreeOperation]


class TimelineEdits(Body):
    operations: list[TimelineOperation]


class DiveWish(Body):
    node: str
    year: int | None = None
    aliases: tuple[str, ...] = ()


class NewAlias(Body):
    name: str
    titles: tuple[str, ...]
    year: int | None = None


@post("/maps", summary="Start a map: empty, or from libraries or papers")
async def create_map(data: NewMap, desk: Desk, user: User) -> Map:
    recipe = Recipe(data.library_ids, data.papers, data.search)
    return await Maps(desk).create(user, data.title, data.language, recipe)


@get("/maps", summary="The maps that belong to no record, newest first")
async def list_maps(
    desk: Desk,
    user: User,
    limit: PageSize = 50,
    cursor: str | None = None,
) -> Page[MapSummary]:
    return Page(*await Maps(desk).listed(user, limit, cursor))


@get("/maps/{map_id:str}", summary="A map, as JSON or Mermaid", responses=_A_MAP)
async def get_map(
    map_id: str, desk: Desk, user: User, view: OneView = None, format: Shown = "json"
) -> Response[bytes]:
    return _shown(await Maps(desk).get(user, map_id, view), format, view)


@get("/records/{record_id:str}/map", summary="A record's map, as JSON or Mermaid", responses=_A_MAP)
async def get_record_map(
    record_id: str, desk: Desk, user: User, view: OneView = None, format: Shown = "json"
) -> Response[bytes]:
    await desk.records.get(user, record_id)
    return _shown(await Maps(desk).get(user, record_id, view), format, view)


@patch("/maps/{map_id:str}", summary="Rename a map that belongs to no record")
async def rename_map(map_id: str, data: NewTitle, desk: Desk, user: User) -> Map:
    return await Maps(desk).rename(user, map_id, data.title)


@delete("/maps/{map_id:str}", summary="Delete a map; a record's comes back without hand edits")
async def delete_map(map_id: str, desk: Desk, user: User) -> None:
    await Maps(desk).delete(user, map_id)


@post("/maps/{map_id:str}/graph", summary="Edit nodes and edges", status_code=200)
async def edit_graph(map_id: str, data: GraphEdits, desk: Desk, user: User) -> Edited:
    return await Maps(desk).edit_graph(user, map_id, data.operations)


@post("/maps/{map_id:str}/tree", summary="Edit the tree", status_code=200)
async def edit_tree(map_id: str, data: TreeEdits, desk: Desk, user: User) -> Edited:
    return await Maps(desk).edit_tree(user, map_id, data.operations)


@post("/maps/{map_id:str}/timeline", summary="Edit the timeline", status_code=200)
async def edit_timeline(map_id: str, data: TimelineEdits, desk: Desk, user: User) -> Edited:
    return await Maps(desk).edit_timeline(user, map_id, data.operations)


@post("/maps/{map_id:str}/dive", summary="Find a node's paper, and its place", status_code=200)
async def dive(map_id: str, data: DiveWish, desk: Desk, user: User) -> Node:
    return await Maps(desk).dive(user, map_id, data.node, data.year, data.aliases)


@post("/maps/{map_id:str}/rebuild", summary="Build it again, keeping hand edits", status_code=200)
async def rebuild_map(map_id: str, desk: Desk, user: User) -> Map:
    return await Maps(desk).rebuild(user, map_id)


@get("/maps/{map_id:str}/export", summary="A map as a file; `md` holds all three diagrams")
async def download_map(
    map_id: str, desk: Desk, user: User, view: OneView = None, format: MapFormat = "json"
) -> Response[bytes]:
    found = await Maps(desk).get(user, map_id, view)
    response = _shown(found, format, view)
    name = f"{found.id}-{view or 'map'}{MAP_FILES[format].suffix}"
    response.set_header("Content-Disposition", f'attachment; filename="{name}"')
    return response


@get("/map-aliases", summary="The short names that a deep dive knows")
async def list_aliases(desk: Desk, user: User) -> Page[Alias]:
    return Page(await Aliases(desk).listed(user))


@put("/map-aliases", summary="Add a short name, or change one")
async def put_alias(data: NewAlias, desk: Desk, user: User) -> Alias:
    return await Aliases(desk).put(user, data.name, data.titles, data.year)


@delete("/map-aliases", summary="Take a short name out of your table")
async def delete_alias(name: str, desk: Desk, user: User) -> None:
    await Aliases(desk).delete(user, name)


def _shown(found: Map, format: MapFormat, view: View | None) -> Response[bytes]:
    text = export_map(found, format, view)
    return Response(text.encode(), media_type=MAP_FILES[format].media_type)


ROUTES = [
    create_map,
    list_maps,
    get_map,
    get_record_map,
    rename_map,
    delete_map,
    edit_graph,
    edit_tree,
    edit_timeline,
    dive,
    rebuild_map,
    download_map,
    list_aliases,
    put_alias,
    delete_alias,
]
