"""Maps: the list, one map in its three views, the panel for one item, and the alias table."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Literal, get_args

from litestar import get
from litestar.di import NamedDependency
from litestar.params import FromPath, FromQuery

from factdesk.contracts.errors import NotFound
from factdesk.contracts.maps.model import (
    Branch,
    EdgeKind,
    Graph,
    Item,
    Map,
    MapContent,
    NodeKind,
    Timeline,
    Tree,
    View,
)
from factdesk.contracts.people import User
from factdesk.gateway.pages.viewer import Html, Viewer
from factdesk.gateway.pages.views.story_names import newest_versions
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.maps.aliases import Aliases
from factdesk.gateway.services.maps.maps import Maps

Part = Literal["node", "edge", "branch", "event"]

RECORDS_LISTED = 12
SHOWN: dict[View, Part] = {"graph": "node", "tree": "branch", "timeline": "event"}
KINDS = {"node": get_args(NodeKind), "edge": get_args(EdgeKind)}


@get("/maps")
async def maps(
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    cursor: FromQuery[str | None] = None,
) -> Html:
    own, more = await Maps(desk).listed(user, cursor=cursor)
    return viewer.render(
        "maps/list.html",
        maps=own,
        cursor=cursor,
        next_cursor=more,
        records=(await newest_versions(desk, user, 4 * RECORDS_LISTED))[:RECORDS_LISTED],
        libraries=await desk.libraries.all(user),
        has_papers=bool(desk.settings.paper_services),
    )


@get("/maps/aliases")
async def aliases(
    viewer: NamedDependency[Viewer], desk: NamedDependency[Desk], user: NamedDependency[User]
) -> Html:
    return viewer.render("maps/aliases.html", aliases=await Aliases(desk).listed(user))


@get("/maps/{map_id:str}")
async def one_map(
    map_id: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    view: FromQuery[View] = "graph",
) -> Html:
    return await _map_page(map_id, viewer, desk, user, view, of_record=map_id.startswith("rec_"))


@get("/research/{record_id:str}/map")
async def record_map(
    record_id: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    view: FromQuery[View] = "graph",
) -> Html:
    return await _map_page(record_id, viewer, desk, user, view, of_record=True)


@get("/maps/{map_id:str}/item")
async def item_panel(
    map_id: FromPath[str],
    viewer: NamedDependency[Viewer],
    desk: NamedDependency[Desk],
    user: NamedDependency[User],
    part: FromQuery[Part],
    item: FromQuery[str],
) -> Html:
    found = await Maps(desk).get(user, map_id)
    atlas = _atlas_of(found)
    chosen = next((each for each in _parts(atlas)[part] if each.id == item), None)
    if chosen is None:
        raise NotFound("the map no longer has this item")
    return viewer.render(
        "maps/item.html",
        map=found,
        part=part,
        item=chosen,
        kinds=KINDS,
        labels={node.id: node.label for node in atlas.graph.nodes},
        edges=[edge for edge in atlas.graph.edges if item in (edge.from_node, edge.to_node)],
        parents=_possible_parents(atlas.tree, item) if part == "branch" else [],
        stored_sources=_stored_sources(atlas),
    )


async def _map_page(
    map_id: str, viewer: Viewer, desk: Desk, user: User, view: View, *, of_record: bool
) -> Html:
    # Read first: if its run ends while the map is being read, the page still follows that run.
    record = await desk.records.get(user, map_id) if of_record else None
    run = record.latest_run if record and record.status == "running" else None
    found = await Maps(desk).get(user, map_id)
    stored = _atlas_of(found)
    stage, atlas = (await Maps(desk).growing(user, map_id) if run else None) or ("waiting", stored)
    part = SHOWN[view]
    sketched = {item.id for item in _parts(atlas)[part]} - {i.id for i in _parts(stored)[part]}
    links = Counter(end for edge in atlas.graph.edges for end in (edge.from_node, edge.to_node))
    children: defaultdict[str | None, list[Branch]] = defaultdict(list)
    for branch in atlas.tree.nodes:
        children[branch.parent].append(branch)
    return viewer.render(
        "maps/map.html",
        map=found,
        view=view,
        record=record,
        run=run,
        stage=stage,
        sizes={name: len(_parts(atlas)[shown]) for name, shown in SHOWN.items()},
        sketched=sketched,
        kinds=KINDS,
        nodes=sorted(atlas.graph.nodes, key=lambda node: -links[node.id]),
        drawing=_drawing(atlas.graph, stored.graph),
        children=dict(children),
        events=atlas.timeline.events,
        stored_sources=_stored_sources(stored),
    )


def _atlas_of(found: Map) -> MapContent:
    return MapContent(found.graph or Graph(), found.tree or Tree(), found.timeline or Timeline())


def _parts(atlas: MapContent) -> dict[Part, tuple[Item, ...]]:
    return {
        "node": atlas.graph.nodes,
        "edge": atlas.graph.edges,
        "branch": atlas.tree.nodes,
        "event": atlas.timeline.events,
    }


def _drawing(graph: Graph, stored: Graph) -> dict[str, list[dict[str, object]]]:
    """No more than the canvas needs: quotes are most of a map's size."""

    def drawn(items: Sequence[Item], kept: Sequence[Item], *fields: str) -> list[dict[str, object]]:
        ids = {item.id for item in kept}
        return [
            {name: getattr(item, name) for name in ("id", "label", "kind", *fields)}
            | ({} if item.id in ids else {"sketched": True})
            for item in items
        ]

    return {
        "nodes": drawn(graph.nodes, stored.nodes, "placeholder"),
        "edges": drawn(graph.edges, stored.edges, "from_node", "to_node", "origin"),
    }


def _stored_sources(atlas: MapContent) -> dict[str, str]:
    """The names, by id, of the stored sources that the map draws on."""
    items = (item for part in _parts(atlas).values() for item in part)
    return {at.source_id: at.name for item in items for at in item.sources if at.source_id}


def _possible_parents(tree: Tree, moved: str) -> list[tuple[int, Branch]]:
    """Each with its depth: all but the branch itself and what hangs under it."""
    depths: dict[str | None, int] = {None: -1}
    parents = []
    for branch in tree.nodes:
        if branch.id != moved and branch.parent in depths:
            depths[branch.id] = depths[branch.parent] + 1
            parents.append((depths[branch.id], branch))
    return parents


PAGES = [maps, aliases, one_map, record_map, item_panel]
