import json
import os
import random
import shutil
import subprocess
from pathlib import Path
from typing import get_args
from xml.etree import ElementTree

import pytest

from factdesk.contracts.maps import model
from factdesk.contracts.maps.model import Branch, Edge, Graph, Moment, Node, Timeline, Tree
from factdesk.gateway.exports.mermaid import MAX_CHARACTERS, mermaid_of
from tests.paths import NODE_MODULES

HERE = Path(__file__).parent
VIEWS = get_args(model.View)
AWKWARD = [
    *["end", "C++", "C#", 'say "no"', "a: b", "10:30", "(x)", "[x]", "{x}", "a|b", "a;b", "#35;"],
    *["%%{init: {}}%%", "%% note", "`code`", "<script>alert(1)</script>", "a --> b", "&amp;", "\\"],
    *["title x", "section y", "timeline", "mindmap", "direction TB", "::icon(x)", ":::x", "$$x$$"],
    *["click n1", "style n1 fill:#f00;", "accTitle: x", "- item", "1. one", "**b**", "ﬂ°°35¶ß"],
    *[
        "《行政复议法》（2023）“第一条”：总则，以及很长很长的一句话",
        "😀",
        "a\nb",
        "fa:fa-car",
        "@{ x }",
    ],
]


def map_of(labels, title="T"):
    kinds = get_args(model.NodeKind)
    nodes = [Node(id=f"{n}", label=x, kind=kinds[n % len(kinds)]) for n, x in enumerate(labels)]
    edges = [
        Edge(id=f"{n}", label=x, from_node="0", to_node=f"{n}", kind="uses")
        for n, x in enumerate(labels)
    ]
    branches = [Branch(id=f"{n}", label=x, parent="0" if n else None) for n, x in enumerate(labels)]
    events = [Moment(id=f"{n}", label=x, time=f"{1000 + n // 2}") for n, x in enumerate(labels)]
    views = Graph(tuple(nodes), tuple(edges)), Tree(tuple(branches)), Timeline(tuple(events))
    return model.Map("m", title, "en", None, 1, 0, 0, 0, 0, "", True, False, (), *views)


def squeezed(text):
    return "".join(text.split())


def parsed(diagrams):
    if not (shutil.which("node") and (NODE_MODULES / "mermaid").is_dir()):
        missing = "Mermaid's parser needs Node, and `npm ci` in tests/"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(missing)
    ran = subprocess.run(
        ["node", str(HERE / "parse.mjs")],
        input=json.dumps(diagrams).encode(),
        capture_output=True,
        timeout=300,
        check=True,
    )
    return json.loads(ran.stdout)


def test_mermaids_own_parser_accepts_every_view_and_every_label_is_drawn_as_text():
    chance = random.Random(7)
    mixed = ["".join(chance.choices(AWKWARD, k=3)) for _ in range(80)]
    large = [f"{n} {'长' * 50}" for n in range(600)]
    diagrams = [
        (mermaid_of(map_of(labels, " ".join(AWKWARD)), view), labels is AWKWARD)
        for labels in (AWKWARD, mixed, large, [])
        for view in VIEWS
    ]

    *results, unescaped = parsed([*diagrams, ('flowchart TD\n n1["say "no""] --> end', False)])

    assert "error" in unescaped
    assert [result["error"] for result in results if "error" in result] == []
    for view, result in zip(VIEWS, results, strict=False):
        texts = ElementTree.fromstring(result["svg"]).iterfind(".//{*}text")
        drawn = squeezed("".join(piece for text in texts for piece in text.itertext()))
        assert [(view, label) for label in AWKWARD if squeezed(label) not in drawn] == []


@pytest.mark.parametrize("view", VIEWS)
def test_a_map_too_large_for_mermaid_is_cut_down_and_says_so(view):
    text = mermaid_of(map_of([f"{n} {'x' * 100}" for n in range(600)]), view)
    assert len(text) <= MAX_CHARACTERS
    assert "the JSON has all" in text
