"""Editing the graph."""

from collections.abc import Sequence
from typing import Any, get_args

from msgspec.structs import replace

from factdesk.contracts.errors import BadInput, NotFound
from factdesk.contracts.maps.items import (
    Grounds,
    Items,
    by_hand,
    checked_label,
    checked_list,
    checked_url,
    checked_year,
    common_fields,
    outcomes,
    shown,
)
from factdesk.contracts.maps.model import (
    MAX_EDGES,
    MAX_NODES,
    Edge,
    EdgeKind,
    Graph,
    MapContent,
    Node,
    NodeKind,
)
from factdesk.contracts.maps.naming import edge_id, plain, slug
from factdesk.contracts.maps.operations import GraphOperation, Outcome

NODE_KINDS: dict[str, NodeKind] = {kind: kind for kind in get_args(NodeKind)}
EDGE_KINDS: dict[str, EdgeKind] = {kind: kind for kind in get_args(EdgeKind)}


def edit_graph(
    atlas: MapContent, operations: Sequence[GraphOperation], grounds: Grounds
) -> tuple[MapContent, tuple[Outcome, ...]]:
    editor = _Editor(atlas, grounds)
    results = outcomes(operations, lambda operation: getattr(editor, operation.op)(operation))
    nodes, edges = editor.nodes, editor.edges
    return replace(
        atlas,
        graph=Graph(tuple(nodes.by_id.values()), tuple(edges.by_id.values())),
        removed=replace(atlas.removed, nodes=tuple(nodes.removed), edges=tuple(edges.removed)),
    ), results


def find_node(graph: Graph, name: str) -> Node:
    return Items("node", graph.nodes, (), MAX_NODES).find(name)


def node_kind(kind: str) -> NodeKind:
    return NODE_KINDS.get(plain(kind), "concept")


def edge_kind(kind: str | None) -> EdgeKind:
    if known := EDGE_KINDS.get(plain(kind or "").replace(" ", "_").replace("-", "_")):
        return known
    raise BadInput(f"an edge's kind must be one of {', '.join(EDGE_KINDS)}", code="bad_kind")


