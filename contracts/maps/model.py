"""What a map holds. Everything on it names its sources, or is marked as added by hand."""

from typing import Literal

from factdesk.contracts.values import Language, Value

View = Literal["graph", "tree", "timeline"]
NodeKind = Literal["paper", "method", "concept", "dataset", "benchmark", "claim"]
EdgeKind = Literal[
    "depends_on",
    "improves",
    "influences",
    "uses",
    "contrasts",
    "extends",
    "replaces",
    "applies_to",
]
Origin = Literal[
    "source",  # a source says so, in its text or in what it says of itself
    "citation",  # a paper service's citation data
    "claim",  # a sentence of the report that passed its check
    "model",  # proposed by a language model, with a quote that is in the source
    "hand",  # added by a user or an agent
]
Match = Literal["year_and_alias", "year_and_label", "year", "label", "identifier", "none"]
Confidence = Literal["high", "medium", "low", "none"]

MAX_NODES = 2_000  # of the graph; the tree and the timeline may each hold as many
MAX_EDGES = 6_000
MAX_DEPTH = 20
MAX_LABEL_CHARACTERS = 500
MAX_TEXT_CHARACTERS = 4_000
MAX_LISTED = 50  # sources, examples or aliases of one item


class Ground(Value, frozen=True):
    """A source of an item. With a span, `quote` is the snapshot's `text[start:end]`."""

    name: str = ""
    source_id: str = ""  # empty for what is not stored, such as a paper service's record
    start: int | None = None
    end: int | None = None
    quote: str = ""
    place: str = ""  # 第二十条, p. 4
    url: str = ""


class FoundPaper(Value, frozen=True):
    title: str
    authors: tuple[str, ...] = ()
    year: int | None = None
    venue: str = ""
    url: str = ""
    doi: str = ""
    arxiv_id: str = ""
    citations: int = 0
    retracted: bool = False


class ServiceFailure(Value, frozen=True):
    service: str
    reason: str


class Dive(Value, frozen=True):
    """What a deep dive found out about a node."""

    date: str
    match: Match
    confidence: Confidence
    explanation: str  # how the paper was matched, or why there is none
    place: str  # the node's place in the map, in words
    paper: FoundPaper | None = None
    contribution: str = ""  # sentences of the paper's abstract, word for word
    from_map_alone: bool = False
    answered: tuple[str, ...] = ()  # the services that did
    failures: tuple[ServiceFailure, ...] = ()
    others: tuple[FoundPaper, ...] = ()  # the next best matches


class Item(Value, frozen=True, kw_only=True):
    id: str
    label: str = ""
    description: str = ""
    origin: Origin = "hand"
    sources: tuple[Ground, ...] = ()
    edited: tuple[str, ...] = ()  # the fields that were set by hand, which a rebuild leaves alone


class Node(Item, frozen=True, kw_only=True):
    kind: NodeKind = "concept"  # any document is a `paper`, a law too
    year: int | None = None
    url: str = ""
    aliases: tuple[str, ...] = ()
    placeholder: bool = False  # only named so far: by an edge, or by a source that cites it
    dive: Dive | None = None


class Edge(Item, frozen=True, kw_only=True):
    """Reads "`from_node` `kind` `to_node`". A `label` says it more exactly: "amends"."""

    from_node: str
    to_node: str
    kind: EdgeKind


class Branch(Item, frozen=True, kw_only=True):
    parent: str | None = None  # None for the root alone
    examples: tuple[str, ...] = ()
    node: str = ""  # the graph's node for the same thing


class Moment(Item, frozen=True, kw_only=True):
    time: str  # 2017, 2020-06 or 2021-09-01
    node: str = ""  # the graph's node that it happened to


class Graph(Value, frozen=True):
    nodes: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = ()


class Tree(Value, frozen=True):
    nodes: tuple[Branch, ...] = ()  # depth first, so the root is first and a parent comes earlier


class Timeline(Value, frozen=True):
    events: tuple[Moment, ...] = ()  # oldest first


class Removed(Value, frozen=True):
    """Built items that were deleted by hand, and which no rebuild brings back.

    Each is a digest of an id, so that a source's words do not outlast a purge here.
    """

    nodes: tuple[str, ...] = ()
    edges: tuple[str, ...] = ()
    branches: tuple[str, ...] = ()
    events: tuple[str, ...] = ()


class MapContent(Value, frozen=True):
    """The whole content of a map."""

    graph: Graph = Graph()
    tree: Tree = Tree()
    timeline: Timeline = Timeline()
    removed: Removed = Removed()
    notes: tuple[str, ...] = ()  # what was left out or could not be found out


class MapSummary(Value, frozen=True):
    id: str  # a record's map has the record's id
    title: str
    language: Language
    record_id: str | None
    revision: int  # rises with every change
    nodes: int
    edges: int
    branches: int
    events: int
    updated_at: str


class Map(MapSummary, frozen=True):
    """A view that was not asked for is null."""

    may_edit: bool
    may_rebuild: bool  # it has a report, libraries or papers to be built from
    notes: tuple[str, ...]
    graph: Graph | None
    tree: Tree | None
    timeline: Timeline | None


class Alias(Value, frozen=True):
    """A short name, and the titles of the paper that it stands for."""

    name: str
    titles: tuple[str, ...]
    year: int | None = None
    built_in: bool = False


class Recipe(Value, frozen=True):
    """What a map is built from, besides a record's report."""

    library_ids: tuple[str, ...] = ()
    papers: tuple[str, ...] = ()  # DOIs, arXiv ids or BibTeX
    search: str = ""  # keywords for the paper services
