import html
import json
import re

from tests.agents.runtime.scripted import finished, scripted_bench, started
from tests.agents.sources import scholarly
from tests.agents.sources.support import services_at
from tests.gateway.pages.conftest import Site
from tests.gateway.services.maps.support import LAWS

HOSTILE = "<img src=x onerror=alert(1)>\"'"


async def new_map(visitor, title="Pebbles", **edits):
    path = "/maps/" + (await visitor.post("/api/v1/maps", json={"title": title})).json()["id"]
    for view, operations in edits.items():
        reply = await visitor.post(f"/api/v1{path}/{view}", json={"operations": operations})
        assert "failed" not in [each["result"] for each in reply.json()["results"]]
    return path


async def text_of(visitor, path, **query):
    reply = await visitor.get(path, params=query)
    assert reply.status_code == 200, path
    return reply.text


async def test_a_new_user_meets_empty_states_and_nobody_elses_map(site):
    author, other = await site.signed_in("author"), await site.signed_in("other")
    assert "No maps of your own yet" in await text_of(author, "/maps")
    path = await new_map(author)
    for view, words in [("graph", "No nodes"), ("tree", "No branches"), ("timeline", "No dated")]:
        assert words in await text_of(author, path, view=view)
    assert "Attention" in await text_of(author, "/maps/aliases")

    assert "Pebbles" not in await text_of(other, "/maps")
    for address in (path, f"{path}/item?part=node&item=a", f"/research{path[5:]}/map"):
        assert (await other.get(address)).status_code == 404
    assert (await author.get(f"{path}/item?part=node&item=a")).status_code == 404
    assert (await author.get(f"{path}?view=pie")).status_code == 400


async def test_every_view_and_panel_shows_hostile_words_as_text(site):
    author = await site.signed_in("author", **{"Accept-Language": "zh"})
    words = {"label": HOSTILE, "description": HOSTILE, "sources": [{"name": HOSTILE}]}
    edge = {"op": "add_edge", "from_node": HOSTILE, "to_node": "C++", "kind": "uses"}
    path = await new_map(
        author,
        HOSTILE,
        graph=[{"op": "add_node", **words}, edge | words],
        tree=[{"op": "add", "examples": [HOSTILE], **words}],
        timeline=[{"op": "add", "time": "2023年9月5日", **words}],
    )
    stored = (await author.get(f"/api/v1{path}")).json()
    first = {
        "node": stored["graph"]["nodes"],
        "edge": stored["graph"]["edges"],
        "branch": stored["tree"]["nodes"],
        "event": stored["timeline"]["events"],
    }
    pages = [await text_of(author, path, view=view) for view in ("graph", "tree", "timeline")]
    panels = [
        await text_of(author, f"{path}/item", part=part, item=items[0]["id"])
        for part, items in first.items()
    ]
    for page in (*pages, *panels, await text_of(author, "/maps")):
        assert "<img src=x" not in page and HOSTILE in html.unescape(page)
    assert all("手工添加" in panel for panel in panels) and "9月5日" in pages[2]
    drawing = json.loads(html.unescape(re.search('data-drawing="([^"]+)"', pages[0])[1]))
    assert [(n["label"], n["placeholder"]) for n in drawing["nodes"]] == [
        (HOSTILE, False),
        ("C++", True),
    ]


async def test_a_branch_is_offered_no_parent_that_hangs_under_it(site):
    author = await site.signed_in("author")
    paths = [["root", "a", "b", "c"], ["root", "d", "e"]]
    path = await new_map(author, tree=[{"op": "add_path", "path": each} for each in paths])
    panel = await text_of(author, f"{path}/item", part="branch", item="a")
    assert re.findall(r'<option value="(\w+)"', panel) == ["root", "d", "e"]
    assert 'id="move"' not in await text_of(author, f"{path}/item", part="branch", item="root")


async def test_a_records_map_links_to_the_passage_and_an_editor_only_reads(site):
    record = await finished(site.bench)
    owner, editor = await site.signed_in(), await site.signed_in("editor", "editor")
    nodes = (await owner.get(f"/api/v1/maps/{record.id}")).json()["graph"]["nodes"]
    claim = next(node for node in nodes if node["kind"] == "claim")
    at = claim["sources"][0]
    for visitor in (owner, editor):
        page = await text_of(visitor, f"/research/{record.id}/map")
        panel = await text_of(visitor, f"/maps/{record.id}/item", part="node", item=claim["id"])
        assert f"/sources/{at['source_id']}?start={at['start']}&amp;end={at['end']}" in panel
        assert ("data-operation" in page, "data-operation" in panel) == (visitor is owner,) * 2


async def test_a_running_records_page_shows_its_snapshot_beside_the_hand_edits(site):
    record = await started(site.bench, {"bridge.md": LAWS["new.md"], "tunnel.md": LAWS["quay.md"]})
    owner, path = await site.signed_in(), f"/research/{record.id}/map"
    operations = [{"op": "add_path", "path": ["Mine", "Ferries"]}]
    await owner.post(f"/api/v1/maps/{record.id}/tree", json={"operations": operations})
    assert "No dated events" in await text_of(owner, path, view="timeline")
    await site.bench.drain(until="writer")
    graph, tree, timeline = [
        await text_of(owner, path, view=view) for view in ("graph", "tree", "timeline")
    ]
    assert "渡运法（2021）" in graph and "has not been checked yet" in graph
    assert (tree.count("data-sketched"), tree.count('role="treeitem"')) == (5, 7)
    assert tree.count('aria-level="1"') == 1 and "Ferries" in tree
    assert timeline.count("data-sketched") == 4
    await site.bench.drain()
    tree = await text_of(owner, path, view="tree")
    assert "data-sketched" not in tree and "data-events" not in tree and "Ferries" in tree


async def test_a_deep_dive_says_how_sure_its_match_is(tmp_path):
    title = "A Mesh Is All It Takes"
    async with (
        scholarly.Scholarly() as services,
        scripted_bench(tmp_path, **services_at(services)) as bench,
    ):
        paper = scholarly.scholar("s1", title, "We propose a sieve.", year=2019)
        services.routes["/s2/paper/search"] = {"total": 1, "data": [paper]}
        author = await Site(bench).signed_in("author")
        await author.put("/api/v1/map-aliases", json={"name": "sieve", "titles": [title]})
        for label, sureness in [("sieve", "A sure match"), ("rake", "A doubtful match")]:
            path = await new_map(author, graph=[{"op": "add_node", "label": label}])
            await author.post(f"/api/v1{path}/dive", json={"node": label, "year": 2019})
            panel = await text_of(author, f"{path}/item", part="node", item=label)
            assert sureness in panel and title in panel and "We propose a sieve." in panel
