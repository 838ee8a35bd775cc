"""Invented laws and papers, and short ways to edit and read a map."""

from factdesk.agents.maps.builder import MapBuilder
from factdesk.agents.maps.survey import survey
from factdesk.agents.readers.formats import read_document
from factdesk.contracts.maps.model import MAX_DEPTH
from factdesk.contracts.maps.rebuilding import items_of
from factdesk.contracts.sources import Source, SourceCard
from factdesk.contracts.values import text_digest

_ADOPTED = "2003年5月6日 第十届全国人民代表大会常务委员会第二次会议通过"
LAWS = {
    "old.md": f"""# 中华人民共和国渡运法

{_ADOPTED}

## 第一章 总则

第一条 为了保障渡运安全，根据宪法，制定本法。

第二条 本法自2004年1月1日起施行。1985年3月1日国务院发布的《渡口管理条例》同时废止。
""",
    "new.md": f"""# 中华人民共和国渡运法

{_ADOPTED}

2021年4月29日 第十三届全国人民代表大会常务委员会第九次会议修订

## 第一章 总则

第一条 为了保障渡运安全，根据宪法，制定本法。

第二条 本法所称渡运船舶，是指往返于两岸之间载运旅客的船舶。

第三条 码头的建设，适用《中华人民共和国码头法》。本法中十日的规定是指工作日。

第四条 本法自2021年9月1日起施行。
""",
    "quay.md": """# 中华人民共和国码头法

2010年8月2日 第十一届全国人民代表大会常务委员会第六次会议通过

## 第一章 总则

第一条 渡运船舶靠泊，依照《中华人民共和国渡运法》办理。

第二条 渡运船舶应当按时离港。码头不得拒绝渡运船舶避风。
""",
}


def source(name, text):
    document = read_document(name, text.encode())
    digest = text_digest(document.text)
    card = SourceCard(f"src_{digest[:8]}", name, digest, "2026-01-01", about=document.about)
    return Source(card, document)


def surveyed(files, language="en"):
    sources = [source(*file) for file in files.items()] if isinstance(files, dict) else files
    atlas = survey(MapBuilder("Title", language), sources).atlas()
    assert_sound(atlas)
    texts = {each.card.id: each.document.text for each in sources}
    for item in items_of(atlas):
        assert item.sources, item
        for ground in (g for g in item.sources if g.start is not None):
            assert texts[ground.source_id][ground.start : ground.end] == ground.quote
    return atlas


def assert_sound(atlas):
    graph, branches, events = atlas.graph, atlas.tree.nodes, atlas.timeline.events
    for items in (graph.nodes, graph.edges, branches, events):
        assert len({item.id for item in items}) == len(items)
    nodes = {node.id for node in graph.nodes}
    assert all({edge.from_node, edge.to_node} <= nodes for edge in graph.edges)
    depths = {None: 0}
    for branch in branches:  # a parent comes first, so there is no cycle
        depths[branch.id] = depths[branch.parent] + 1
    assert list(depths.values()).count(1) <= 1
    assert max(depths.values()) <= MAX_DEPTH
    assert [event.time for event in events] == sorted(event.time for event in events)


def relations(atlas):
    labels = {node.id: node.label for node in atlas.graph.nodes}
    return {(labels[e.from_node], e.label or e.kind, labels[e.to_node]) for e in atlas.graph.edges}


def relations_in(found, origin=None):
    """The same, of a map as the API gives it."""
    labels = {node["id"]: node["label"] for node in found["graph"]["nodes"]}
    return {
        (labels[edge["from_node"]], edge["label"] or edge["kind"], labels[edge["to_node"]])
        for edge in found["graph"]["edges"]
        if origin in (None, edge["origin"])
    }


def nodes_in(found):
    return {node["label"]: node for node in found["graph"]["nodes"]}


async def new_map(person, title="Vision", **more):
    return "/maps/" + (await person.do("POST", "/maps", {"title": title, **more}))["id"]


async def edit(person, path, view, *operations):
    return (await person.do("POST", f"{path}/{view}", {"operations": operations}))["results"]
