"""A map that was built again, with all that people did to the old one."""

from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TypeVar

from msgspec.structs import replace

from factdesk.contracts.maps.model import MAX_DEPTH, Branch, Graph, Item, MapContent, Tree
from factdesk.contracts.maps.naming import tombstone
from factdesk.contracts.maps.timeline import in_order
from factdesk.contracts.maps.tree import ROOT, ordered

T = TypeVar("T", bound=Item)


def rebuilt(old: MapContent, fresh: MapContent) -> MapContent:
    """Hand-set fields win, deleted items stay deleted, and what a hand edit hangs on stays."""
    edits, removed = hand_edits(old), old.removed
    nodes = _merged(edits.graph.nodes, fresh.graph.nodes, removed.nodes)
    edges = _merged(edits.graph.edges, fresh.graph.edges, removed.edges).values()
    joined = tuple(edge for edge in edges if edge.from_node in nodes and edge.to_node in nodes)
    events = _merged(edits.timeline.events, fresh.timeline.events, removed.events)
    return MapContent(
        graph=Graph(tuple(nodes.values()), joined),
        tree=_tree(edits.tree, fresh.tree, removed.branches),
        timeline=in_order(events.values()),
        removed=removed,
        notes=fresh.notes,
    )


def is_touched(item: Item) -> bool:
    return item.origin == "hand" or bool(item.edited)


def hand_edits(atlas: MapContent, is_kept: Callable[[Item], bool] = is_touched) -> MapContent:
    """Only what people added, changed or deleted, with the nodes that it hangs on."""
    edges = tuple(filter(is_kept, atlas.graph.edges))
    ends = {end for edge in edges for end in (edge.from_node, edge.to_node)}
    nodes = tuple(node for node in atlas.graph.nodes if is_kept(node) or node.id in ends)
    above: set[str | None] = set()
    branches = []
    for branch in reversed(atlas.tree.nodes):  # children before their parents
        if is_kept(branch) or branch.id in above:
            above.add(branch.parent)
            branches.append(branch)
    events = in_order(filter(is_kept, atlas.timeline.events))
    return MapContent(Graph(nodes, edges), Tree(tuple(reversed(branches))), events, atlas.removed)


def items_of(atlas: MapContent) -> Iterator[Item]:
    yield from (*atlas.graph.nodes, *atlas.graph.edges, *atlas.tree.nodes, *atlas.timeline.events)


def _merged(kept: Iterable[T], fresh: Iterable[T], removed: Collection[str]) -> dict[str, T]:
    gone = set(removed)
    items = {item.id: item for item in fresh if tombstone(item.id) not in gone}
    for item in kept:
        if built := items.get(item.id):
            fields = {name: getattr(item, name) for name in item.edited}
            item = replace(built, **fields, edited=item.edited)
        elif item.origin == "claim":  # the report no longer says it, so only its user does
            item = replace(item, origin="hand")
        items[item.id] = item
    return items


def _tree(kept: Tree, fresh: Tree, removed: Collection[str]) -> Tree:
    """The kept tree is whole and has no cycle, so it decides wherever the two disagree."""
    branches = _merged(kept.nodes, fresh.nodes, removed)
    if len(ordered(branches.values()).nodes) < len(branches) or is_too_deep(branches.values()):
        for branch in kept.nodes:
            branches[branch.id] = replace(branches[branch.id], parent=branch.parent)
    roots = [branch for branch in branches.values() if branch.parent is None]
    top = next((root for root in roots if root.id == ROOT), roots[0] if roots else None)
    for root in roots:
        if top and root is not top:
            branches[root.id] = replace(root, parent=top.id)
    return ordered(branches.values())


def is_too_deep(branches: Iterable[Branch]) -> bool:
    depths: dict[str | None, int] = {None: 0}
    for branch in ordered(branches).nodes:
        depths[branch.id] = depths[branch.parent] + 1
    return max(depths.values()) > MAX_DEPTH
