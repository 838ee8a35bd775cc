import gzip
import json

import pytest

from factdesk.agents.maps import survey
from factdesk.agents.maps.builder import MapBuilder
from factdesk.agents.maps.building import MapBuilds
from factdesk.contracts import work
from factdesk.contracts.maps.model import Ground
from factdesk.contracts.maps.snapshots import continued, snapshot_of
from factdesk.contracts.maps.tree import ROOT
from factdesk.contracts.review import Verdict
from factdesk.contracts.task import Task
from factdesk.gateway.services.listing import Listing
from factdesk.gateway.services.maps.maps import Maps
from factdesk.gateway.services.purges import Purges
from factdesk.gateway.services.transfers import Transfers
from factdesk.gateway.transfer.opening import Unsound
from factdesk.store import records
from tests.agents.runtime.scripted import FILES, PLAN, check, scripted_bench
from tests.gateway.services.maps.support import (
    LAWS,
    edit,
    new_map,
    nodes_in,
    relations,
    relations_in,
)
from tests.gateway.transfer.packs import Opened
from tests.paths import RELEASED

OLD_DATABASE = RELEASED / "database_0005.db.gz"
BRIDGE, TUNNEL = FILES.values()
SECRET = {
    "bridge-zanzibar.md": "# Zanzibar Quorum Ledger\n\n"
    "Xylophone mortar holds the quixotic arches together since 1931.",
    "tunnel.md": TUNNEL,
}


async def purge(office, source_id):
    admin = await office.hire("admin-1", "admin")
    await Purges(office.db).document(admin.user, source_id, "asked", copies=True)


async def test_a_record_has_its_checked_claims_on_its_map_and_no_others(office, author):
    async def doubt_the_tunnel(request, job):
        doubted = {s.id for s in request.draft.sentences() if "tunnel" in s.text}
        verdicts = (await check(request, job)).verdicts
        return work.Checked(
            tuple(
                Verdict(v.sentence_id, "unknown", "", "") if v.sentence_id in doubted else v
                for v in verdicts
            )
        )

    office.bench.handlers["fact_checker"] = doubt_the_tunnel
    found = await author.get(f"/records/{(await author.finished()).id}/map")
    assert relations_in(found) == {(BRIDGE, "rests on", "bridge")}
    assert [ground["quote"] for ground in nodes_in(found)[BRIDGE]["sources"]] == [BRIDGE]
    assert [b["label"] for b in found["tree"]["nodes"]][1:] == [
        "bridge",
        BRIDGE,
        "Sources",
        "bridge",
    ]


@pytest.mark.sqlite_only
async def test_a_record_of_the_first_release_has_a_map_with_its_conflict(tmp_path):
    (tmp_path / "factdesk.db").write_bytes(gzip.decompress(OLD_DATABASE.read_bytes()))
    async with scripted_bench(tmp_path) as desk:
        accounts = desk.desk.accounts
        user = await accounts.authenticate(await accounts.replace_token("editor"))
        signed = (await Listing(desk.db).page(user, 10))[0][-1]
        found = relations(await Maps(desk.desk).get(user, signed.id))
    assert (TUNNEL, "rests on", "tunnel") in found
    assert [b for _, kind, b in found if kind == "was chosen over"] == [f"[Set aside] {BRIDGE}"]


async def test_snapshots_stream_and_the_last_is_the_map(office, author):
    record = await author.finished()
    told = [json.loads(e.data) for e in await office.bench.events(record) if e.type == "map"]
    assert [snapshot["stage"] for snapshot in told] == ["sources"] * 3 + ["checked"]
    found = await author.get(f"/records/{record.id}/map")
    assert [n["id"] for n in told[-1]["nodes"]] == [n["id"] for n in found["graph"]["nodes"]]
    assert told[-1]["total_edges"] == found["edges"] == 2
    assert [b["id"] for b in told[-1]["branches"]] == [b["id"] for b in found["tree"]["nodes"]]


async def test_all_three_views_grow_though_two_searches_end_at_once(office, author):
    record = await author.finished(
        {"bridge.md": LAWS["new.md"], "tunnel.md": LAWS["quay.md"]},
    )
    told = [json.loads(e.data) for e in await office.bench.events(record) if e.type == "map"]
    sizes = [[len(each[part]) for part in ("nodes", "branches", "events")] for each in told[:3]]
    assert sizes == [[1, 3, 1], [2, 5, 2], [2, 5, 4]]
    labels = {branch["id"]: branch["label"] for branch in told[1]["branches"]}
    assert {(labels.get(b["parent"]), b["label"]) for b in told[1]["branches"]} > {
        ("bridge", "渡运法（2021）"),
        ("tunnel", "码头法（2010）"),
    }


