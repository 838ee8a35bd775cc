"""Keeps the three views in step: an edit to a thing shows wherever that thing does."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from msgspec.structs import replace

from factdesk.contracts.maps.graph import edit_graph
from factdesk.contracts.maps.model import Branch, Item, MapContent, Moment, Node, Tree
from factdesk.contracts.maps.naming import plain
from factdesk.contracts.maps.operations import GraphOperation, TimelineOperation, TreeOperation
from factdesk.contracts.maps.rebuilding import is_touched
from factdesk.contracts.maps.timeline import edit_timeline, in_order
from factdesk.contracts.maps.tree import ROOT, edit_tree

T = TypeVar("T", bound=Item)
Shown = TypeVar("Shown", Branch, Moment)


def mirrored(before: MapContent, after: MapContent, title: str) -> MapContent:
    """From the tree and the timeline to their nodes, then from the nodes to both.

    What cannot follow, such as a label that is taken there, stays as it is.
    """
    after = edit_graph(after, list(_to_nodes(before, after)), {})[0]
    was, now = _by_id(before.graph.nodes), _by_id(after.graph.nodes)
    changed = {id_: (node, now.get(id_)) for id_, node in was.items() if now.get(id_) != node}
    as_before = {*before.tree.nodes, *before.timeline.events}
    branches = [b for b in after.tree.nodes if b.node in changed and b in as_before]
    events = [e for e in after.timeline.events if e.node in changed and e in as_before]
    in_tree = [op for b in branches for op in _to_branch(after.tree, b, *changed[b.node])]
    in_time = [_to_event(event, *changed[event.node]) for event in events]
    after = edit_timeline(edit_tree(after, in_tree, {}, title)[0], in_time, {})[0]
    is_built = any(each.id == ROOT and each.origin != "hand" for each in after.tree.nodes[:1])
    # In a map made by hand, each view holds only what was put there.
    added = [node for id_, node in now.items() if id_ not in was] if is_built else []
    return _with_added(after, added, title) if added else after


def _to_nodes(before: MapContent, after: MapContent) -> Iterator[GraphOperation]:
    nodes, branches = _by_id(after.graph.nodes), _by_id(after.tree.nodes)
    events, listed = _by_id(after.timeline.events), {each.node for each in after.tree.nodes}
    pairs: list[tuple[Branch | Moment, Item | None]] = [
        # Deleting a heading takes what is under it from the tree alone.
        *((b, branches.get(b.id)) for b in before.tree.nodes if b.parent in branches),
        *((event, events.get(event.id)) for event in before.timeline.events),
    ]
    for old, new in pairs:
        if old == new or not (node := nodes.get(old.node)):
            continue
        if isinstance(old, Moment) and node.kind != "claim" and old.label != node.label:
            continue  # it happened to the thing, and is not the thing
        if new:
            label = new.label if new.label != old.label else None
            described = _description(node, old, new)
            yield GraphOperation("update_node", node=node.id, label=label, description=described)
        elif node.kind == "claim" if isinstance(old, Moment) else node.id not in listed:
            yield GraphOperation("delete_node", node=node.id)


def _to_branch(tree: Tree, branch: Branch, old: Node, new: Node | None) -> Iterator[TreeOperation]:
    if new:
        label, described = _label(branch, old, new), _description(branch, old, new)
        yield TreeOperation("update", node=branch.id, label=label, description=described)
        return
    below = {branch.id}
    for each in (each for each in tree.nodes if each.parent in below):
        if is_touched(each):  # a user's own work outlasts what it hung on
            yield TreeOperation("move", node=each.id, parent=branch.parent)
        else:
            below.add(each.id)
    yield TreeOperation("delete", node=branch.id)


def _to_event(event: Moment, old: Node, new: Node | None) -> TimelineOperation:
    if new is None:
        return TimelineOperation("delete", event=event.id)
    is_the_thing = old.kind == "claim" or old.label in event.label
    moved = new.year and new.year != old.year and event.time == str(old.year)
    return TimelineOperation(
        "update",
        event=event.id,
        label=_label(event, old, new) if is_the_thing else None,
        description=_description(event, old, new) if event.description == old.description else None,
        time=str(new.year) if moved else None,
    )


def _label(item: Item, old: Node, new: Node) -> str | None:
    if new.label == old.label:
        return None
    return item.label.replace(old.label, new.label, 1) if old.label in item.label else new.label


def _description(item: Item, old: Item, new: Item) -> str | None:
    """One that a user gave this very item stays, unless it was the same."""
    is_its_own = "description" in item.edited and item.description != old.description
    return None if new.description == old.description or is_its_own else new.description


def _with_added(atlas: MapContent, nodes: list[Node], title: str) -> MapContent:
    """Under the tree's root and, with a year, on the timeline."""
    listed = {plain(branch.label) for branch in atlas.tree.nodes}
    new, dated = [n for n in nodes if plain(n.label) not in listed], [n for n in nodes if n.year]
    in_tree = [TreeOperation("add", label=node.label, parent=ROOT) for node in new]
    in_time = [TimelineOperation("add", label=node.label, time=str(node.year)) for node in dated]
    atlas, hung = edit_tree(atlas, in_tree, {}, title)
    atlas, placed = edit_timeline(atlas, in_time, {})
    of_branch = {made.id: node for made, node in zip(hung, new, strict=True)}
    of_event = {made.id: node for made, node in zip(placed, dated, strict=True)}
    branches = tuple(_linked(each, of_branch.get(each.id)) for each in atlas.tree.nodes)
    events = in_order(_linked(each, of_event.get(each.id)) for each in atlas.timeline.events)
    return replace(atlas, tree=Tree(branches), timeline=events)


def _linked(item: Shown, node: Node | None) -> Shown:
    if node is None or item.node:
        return item
    return replace(item, node=node.id, description=node.description, sources=node.sources)


def _by_id(items: Iterable[T]) -> dict[str, T]:
    return {item.id: item for item in items}
