"""A map as a run's event tells of it: labels with no sources, and only so many of them."""

from collections import Counter
from collections.abc import Iterable
from typing import Literal, TypeVar

from msgspec.structs import replace

from factdesk.contracts.events import (
    MapEvent,
    SketchedBranch,
    SketchedEdge,
    SketchedMoment,
    SketchedNode,
)
from factdesk.contracts.maps.model import (
    Branch,
    Edge,
    Graph,
    Item,
    MapContent,
    Moment,
    Node,
    Timeline,
    Tree,
)
from factdesk.contracts.maps.naming import edge_id
from factdesk.contracts.maps.rebuilding import rebuilt
from factdesk.contracts.maps.timeline import in_order
from factdesk.contracts.maps.tree import ordered

T = TypeVar("T", bound=Item)

# Every snapshot stays in the event log.
SKETCHED_NODES, SKETCHED_EDGES, SKETCHED_BRANCHES, SKETCHED_EVENTS = 40, 80, 60, 40


def snapshot_of(atlas: MapContent, stage: Literal["sources", "checked"]) -> MapEvent:
    graph, branches, moments = atlas.graph, atlas.tree.nodes, atlas.timeline.events
    degree = Counter(end for edge in graph.edges for end in (edge.from_node, edge.to_node))
    best = {node.id for node in sorted(graph.nodes, key=lambda n: -degree[n.id])[:SKETCHED_NODES]}
    edges = [edge for edge in graph.edges if {edge.from_node, edge.to_node} <= best]
    depths: dict[str | None, int] = {None: 0}
    for branch in branches:
        depths[branch.id] = depths[branch.parent] + 1
    top = {each.id for each in sorted(branches, key=lambda b: depths[b.id])[:SKETCHED_BRANCHES]}
    return MapEvent(
        stage,
        tuple(SketchedNode(n.id, n.label, n.kind) for n in graph.nodes if n.id in best),
        tuple(
            SketchedEdge(e.from_node, e.to_node, e.kind, e.label) for e in edges[:SKETCHED_EDGES]
        ),
        total_nodes=len(graph.nodes),
        total_edges=len(graph.edges),
        total_events=len(moments),
        branches=tuple(SketchedBranch(b.id, b.label, b.parent) for b in branches if b.id in top),
        events=tuple(SketchedMoment(m.id, m.label, m.time) for m in moments[-SKETCHED_EVENTS:]),
        total_branches=len(branches),
    )


def continued(earlier: MapEvent, added: MapEvent) -> MapEvent:
    """What was cut from either is not known, so the totals are then lower bounds."""
    both = snapshot_of(_joined(_atlas_of(earlier), _atlas_of(added)), added.stage)
    totals = ("total_nodes", "total_edges", "total_branches", "total_events")
    return replace(
        both, **{name: max(getattr(s, name) for s in (earlier, added, both)) for name in totals}
    )


def grown(stored: MapContent, snapshot: MapEvent) -> MapContent:
    """Hand edits and deletions hold, as they will in the map that the run ends with."""
    return rebuilt(stored, _joined(stored, _atlas_of(snapshot)))


def _atlas_of(snapshot: MapEvent) -> MapContent:
    nodes = (Node(id=n.id, label=n.label, kind=n.kind, origin="source") for n in snapshot.nodes)
    edges = (
        Edge(
            id=edge_id(e.from_node, e.kind, e.to_node),
            label=e.label,
            from_node=e.from_node,
            to_node=e.to_node,
            kind=e.kind,
            origin="source",
        )
        for e in snapshot.edges
    )
    branches = (
        Branch(id=b.id, label=b.label, parent=b.parent, origin="source") for b in snapshot.branches
    )
    moments = (
        Moment(id=m.id, label=m.label, time=m.time, origin="source") for m in snapshot.events
    )
    return MapContent(
        Graph(tuple(nodes), tuple(edges)), Tree(tuple(branches)), Timeline(tuple(moments))
    )


def _joined(first: MapContent, second: MapContent) -> MapContent:
    one, other = first.graph, second.graph
    return replace(
        first,
        graph=Graph(_both(one.nodes, other.nodes), _both(one.edges, other.edges)),
        tree=ordered(_both(first.tree.nodes, second.tree.nodes)),
        timeline=in_order(_both(first.timeline.events, second.timeline.events)),
    )


def _both(first: Iterable[T], second: Iterable[T]) -> tuple[T, ...]:
    items: dict[str, T] = {}
    for item in (*first, *second):
        items.setdefault(item.id, item)
    return tuple(items.values())
