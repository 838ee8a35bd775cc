"""A map as Mermaid, Markdown or JSON. Labels stay text, whatever they hold."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

import msgspec

from factdesk.contracts.maps.model import Edge, Graph, Map, Node, Timeline, Tree, View
from factdesk.contracts.phrases import phrase
from factdesk.contracts.values import one_line

MapFormat = Literal["json", "mermaid", "md"]


class MapFile(NamedTuple):
    suffix: str
    media_type: str


MAP_FILES: dict[MapFormat, MapFile] = {
    "json": MapFile(".json", "application/json"),
    "mermaid": MapFile(".mmd", "text/plain"),
    "md": MapFile(".md", "text/markdown"),
}

# Mermaid refuses more, unless whoever shows the diagram has configured it otherwise.
MAX_CHARACTERS = 50_000  # UTF-16 units
MAX_EDGES = 500
LABEL_COLUMNS = 120  # a Chinese character takes two
LINE_COLUMNS = 16
MINDMAP_COLUMNS = 24
TIMELINE_COLUMNS = 18
MOST_PERIODS = 12  # with more, a timeline has one column for each year

# Any other ASCII sign is syntax somewhere: in a grammar, Markdown, HTML, KaTeX or a directive.
# "ﬂ" and "¶" mark Mermaid's own placeholders, and "direction TB" is a keyword even inside quotes.
_SYNTAX = re.compile(
    r"[\"#$%&*:;<>@\[\\\]^_`{|}~ﬂ¶]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]|(?<=direction) |(?<=www)\.",
    re.IGNORECASE,
)
_PIECE = re.compile(r"（\d{4}）|[!-~À-ɏ]+ ?|[《（“]?.[，。；、：》）”]* ?")
_SHAPES = {
    "paper": "[{}]",
    "method": "([{}])",
    "concept": "({})",
    "dataset": "[({})]",
    "benchmark": "{{{{{}}}}}",
    "claim": ">{}]",
}
_STYLES = {
    "paper": "fill:#dbeafe,stroke:#2563eb,color:#111",
    "method": "fill:#dcfce7,stroke:#16a34a,color:#111",
    "concept": "fill:#f3f4f6,stroke:#6b7280,color:#111",
    "dataset": "fill:#fef3c7,stroke:#d97706,color:#111",
    "benchmark": "fill:#fae8ff,stroke:#a21caf,color:#111",
    "claim": "fill:#fff7ed,stroke:#9a3412,color:#111",
    "placeholder": "fill:#fff,stroke:#6b7280,color:#444,stroke-dasharray:4 3",
}


def export_map(found: Map, format: MapFormat, view: View | None = None) -> str:
    if format == "json":
        return msgspec.json.encode(found).decode()
    if format == "mermaid":
        return mermaid_of(found, view or "graph")
    views: Sequence[View] = (view,) if view else ("graph", "tree", "timeline")
    parts = [f"# {_markdown(found.title)}\n"]
    for each in views:
        heading = phrase(f"map.{each}", found.language)
        parts.append(f"## {heading}\n\n```mermaid\n{mermaid_of(found, each)}```\n")
    parts += (f"- {_markdown(note)}\n" for note in found.notes)
    return "\n".join([*parts, "<!-- factdesk -->\n"])  # so that it is never taken for a source


def mermaid_of(found: Map, view: View) -> str:
    """What is too large for Mermaid is cut down to its most important part, and says so."""
    if view == "graph":
        graph = found.graph or Graph()
        return _fitted(len(graph.nodes), lambda count: _flowchart(found, graph, count))
    if view == "tree":
        tree = found.tree or Tree()
        return _fitted(len(tree.nodes), lambda count: _mindmap(found, tree, count))
    timeline = found.timeline or Timeline()
    return _fitted(len(timeline.events), lambda count: _timeline(found, timeline, count))


def _fitted(count: int, draw: Callable[[int], list[str]]) -> str:
    while True:
        text = "\n".join(draw(count)) + "\n"
        size = len(text.encode("utf-16-le")) // 2
        if size <= MAX_CHARACTERS:
            return text
        count = min(count - 1, int(count * 0.95 * MAX_CHARACTERS / size))


def _flowchart(found: Map, graph: Graph, count: int) -> list[str]:
    degree = Counter(end for edge in graph.edges for end in (edge.from_node, edge.to_node))
    best = {node.id for node in sorted(graph.nodes, key=lambda node: -degree[node.id])[:count]}
    nodes = [node for node in graph.nodes if node.id in best]
    ids = {node.id: f"n{number}" for number, node in enumerate(nodes, 1)}
    edges = [edge for edge in graph.edges if edge.from_node in ids and edge.to_node in ids]
    lines = ["flowchart TD"]
    lines += (f"    {ids[node.id]}{_shape(node)}" for node in nodes)
    lines += (
        f"    {ids[edge.from_node]} {_arrow(edge, found)} {ids[edge.to_node]}"
        for edge in edges[:MAX_EDGES]
    )
    shown, whole = len(nodes) + len(edges[:MAX_EDGES]), len(graph.nodes) + len(graph.edges)
    if note := _note(found, shown, whole):
        lines.append(f'    n0["{_text(note)}"]')
    for style, look in _STYLES.items():
        styled = [ids[n.id] for n in nodes if style == ("placeholder" if n.placeholder else n.kind)]
        if styled:
            lines += [f"    classDef {style} {look}", f"    class {','.join(styled)} {style}"]
    return lines


def _shape(node: Node) -> str:
    dated = node.kind == "paper" and node.year and str(node.year) not in node.label
    year = f" ({node.year})" if dated else ""
    return _SHAPES[node.kind].format(f'"{_text(node.label)}{year}"')


def _arrow(edge: Edge, found: Map) -> str:
    arrow = "-.->" if edge.origin == "model" else "==>" if edge.kind == "replaces" else "-->"
    label = edge.label or phrase(f"map.{edge.kind}", found.language)
    return f'{arrow}|"{_text(label)}"|'


def _mindmap(found: Map, tree: Tree, count: int) -> list[str]:
    depths: dict[str | None, int] = {None: 0}
    for branch in tree.nodes:
        depths[branch.id] = depths[branch.parent] + 1
    kept = {branch.id for branch in sorted(tree.nodes, key=lambda each: depths[each.id])[:count]}
    lines = ["mindmap"]
    for number, branch in enumerate((each for each in tree.nodes if each.id in kept), 1):
        lines.append(
            f'{"  " * depths[branch.id]}n{number}("{_text(branch.label, MINDMAP_COLUMNS)}")'
        )
    if not kept:
        lines.append(f'  n1("{_text(found.title)}")')
    elif note := _note(found, count, len(tree.nodes)):
        lines.append(f'    n0["{_text(note)}"]')
    return lines


def _timeline(found: Map, timeline: Timeline, count: int) -> list[str]:
    events = timeline.events[len(timeline.events) - count :]  # the newest
    note = _note(found, count, len(timeline.events)) if timeline.events else ""
    title = " ".join(filter(None, [_escaped(_cut(found.title)), _escaped(note)]))
    lines = ["timeline", f"    title {title}"]
    digits = 4 if len({event.time for event in events}) > MOST_PERIODS else None
    for time, together in groupby(events, lambda event: event.time[:digits]):
        first, *rest = (
            f"{event.time}<br>" * (event.time != time) + _text(event.label, TIMELINE_COLUMNS)
            for event in together
        )
        lines += [f"    {time} : {first}", *(f"        : {label}" for label in rest)]
    return lines


def _note(found: Map, shown: int, whole: int) -> str:
    if not whole:
        return phrase("map.empty", found.language)
    return phrase("map.cut_down", found.language, shown=shown, whole=whole) if shown < whole else ""


def _text(label: str, columns: int = LINE_COLUMNS) -> str:
    """Most versions of Mermaid break lines only at spaces, which Chinese has none of."""
    if _width(label) == len(label):
        return _escaped(_cut(label))
    lines = [""]
    for piece in _PIECE.findall(_cut(label)):
        if lines[-1] and _width(lines[-1] + piece.rstrip()) > columns:
            lines.append("")
        lines[-1] += piece
    return "<br>".join(_escaped(line.strip()) for line in lines)


def _cut(label: str) -> str:
    label, used = one_line(label) or "?", 0
    for at, character in enumerate(label):
        used += _width(character)
        if used > LABEL_COLUMNS:
            return label[:at].rstrip() + "…"
    return label


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text)


def _escaped(text: str) -> str:
    return _SYNTAX.sub(lambda sign: f"#{ord(sign[0])};", text)


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>&#|~!$]", r"\\\g<0>", one_line(text))