def test_a_large_snapshot_keeps_the_top_of_the_tree_and_the_newest_events():
    builder, ground = MapBuilder("Title", "en"), Ground("a source")
    for at in range(100):
        builder.branch(builder.branch(ROOT, f"part {at // 5}"), f"leaf {at}", [ground])
        builder.event(str(1900 + at), "Built", ground)
    first = snapshot_of(builder.atlas(), "sources")
    for told in (first, continued(first, first)):
        assert [len(told.branches), told.total_branches, told.total_events] == [60, 121, 100]
        assert sum(branch.parent == ROOT for branch in told.branches) == 20
        assert (told.events[0].time, told.events[-1].time) == ("1960", "1999")


async def test_a_name_in_the_question_is_a_topic_as_a_whole(office):
    bench = office.bench
    files = {name: f"The New Gull School built the {name[:-3]}." for name in FILES}
    task = Task("Who taught at the New Gull School?", library_ids=(await bench.library(files),))
    record = await office.desk.records.create(bench.user, task)
    async with office.db.write() as connection:
        await records.set_plan(connection, record.id, PLAN)
    await office.desk.runs.start(bench.user, record.id)
    await bench.drain()
    found = await Maps(office.desk).get(bench.user, record.id)
    assert [n.label for n in found.graph.nodes if n.kind == "concept"] == ["New Gull School"]


async def test_a_fault_in_drawing_does_not_fail_the_run(office, author, monkeypatch):
    monkeypatch.setattr(survey, "works_of", lambda _: 1 / 0)
    record = await author.finished()
    assert record.status == "completed"
    assert "map" not in {event.type for event in await office.bench.events(record)}


async def test_a_map_follows_its_report_and_keeps_hand_edits(office, author):
    record = await author.planned()
    path = f"/maps/{record.id}"
    await edit(author, path, "graph", {"op": "add_node", "label": "Ferry"})
    await author.do("POST", f"/records/{record.id}/run", {})
    await office.bench.drain()
    await edit(author, path, "graph", {"op": "delete_node", "node": TUNNEL})
    revision = (await author.get(path))["revision"]
    again = await author.do("POST", f"{path}/rebuild")
    assert set(nodes_in(again)) == {"Ferry", BRIDGE, "bridge", "tunnel"}
    assert again["revision"] == revision
    await author.do("DELETE", path)
    assert set(nodes_in(await author.get(path))) == {BRIDGE, TUNNEL, "bridge", "tunnel"}


async def test_deleting_a_record_deletes_its_map(office, author):
    record = await author.planned()
    await edit(author, f"/maps/{record.id}", "graph", {"op": "add_node", "label": "Ferry"})
    assert await office.rows("SELECT id FROM maps") == [(record.id,)]
    await author.do("DELETE", f"/records/{record.id}")
    assert await office.rows("SELECT id FROM maps") == []


async def test_a_map_is_made_only_from_libraries_that_its_owner_may_read(office, author):
    library_id, _ = await author.library(LAWS)
    stranger, body = await office.hire("researcher-2"), {"title": "法", "library_ids": [library_id]}
    assert await stranger.refused("POST", "/maps", body) == (404, "not_found")
    found = await author.do("POST", "/maps", body)
    assert ("渡运法（2021）", "修订", "渡运法（2003）") in relations_in(found)


async def test_a_purge_takes_a_sources_words_out_of_every_map(office, author):
    record = await author.finished(SECRET)
    library = await new_map(author, library_ids=record.task.library_ids)
    quoting, paths = await new_map(author), (f"/maps/{record.id}", library)
    secret = nodes_in(await author.get(library))["Zanzibar Quorum Ledger"]
    source_id = secret["sources"][0]["source_id"]
    for path in paths:
        link = {"op": "add_edge", "from_node": "Mine", "to_node": secret["id"], "kind": "uses"}
        await edit(author, path, "graph", link)
        await edit(author, path, "tree", {"op": "add", "label": "Note", "parent": secret["label"]})
    sentence = SECRET["bridge-zanzibar.md"].splitlines()[-1]
    cited = [{"source_id": source_id, "quote": sentence}]
    await edit(
        author,
        quoting,
        "graph",
        {"op": "add_node", "label": sentence},
        {"op": "add_node", "label": "Mine", "description": f"See: {sentence}", "sources": cited},
        {"op": "add_node", "label": secret["label"]},
        {"op": "delete_node", "node": secret["label"]},
    )
    await purge(office, source_id)

    stored = str(await office.rows("SELECT * FROM maps")).lower()
    after = [await author.get(path) for path in (*paths, quoting)]
    for word in ("zanzibar", "quorum", "xylophone", "quixotic"):
        assert word not in stored + json.dumps(after).lower()
    assert all("Mine" in nodes_in(found) for found in after)
    for found in after[:2]:
        assert "tunnel" in nodes_in(found)
        assert "Note" in {branch["label"] for branch in found["tree"]["nodes"]}
        assert len(relations_in(found, "hand")) == 1


