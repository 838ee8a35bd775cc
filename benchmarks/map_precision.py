"""A seeded sample of what the map rules draw, for a reader to label right or wrong.

python -m benchmarks.map_precision DATA [--half tuning|held-out]

Web pages and encyclopedia articles are split in two by a digest of their titles. The policy folder
makes one map, whose items are split instead. Documents' own nodes are left out: they are given.
"""

import argparse
import json
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from factdesk.agents.maps.builder import MapBuilder
from factdesk.agents.maps.survey import survey
from factdesk.agents.readers.formats import read_document
from factdesk.contracts.maps.model import Item
from factdesk.contracts.sources import Source, SourceCard
from factdesk.contracts.values import Language, one_line, text_digest

SEED = 7
HALVES = ("tuning", "held-out")
DOCUMENTS_A_MAP = 12
QUOTE_CHARACTERS = 400
META = "(meta data) "


def source(name: str, data: bytes) -> Source:
    document = read_document(name, data)
    digest = text_digest(document.text)
    return Source(SourceCard(digest[:16], name, digest, "", about=document.about), document)


def half_of(text: str) -> str:
    return HALVES[int(text_digest(text), 16) % 2]


def items(sources: Sequence[Source], language: Language) -> Iterator[str]:
    atlas = survey(MapBuilder("Map", language), sources).atlas()
    labels = {node.id: node.label for node in atlas.graph.nodes}

    def told(what: str, item: Item) -> str:
        ground = item.sources[0]
        return f"{what}\n    {ground.name}: {one_line(ground.quote)[:QUOTE_CHARACTERS]}"

    for node in atlas.graph.nodes:
        if node.kind != "paper" or node.placeholder:
            yield told(f"node ({node.kind}) {node.label}", node)
    for edge in atlas.graph.edges:
        one, other = labels[edge.from_node], labels[edge.to_node]
        yield told(f"edge {one} | {edge.label or edge.kind} | {other}", edge)
    for event in atlas.timeline.events:
        yield told(f"event {event.time} {event.label}", event)


def rows(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def web_pages(data: Path) -> dict[str, list[str]]:
    pages = {}
    for row in (*rows(data / "claims/wice.jsonl"), *rows(data / "claims-extra/wice.jsonl")):
        first, *lines = row["evidence"][0].splitlines()
        if first.startswith(f"{META}TITLE: "):
            title = first.removeprefix(f"{META}TITLE: ")
            pages[title] = [line for line in lines if not line.startswith(META)]
    return pages


def articles(data: Path, *names: str) -> dict[str, list[str]]:
    paragraphs = defaultdict(list)
    for name in names:
        for row in rows(data / "questions" / name / "corpus.jsonl"):
            paragraphs[row["title"]].append(row["text"])
    return paragraphs


def mapped(texts: dict[str, list[str]], language: Language, half: str) -> Iterator[str]:
    read = [
        source(f"{title[:60].replace('/', ' ')}.md", "\n\n".join([f"# {title}", *lines]).encode())
        for title, lines in texts.items()
        if title.strip() and half_of(title) == half
    ]
    for at in range(0, len(read), DOCUMENTS_A_MAP):
        yield from items(read[at : at + DOCUMENTS_A_MAP], language)


def main(data: Path, half: str) -> None:
    folder = sorted((data / "documents" / "policy").iterdir())
    policy = items([source(path.name, path.read_bytes()) for path in folder], "zh")
    english = articles(data, "hotpotqa", "musique", "xquad_en")
    for name, size, drawn in (
        ("policy folder", 40, (each for each in policy if half_of(each) == half)),
        ("English web pages", 30, mapped(web_pages(data), "en", half)),
        ("English encyclopedia", 30, mapped(english, "en", half)),
        ("Chinese encyclopedia", 20, mapped(articles(data, "cmrc2018"), "zh", half)),
    ):
        every = list(drawn)
        kinds = {kind: sum(each.startswith(kind) for each in every) for kind in ("node", "edge")}
        print(f"\n{name}: {len(every)} items, {kinds['node']} nodes, {kinds['edge']} edges")
        for at, each in enumerate(random.Random(SEED).sample(every, min(size, len(every))), 1):
            print(at, each)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--half", choices=HALVES, default="held-out")
    given = parser.parse_args()
    main(given.data, given.half)
