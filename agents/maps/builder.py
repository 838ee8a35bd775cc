"""A map while it is being built. Ids follow from labels, so a rebuild gives the same ones."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from factdesk.contracts.maps.model import (
    MAX_EDGES,
    MAX_LABEL_CHARACTERS,
    MAX_LISTED,
    MAX_NODES,
    Branch,
    Edge,
    EdgeKind,
    Graph,
    Ground,
    MapContent,
    Moment,
    Node,
    NodeKind,
    Origin,
    Tree,
)
from factdesk.contracts.maps.naming import edge_id, slug
from factdesk.contracts.maps.timeline import in_order, moment_id
from factdesk.contracts.maps.tree import ROOT, ordered
from factdesk.contracts.phrases import phrase
from factdesk.contracts.values import Language, digest_of, one_line

if TYPE_CHECKING:
    from factdesk.agents.maps.works import Work

# A build leaves half of a map's room to its owner.
MOST_ITEMS, MOST_EDGES = MAX_NODES // 2, MAX_EDGES // 2


class MapBuilder:
    def __init__(self, title: str, language: Language) -> None:
        self.language = language
        self.works: Sequence[Work] = ()  # that it is drawn from
        self.nodes: dict[str, Node] = {}
        self.edges: dict[str, Edge] = {}
        self._branches = {ROOT: Branch(id=ROOT, label=clipped(title), origin="source")}
        self._events: dict[str, Moment] = {}
        self._notes: dict[str, None] = {}

    def say(self, key: str, **values: object) -> str:
        return phrase(f"map.{key}", self.language, **values)

    def note(self, key: str, **values: object) -> None:
        self._notes[self.say(key, **values)] = None

    def node(
        self, label: str, kind: NodeKind, grounds: Sequence[Ground], id_: str = "", **fields: Any
    ) -> str:
        """One that is there already only gains the sources."""
        id_ = id_ or slug(label)
        if known := self.nodes.get(id_):
            self.nodes[id_] = replace(known, sources=_few([*known.sources, *grounds]))
        elif self._has_room(len(self.nodes), MOST_ITEMS):
            fields = {"origin": "source", "sources": _few(grounds)} | fields
            self.nodes[id_] = Node(id=id_, label=clipped(label), kind=kind, **fields)
        return id_

    def edge(
        self,
        ends: tuple[str, str],
        kind: EdgeKind,
        grounds: Sequence[Ground],
        wording: str = "",
        origin: Origin = "source",
    ) -> None:
        """Never between two papers: nothing that is merely inferred may pass for a citation."""
        if any(self.nodes[end].kind != "paper" for end in ends if end in self.nodes):
            self.citation(ends, kind, grounds, wording, origin)

    def citation(
        self,
        ends: tuple[str, str],
        kind: EdgeKind,
        grounds: Sequence[Ground],
        wording: str = "",
        origin: Origin = "source",
    ) -> None:
        one, other = ends
        if one == other or one not in self.nodes or other not in self.nodes:
            return
        if known := self.edges.get(id_ := edge_id(one, kind, other)):
            self.edges[id_] = replace(known, sources=_few([*known.sources, *grounds]))
        elif self._has_room(len(self.edges), MOST_EDGES):
            self.edges[id_] = Edge(
                id=id_,
                label=wording and self.say(wording),
                origin=origin,
                sources=_few(grounds),
                from_node=one,
                to_node=other,
                kind=kind,
            )

    def are_joined(self, one: str, other: str) -> bool:
        return any({e.from_node, e.to_node} == {one, other} for e in self.edges.values())

    def branch(
        self,
        parent: str,
        label: str,
        grounds: Sequence[Ground] = (),
        named: str = "",
        **fields: Any,
    ) -> str:
        """With no sources it is a mere heading, which takes those of what stands under it."""
        id_ = f"{slug(named or label)}-{digest_of([parent, named or label])[:6]}"
        if id_ not in self._branches and self._has_room(len(self._branches), MOST_ITEMS):
            fields = {"origin": "source", "sources": _few(grounds)} | fields
            self._branches[id_] = Branch(id=id_, label=clipped(label), parent=parent, **fields)
        return id_

    def heading(self, key: str, parent: str = ROOT) -> str:
        return self.branch(parent, self.say(key))

    def event(self, time: str, label: str, ground: Ground, named: str = "", **fields: Any) -> None:
        id_ = moment_id(time, named or label)
        if id_ not in self._events and self._has_room(len(self._events), MOST_ITEMS):
            fields = {"origin": "source", "sources": (ground,)} | fields
            self._events[id_] = Moment(id=id_, label=clipped(label), time=time, **fields)

    def atlas(self) -> MapContent:
        def linked(item: Any) -> Any:
            return item if item.node in self.nodes else replace(item, node="")

        return MapContent(
            graph=Graph(tuple(self.nodes.values()), tuple(self.edges.values())),
            tree=Tree(tuple(map(linked, self._grounded()))),
            timeline=in_order(map(linked, self._events.values())),
            notes=tuple(self._notes),
        )

    def _grounded(self) -> list[Branch]:
        """Without the headings that nothing came to stand under."""
        below: defaultdict[str | None, list[Ground]] = defaultdict(list)
        kept = []
        for branch in reversed(ordered(self._branches.values()).nodes):
            if grounds := branch.sources or _few(below[branch.id]):
                kept.append(replace(branch, sources=grounds))
                below[branch.parent][:0] = (Ground(g.name, g.source_id, url=g.url) for g in grounds)
        return kept[::-1]

    def _has_room(self, used: int, most: int) -> bool:
        if used >= most:
            self.note("note_full")
        return used < most


def clipped(text: str, characters: int = MAX_LABEL_CHARACTERS) -> str:
    """At the end of a word, where there are words."""
    if len(text := one_line(text)) <= characters:
        return text
    cut = text[: characters - 1]
    if " " in cut[-15:] and text[characters - 1].isascii():
        cut = cut.rpartition(" ")[0]
    return cut.rstrip(" ,;:，、；：") + "…"


def _few(grounds: Iterable[Ground]) -> tuple[Ground, ...]:
    return tuple(dict.fromkeys(grounds))[:MAX_LISTED]