async def test_a_build_that_a_purge_overtakes_is_not_stored(office, author, monkeypatch):
    record, build = await author.finished(SECRET), MapBuilds.from_record
    source_id = next(s.id for s in (await office.bench.report(record)).sources if "zanz" in s.name)

    async def overtaken(*given, **named):
        atlas = await build(*given, **named)
        await purge(office, source_id)
        return atlas

    with monkeypatch.context() as patched:
        patched.setattr(MapBuilds, "from_record", overtaken)
        assert (await author.ask("GET", f"/maps/{record.id}")).status_code == 503
    assert await office.rows("SELECT id FROM maps") == []
    assert set(nodes_in(await author.get(f"/maps/{record.id}"))) == {TUNNEL, "tunnel"}


@pytest.fixture
async def packed(office, author):
    record, transfers = await author.finished(), Transfers(office.db, office.desk.runs)
    path, plain = f"/maps/{record.id}", await transfers.pack(author.user, record.id)
    source_id = nodes_in(await author.get(path))["bridge"]["sources"][0]["source_id"]
    assert await transfers.pack(author.user, record.id) == plain
    await edit(
        author,
        path,
        "graph",
        {
            "op": "add_node",
            "label": "Stone",
            "sources": [{"source_id": source_id, "quote": "stone"}],
        },
        {"op": "update_node", "node": "bridge", "description": "Worth a visit."},
        {"op": "delete_node", "node": TUNNEL},
    )
    return transfers, await transfers.pack(author.user, record.id)


async def test_hand_edits_travel_in_a_pack_and_in_a_pack_of_that(office, packed):
    (transfers, data), other = packed, await office.hire("researcher-2")
    first = await transfers.unpack(other.user, data)
    await office.desk.runs.cancel(other.user, first.id)
    second = await transfers.unpack(other.user, await transfers.pack(other.user, first.id))
    await office.bench.drain()
    nodes = nodes_in(await other.get(f"/records/{second.id}/map"))
    assert set(nodes) == {"Stone", BRIDGE, "bridge", "tunnel"}
    bridge, (ground,) = nodes["bridge"], nodes["Stone"]["sources"]
    assert (bridge["description"], bridge["origin"]) == ("Worth a visit.", "source")
    text = (await other.get(f"/sources/{ground['source_id']}"))["text"]
    assert text[ground["start"] : ground["end"]] == "stone"


async def test_a_forged_map_arrives_as_by_hand_or_is_refused(author, packed):
    transfers, opened = packed[0], Opened(packed[1])
    node = opened.record["map"]["graph"]["nodes"][-1]
    node["origin"], node["sources"][0]["quote"] = "claim", "paper"
    record = await transfers.unpack(author.user, opened.sealed())
    arrived = nodes_in(await author.get(f"/records/{record.id}/map"))["Stone"]
    assert (arrived["origin"], arrived["sources"][0]["source_id"]) == ("hand", "")

    node = {"id": "a", "label": "A"}
    edge = {"id": "e", "from_node": "a", "to_node": "b", "kind": "uses"}
    for broken in (
        {"graph": {"nodes": [node, node]}},
        {"graph": {"nodes": [node], "edges": [edge]}},
        {"graph": {"nodes": [node | {"url": "javascript:alert(1)"}]}},
        {"graph": {"nodes": [node | {"edited": ["origin"]}]}},
        {"graph": {"nodes": [node | {"description": "\0"}]}},
        {"tree": {"nodes": [node | {"parent": "a"}]}},
        {"timeline": {"events": [node | {"time": "2020 : x"}]}},
        [],
    ):
        opened = Opened(packed[1])
        opened.record["map"] = broken
        with pytest.raises(Unsound, match="map"):
            await transfers.unpack(author.user, opened.sealed())