class _Editor:
    def __init__(self, atlas: MapContent, grounds: Grounds) -> None:
        self.nodes = Items("node", atlas.graph.nodes, atlas.removed.nodes, MAX_NODES)
        self.edges = Items("edge", atlas.graph.edges, atlas.removed.edges, MAX_EDGES)
        self._grounds = grounds
        self._touching: dict[str, dict[str, None]] = {}
        for edge in atlas.graph.edges:
            self._connect(edge)

    def add_node(self, operation: GraphOperation) -> Outcome:
        """A label that is there already names that node, so saying a thing twice does no harm."""
        label, fields = checked_label(operation.label or operation.node), self._fields(operation)
        if self.nodes.labelled(label):
            fields.pop("label", None)
            if (known := self.nodes.find(label)).placeholder:
                return self._update(operation, known, fields)
            said = f"{known.kind} {shown(known.label)}"
            return Outcome(operation.op, self.nodes.fill(known, fields), known.id, said)
        self.nodes.require_room()
        node = Node(id=self.nodes.new_id(slug(label)))
        node = self.nodes.put(by_hand(node, fields | {"label": label}))
        return Outcome(operation.op, "added", node.id, f"{node.kind} {shown(label)}")

    def update_node(self, operation: GraphOperation) -> Outcome:
        node, fields = self.nodes.find(operation.node or operation.label), self._fields(operation)
        if not operation.node:
            del fields["label"]
        label = fields.get("label", node.label)
        if plain(label) != plain(node.label) and self.nodes.labelled(label):
            raise BadInput(f"another node is called {shown(label)}", code="taken")
        return self._update(operation, node, fields)

    def delete_node(self, operation: GraphOperation) -> Outcome:
        node = self.nodes.find(operation.node or operation.label)
        edges = self._edges_of(node.id)
        for edge in edges:
            self._disconnect(edge)
        self.nodes.delete(node)
        detail = f"{shown(node.label)} and its {len(edges)} edge(s)"
        return Outcome(operation.op, "deleted", node.id, detail, removed=tuple(e.id for e in edges))

    def add_edge(self, operation: GraphOperation) -> Outcome:
        kind, fields = edge_kind(operation.kind), common_fields(operation, self._grounds)
        names = (
            checked_label(operation.from_node, "from_node"),
            checked_label(operation.to_node, "to_node"),
        )
        one, other = known = [self.nodes.lookup(name) for name in names]
        if (one and one is other) or (not one and plain(names[0]) == plain(names[1])):
            raise BadInput("an edge cannot lead from a node to itself", code="loop")
        if one and other and (same := self._between(one, other, kind)):
            result = self.edges.fill(same[0], fields)
            return Outcome(operation.op, result, same[0].id, self._said(same[0]))
        self.nodes.require_room(known.count(None))
        self.edges.require_room()
        ends = [node or self._placeholder(name) for node, name in zip(known, names, strict=True)]
        id_ = self.edges.new_id(edge_id(ends[0].id, kind, ends[1].id))
        edge = Edge(id=id_, from_node=ends[0].id, to_node=ends[1].id, kind=kind)
        self._connect(self.edges.put(by_hand(edge, fields | {"kind": kind})))
        created = tuple(end.id for end, node in zip(ends, known, strict=True) if node is None)
        return Outcome(operation.op, "added", id_, self._said(edge), created=created)

    def update_edge(self, operation: GraphOperation) -> Outcome:
        edge, fields = self._edge(operation), common_fields(operation, self._grounds)
        if operation.kind is not None and (kind := edge_kind(operation.kind)) != edge.kind:
            ends = (self.nodes.by_id[edge.from_node], self.nodes.by_id[edge.to_node])
            if self._between(*ends, kind):
                raise BadInput(f"these nodes have a {kind} edge already", code="taken")
            # A built label words the old kind.
            fields = {"kind": kind} | ({} if "label" in edge.edited else {"label": ""}) | fields
        result = self.edges.update(edge, fields)
        return Outcome(operation.op, result, edge.id, self._said(self.edges.by_id[edge.id]))

    def delete_edge(self, operation: GraphOperation) -> Outcome:
        edge = self._edge(operation)
        self._disconnect(edge)
        return Outcome(operation.op, "deleted", edge.id, self._said(edge))

    def _fields(self, operation: GraphOperation) -> dict[str, Any]:
        fields = common_fields(operation, self._grounds)
        if operation.kind is not None:
            fields["kind"] = node_kind(operation.kind)
        if operation.year is not None:
            fields["year"] = checked_year(operation.year)
        if operation.url is not None:
            fields["url"] = checked_url(operation.url)
        if operation.aliases is not None:
            fields["aliases"] = checked_list(operation.aliases, "aliases")
        return fields

    def _update(self, operation: GraphOperation, node: Node, fields: dict[str, Any]) -> Outcome:
        if node.origin == "hand":
            fields["placeholder"] = False
        result = self.nodes.update(node, fields)
        node = self.nodes.by_id[node.id]
        return Outcome(operation.op, result, node.id, f"{node.kind} {shown(node.label)}")

    def _placeholder(self, label: str) -> Node:
        node = Node(id=self.nodes.new_id(slug(label)), label=label, placeholder=True)
        return self.nodes.put(node)

    def _edge(self, operation: GraphOperation) -> Edge:
        if operation.edge or not (operation.from_node or operation.to_node):
            return self.edges.find(operation.edge)
        one, other = self.nodes.find(operation.from_node), self.nodes.find(operation.to_node)
        found = self._between(one, other)
        # In an update, the kind may be the new one; in a deletion it never is.
        if operation.kind and (len(found) > 1 or operation.op == "delete_edge"):
            found = self._between(one, other, edge_kind(operation.kind))
        if not found:
            raise NotFound(f"there is no such edge from {shown(one.label)} to {shown(other.label)}")
        if len(found) > 1:
            ids = ", ".join(edge.id for edge in found)
            raise BadInput(f"several edges join these nodes; give one of {ids}", code="ambiguous")
        return found[0]

    def _between(self, one: Node, other: Node, kind: EdgeKind | None = None) -> list[Edge]:
        fewer = min(one.id, other.id, key=lambda id_: len(self._touching.get(id_, ())))
        return [
            edge
            for edge in self._edges_of(fewer)
            if (edge.from_node, edge.to_node) == (one.id, other.id) and kind in (None, edge.kind)
        ]

    def _edges_of(self, node_id: str) -> list[Edge]:
        return [self.edges.by_id[id_] for id_ in self._touching.get(node_id, ())]

    def _connect(self, edge: Edge) -> None:
        for end in (edge.from_node, edge.to_node):
            self._touching.setdefault(end, {})[edge.id] = None

    def _disconnect(self, edge: Edge) -> None:
        self.edges.delete(edge)
        for end in (edge.from_node, edge.to_node):
            del self._touching[end][edge.id]

    def _said(self, edge: Edge) -> str:
        one, other = (shown(self.nodes.by_id[end].label) for end in (edge.from_node, edge.to_node))
        return f"{one} {edge.kind} {other}"
