"""Tools for the map of a field: its graph, tree and timeline."""

from typing import Annotated, Any, Literal

import msgspec
from pydantic import Field

from factdesk.contracts.maps.model import Map, Recipe, View
from factdesk.contracts.maps.operations import GraphOperation, TimelineOperation, TreeOperation
from factdesk.gateway.exports import mermaid
from factdesk.gateway.mcp.tool import Arguments, Caller, Id, Tool, Year
from factdesk.gateway.services.maps.maps import Maps

VIEWS = ("graph", "tree", "timeline")


class OfMap(Arguments):
    map_id: Annotated[Id, Field(description="From create_map or list_maps, or any record_id")]


class NewMap(Arguments):
    title: str
    library_ids: tuple[Id, ...] = Field((), description="Build it from these libraries")
    papers: tuple[str, ...] = Field((), description="Build it from these DOIs or arXiv ids")
    search: str = Field("", description="Build it from the papers that these keywords find")


async def create_map(caller: Caller, given: NewMap) -> object:
    """Start a map of a field: empty, or built from libraries or papers. A record has a map
    already, under its record_id."""
    recipe = Recipe(given.library_ids, given.papers, given.search)
    return _summary(await Maps(caller.desk).create(caller.user, given.title, None, recipe))


def _summary(found: Map) -> dict[str, Any]:
    return {k: v for k, v in msgspec.structs.asdict(found).items() if k not in VIEWS}


class MapPage(Arguments):
    cursor: str | None = None


async def list_maps(caller: Caller, given: MapPage) -> object:
    """List the maps that belong to no record, newest first."""
    found, cursor = await Maps(caller.desk).listed(caller.user, cursor=given.cursor)
    return {"items": found, "next_cursor": cursor}


class GraphEdits(OfMap):
    operations: list[GraphOperation]


async def graph_update(caller: Caller, given: GraphEdits) -> object:
    """Add, update or delete a map's nodes and edges, naming each by id or label. Node kinds: paper,
    method, concept, dataset, benchmark, claim. Edge kinds: depends_on, improves, influences, uses,
    contrasts, extends, replaces, applies_to. A missing endpoint gets a placeholder. Give sources:
    what has none is marked as added by hand. Each operation has its own result."""
    return await Maps(caller.desk).edit_graph(caller.user, given.map_id, given.operations)


class TreeEdits(OfMap):
    operations: list[TreeOperation]


async def tree_update(caller: Caller, given: TreeEdits) -> object:
    """Add, update, move or delete the nodes of a map's concept tree, naming each by id or label.
    Each operation has its own result."""
    return await Maps(caller.desk).edit_tree(caller.user, given.map_id, given.operations)


class TimelineEdits(OfMap):
    operations: list[TimelineOperation]


async def timeline_update(caller: Caller, given: TimelineEdits) -> object:
    """Add, update or delete the events of a map's timeline, naming each by id or label. A new event
    needs a time, such as 2017, 2020-06 or 2023年9月. Each operation has its own result."""
    return await Maps(caller.desk).edit_timeline(caller.user, given.map_id, given.operations)


class Diving(OfMap):
    node: str = Field(description="Its id or label")
    year: Year | None = None
    aliases: tuple[str, ...] = Field((), description="Other names, or the paper's full title")


async def node_deep_dive(caller: Caller, given: Diving) -> object:
    """Find the paper behind a node of the graph, and store its contribution and its place in the
    map on the node. Says how sure the match is, and whether it had to do without the services."""
    maps = Maps(caller.desk)
    return await maps.dive(caller.user, given.map_id, given.node, given.year, given.aliases)


class Export(OfMap):
    view: View | None = Field(None, description="Default: all three")
    format: Literal["md", "mermaid", "json"] = Field(
        "md", description="md: a Mermaid block a view; mermaid: one view; json: ids and sources too"
    )


async def export_map(caller: Caller, given: Export) -> object:
    """Read or export a map's graph, tree and timeline."""
    found = await Maps(caller.desk).get(caller.user, given.map_id, given.view)
    return found if given.format == "json" else mermaid.export_map(found, given.format, given.view)


TOOLS = [
    Tool(create_map, "adds", goes_outside=True),
    Tool(list_maps),
    Tool(graph_update, "changes"),
    Tool(tree_update, "changes"),
    Tool(timeline_update, "changes"),
    Tool(node_deep_dive, "adds", goes_outside=True),
    Tool(export_map),
]
