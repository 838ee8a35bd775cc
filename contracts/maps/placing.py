"""A node's place in its map, in words."""

from factdesk.contracts.maps.model import MapContent, Node
from factdesk.contracts.maps.naming import plain
from factdesk.contracts.maps.tree import path_to
from factdesk.contracts.phrases import phrase
from factdesk.contracts.values import Language

MOST_EDGES = 12
MOST_PLACES = 4  # in the tree, and on the timeline


def place_of(atlas: MapContent, node: Node, language: Language) -> str:
    labels = {each.id: each.label for each in atlas.graph.nodes}
    edges = [edge for edge in atlas.graph.edges if node.id in (edge.from_node, edge.to_node)]
    lines = [
        phrase(
            "map.related",
            language,
            one=labels[edge.from_node],
            relation=edge.label or phrase(f"map.{edge.kind}", language),
            other=labels[edge.to_node],
        )
        for edge in edges[:MOST_EDGES]
    ]
    if len(edges) > MOST_EDGES:
        lines.append(phrase("map.more_edges", language, count=len(edges) - MOST_EDGES))
    name = plain(node.label)
    branches = [b for b in atlas.tree.nodes if b.node == node.id or plain(b.label) == name]
    for branch in branches[:MOST_PLACES]:
        lines.append(phrase("map.in_tree", language, path=" › ".join(path_to(atlas.tree, branch))))
    events = [e for e in atlas.timeline.events if e.node == node.id or plain(e.label) == name]
    for event in events[:MOST_PLACES]:
        lines.append(phrase("map.in_timeline", language, time=event.time, label=event.label))
    return "\n".join(lines) or phrase("map.alone", language)
