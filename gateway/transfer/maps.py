"""A record's map in a pack: only what its report would not give again.

Anyone can write a pack, so all of that arrives as if it had been added by hand, under the same
limits. What a build here finds too then gets its true origin back.
"""

import asyncio
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import msgspec
from msgspec.structs import fields, replace
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import BadInput
from factdesk.contracts.maps import model
from factdesk.contracts.maps.items import MOST_REMOVED, checked_label, checked_url, checked_year
from factdesk.contracts.maps.model import Graph, Ground, Item, MapContent, Removed, Tree
from factdesk.contracts.maps.naming import checked_time
from factdesk.contracts.maps.rebuilding import hand_edits, is_too_deep, is_touched, items_of
from factdesk.contracts.maps.timeline import in_order
from factdesk.contracts.maps.tree import ordered
from factdesk.contracts.package import Content
from factdesk.gateway.transfer.opening import Pack, Unsound, decoded, reads
from factdesk.store import packages, transfers
from factdesk.store.maps import maps
from factdesk.store.purge.words import strings_in

T = TypeVar("T", bound=Item)

_NEVER_EDITED = frozenset(["id", "origin", "edited", "from_node", "to_node", "node"])


async def to_pack(connection: AsyncConnection, record_id: str) -> MapContent | None:
    stored = await maps.get(connection, record_id)
    atlas = stored.atlas if stored else await imported_map(connection, record_id)
    carried = hand_edits(
        atlas, lambda item: is_touched(item) or item.origin in ("citation", "model")
    )
    return None if carried == MapContent() else carried


async def imported_map(connection: AsyncConnection, record_id: str) -> MapContent:
    """From the pack that the record came in, pointing into our own copies of its sources."""
    if not (data := await transfers.kept_pack(connection, record_id)):
        return MapContent()
    pack = await asyncio.to_thread(Pack, data)
    if (atlas := await asyncio.to_thread(map_in, pack)) == MapContent():
        return atlas
    copies: dict[str, tuple[str, str]] = {}
    if version := pack.record.package_version:
        theirs = pack.parsed(pack.record.versions[version - 1].file, Content).inputs.sources
        ours = (await packages.get(connection, record_id, 1)).content.inputs.sources
        copies = {old.id: (new.id, pack.text(old)) for old, new in zip(theirs, ours, strict=True)}

    def adopted(items: Iterable[T]) -> tuple[T, ...]:
        return tuple(
            replace(item, origin="hand", sources=tuple(_moved(g, copies) for g in item.sources))
            for item in items
        )

    return MapContent(
        Graph(adopted(atlas.graph.nodes), adopted(atlas.graph.edges)),
        Tree(adopted(atlas.tree.nodes)),
        in_order(adopted(atlas.timeline.events)),
        atlas.removed,
    )


def map_in(pack: Pack) -> MapContent:
    """Raises Unsound for a map that no editing could have made."""
    if bytes(pack.record.map) == b"null":
        return MapContent()
    atlas = decoded(pack.record.map, MapContent, "the map")
    try:
        _check_shape(atlas)
        for item in items_of(atlas):
            _check_item(item)
    except BadInput as error:
        raise Unsound(f"its map is not valid: {error}") from error
    return replace(atlas, tree=ordered(atlas.tree.nodes))


def _moved(ground: Ground, copies: Mapping[str, tuple[str, str]]) -> Ground:
    """No id in a pack may reach an object of ours. A source that did not come is only named."""
    id_, text = copies.get(ground.source_id, ("", ""))
    start, end, quote = ground.start, ground.end, ground.quote
    is_whole = start is None and end is None and not quote
    if id_ and (is_whole or (start is not None and end and reads(text, start, end, quote))):
        return replace(ground, source_id=id_)
    return replace(ground, source_id="", start=None, end=None)


def _check_shape(atlas: MapContent) -> None:
    graph, branches = atlas.graph, atlas.tree.nodes
    for items in (graph.nodes, graph.edges, branches, atlas.timeline.events):
        most = model.MAX_EDGES if items is graph.edges else model.MAX_NODES
        if len({item.id for item in items}) != len(items) or len(items) > most:
            raise BadInput("it has too many items, or two with one id")
    nodes = {node.id for node in graph.nodes}
    if any(e.from_node == e.to_node or {e.from_node, e.to_node} - nodes for e in graph.edges):
        raise BadInput("an edge does not join two nodes")
    is_whole = len(ordered(branches).nodes) == len(branches)
    if not is_whole or sum(b.parent is None for b in branches) > 1 or is_too_deep(branches):
        raise BadInput("its tree is not one tree")
    for removed in (getattr(atlas.removed, field.name) for field in fields(Removed)):
        if len(removed) > MOST_REMOVED or not all(len(i) == 16 and i.isalnum() for i in removed):
            raise BadInput("its list of deletions is not one")


def _check_item(item: Item) -> None:
    said: dict[str, Any] = msgspec.to_builtins(item)
    if not item.id.isprintable() or not item.id or set(item.edited) - (said.keys() - _NEVER_EDITED):
        raise BadInput("an item has a bad id, or names a field that cannot be edited")
    if item.label or not isinstance(item, model.Edge):
        checked_label(item.label)
    if any("\0" in text for text in strings_in(said)):
        raise BadInput("it holds a NUL character")
    if any(isinstance(each, tuple) and len(each) > model.MAX_LISTED for each in said.values()):
        raise BadInput(f"an item lists more than {model.MAX_LISTED} things")
    urls = [ground.url for ground in item.sources]
    if isinstance(item, model.Node):
        checked_year(item.year)
        papers = (item.dive.paper, *item.dive.others) if item.dive else ()
        urls += [item.url, *(paper.url for paper in papers if paper)]
    if any(checked_url(url) != url for url in urls):
        raise BadInput("an address holds a space")
    if isinstance(item, model.Moment) and checked_time(item.time) != item.time:
        raise BadInput("an event's time is not written as 2020-06 is")
