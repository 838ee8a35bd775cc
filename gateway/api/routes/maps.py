"""Routes for maps. A record's map has the record's id, so every route here serves both kinds."""

from typing import Annotated, Literal

from litestar import Response, delete, get, patch, post, put
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter

from factdesk.contracts.maps.model import Alias, Map, MapSummary, Node, Recipe, View
from factdesk.contracts.maps.operations import (
    Edited,
    GraphOperation,
    TimelineOperation,
    TreeOperation,
)
from factdesk.contracts.people import User
from factdesk.contracts.values import Language
from factdesk.gateway.api.downloads import download, file_stem
from factdesk.gateway.api.openapi import answers_in
from factdesk.gateway.api.shapes import Body, Page, PageSize, typed
from factdesk.gateway.exports.mermaid import MAP_FILES, MapFormat, export_map
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.maps.aliases import Aliases
from factdesk.gateway.services.maps.maps import Maps

Shown = Literal["json", "mermaid"]
OneView = Annotated[View | None, QueryParameter(description="Default: all; for Mermaid, the graph")]

_A_MAP = typed(Map)
_OR_MERMAID = answers_in("application/json", "text/plain")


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
async def create_map(
    data: JSONBody[NewMap], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Map:
    recipe = Recipe(data.library_ids, data.papers, data.search)
    return await Maps(desk).create(user, data.title, data.language, recipe)


@get("/maps", summary="The maps that belong to no record, newest first")
async def list_maps(
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    limit: PageSize = 50,
    cursor: FromQuery[str | None] = None,
) -> Page[MapSummary]:
    return Page(*await Maps(desk).listed(user, limit, cursor))


@get("/maps/{map_id:str}", summary="A map, as JSON or Mermaid", responses=_A_MAP, opt=_OR_MERMAID)
async def get_map(
    map_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    view: OneView = None,
    format: FromQuery[Shown] = "json",
) -> Response[bytes]:
    return _shown(await Maps(desk).get(user, map_id, view), format, view)


@get(
    "/records/{record_id:str}/map",
    summary="A record's map, as JSON or Mermaid",
    responses=_A_MAP,
    opt=_OR_MERMAID,
)
async def get_record_map(
    record_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    view: OneView = None,
    format: FromQuery[Shown] = "json",
) -> Response[bytes]:
    await desk.records.get(user, record_id)
    return _shown(await Maps(desk).get(user, record_id, view), format, view)


@patch("/maps/{map_id:str}", summary="Rename a map that belongs to no record")
async def rename_map(
    map_id: FromPath[str],
    data: JSONBody[NewTitle],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Map:
    return await Maps(desk).rename(user, map_id, data.title)


@delete("/maps/{map_id:str}", summary="Delete a map; a record's comes back without hand edits")
async def delete_map(
    map_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> None:
    await Maps(desk).delete(user, map_id)


@post("/maps/{map_id:str}/graph", summary="Edit nodes and edges", status_code=200)
async def edit_graph(
    map_id: FromPath[str],
    data: JSONBody[GraphEdits],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Edited:
    return await Maps(desk).edit_graph(user, map_id, data.operations)


@post("/maps/{map_id:str}/tree", summary="Edit the tree", status_code=200)
async def edit_tree(
    map_id: FromPath[str],
    data: JSONBody[TreeEdits],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Edited:
    return await Maps(desk).edit_tree(user, map_id, data.operations)


@post("/maps/{map_id:str}/timeline", summary="Edit the timeline", status_code=200)
async def edit_timeline(
    map_id: FromPath[str],
    data: JSONBody[TimelineEdits],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Edited:
    return await Maps(desk).edit_timeline(user, map_id, data.operations)


@post("/maps/{map_id:str}/dive", summary="Find a node's paper, and its place", status_code=200)
async def dive_into_node(
    map_id: FromPath[str],
    data: JSONBody[DiveWish],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
) -> Node:
    return await Maps(desk).dive(user, map_id, data.node, data.year, data.aliases)


@post("/maps/{map_id:str}/rebuild", summary="Build it again, keeping hand edits", status_code=200)
async def rebuild_map(
    map_id: FromPath[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Map:
    return await Maps(desk).rebuild(user, map_id)


@get(
    "/maps/{map_id:str}/export",
    summary="A map as a file; `md` holds all three diagrams",
    responses=_A_MAP,
    opt=answers_in(*(each.media_type for each in MAP_FILES.values())),
)
async def download_map(
    map_id: FromPath[str],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    view: OneView = None,
    format: FromQuery[MapFormat] = "json",
) -> Response[bytes]:
    found = await Maps(desk).get(user, map_id, view)
    name = f"{file_stem(found.title)}.{view or 'map'}{MAP_FILES[format].suffix}"
    return download(export_map(found, format, view).encode(), name, MAP_FILES[format].media_type)


@get("/map-aliases", summary="The short names that a deep dive knows")
async def list_aliases(desk: NamedDependency[Desk], user: NamedDependency[User]) -> Page[Alias]:
    return Page(await Aliases(desk).listed(user))


@put("/map-aliases", summary="Add a short name, or change one")
async def put_alias(
    data: JSONBody[NewAlias], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Alias:
    return await Aliases(desk).put(user, data.name, data.titles, data.year)


@delete("/map-aliases", summary="Take a short name out of your table")
async def delete_alias(
    name: FromQuery[str], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> None:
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
    dive_into_node,
    rebuild_map,
    download_map,
    list_aliases,
    put_alias,
    delete_alias,
]
