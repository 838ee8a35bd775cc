"""A record's map agrees with its decisions and its sources, and with itself."""

from tests.agents.runtime.scripted import FILES
from tests.gateway.services.maps.support import nodes_in, relations_in

BRIDGE, TUNNEL = FILES.values()
WOOD, DATED = "The bridge is made of wood.", "The tunnel opened in 1931."


def labels(found):
    views = (found["graph"]["nodes"], found["tree"]["nodes"], found["timeline"]["events"])
    return [{item["label"] for item in view} for view in views]


async def edited(author, record, view, **operation):
    reply = await author.do("POST", f"/maps/{record.id}/{view}", {"operations": [operation]})
    assert reply["results"][0]["result"] != "failed", reply
    return labels(await author.get(f"/records/{record.id}/map"))


async def test_the_map_shows_which_side_was_chosen(office, author):
    record, editor = (
        await author.finished(FILES | {"bridge-2.md": WOOD}),
        await office.hire("ed", "editor"),
    )
    report = await author.get(f"/records/{record.id}/report")
    side = [side["text"] for side in report["conflicts"][0]["sides"]].index(BRIDGE) + 1
    await editor.decide(record, "choose_side", item=report["open_items"][0]["key"], side=side)
    await office.bench.drain()
    found = await author.get(f"/records/{record.id}/map")
    assert (f"[Chosen] {BRIDGE}", "was chosen over", f"[Set aside] {WOOD}") in relations_in(found)


async def test_a_claim_whose_source_was_withdrawn_is_no_longer_checked(author):
    record = await author.finished()
    path, library = (
        f"/records/{record.id}/map",
        f"/libraries/{record.task.library_ids[0]}/documents",
    )
    assert nodes_in(await author.get(path))[BRIDGE]["origin"] == "claim"
    for document, text in zip((await author.get(library))["items"], FILES.values(), strict=True):
        await author.do("DELETE", f"{library}/{document['document_id']}")
        nodes = nodes_in(await author.get(path))
        assert text not in nodes and nodes[f"[Source changed] {text}"]["origin"] == "source"


async def test_a_deleted_sentence_that_a_user_has_noted_on_is_theirs_alone(office, author):
    record = await author.finished()
    await edited(author, record, "graph", op="update_node", node=BRIDGE, description="Ask Works.")
    report = await author.get(f"/records/{record.id}/report")
    edits = [{"op": "delete_sentence", "id": report["sections"][0]["sentences"][0]["id"]}]
    body = {"package_digest": report["digest"], "edits": edits}
    await author.do("PATCH", f"/records/{record.id}/draft", body)
    await office.bench.drain()
    node = nodes_in(await author.get(f"/records/{record.id}/map"))[BRIDGE]
    assert (node["origin"], node["description"]) == ("hand", "Ask Works.")


async def test_an_edit_in_any_view_shows_in_all_three_and_outlasts_a_rebuild(author):
    record, name = await author.finished(FILES | {"tunnel.md": DATED}), DATED
    for view, op, field in (
        ("graph", "update_node", "node"),
        ("tree", "update", "node"),
        ("timeline", "update", "event"),
    ):
        views = await edited(author, record, view, op=op, label=f"By {view}", **{field: name})
        assert all(f"By {view}" in each and name not in each for each in views), view
        name = f"By {view}"
    views = await edited(author, record, "graph", op="add_node", label="Ferry", year=1900)
    assert all("Ferry" in each for each in views)
    await edited(author, record, "tree", op="delete", node=name)
    await edited(author, record, "graph", op="delete_node", node="Ferry")
    views = labels(await author.do("POST", f"/maps/{record.id}/rebuild"))
    assert not {name, DATED, "Ferry"} & set.union(*views)


async def test_deleting_a_heading_of_the_tree_leaves_the_graph(author):
    record = await author.finished()
    graph, tree, _ = await edited(author, record, "tree", op="delete", node="Sources")
    assert {"bridge", "tunnel"} <= graph and "Sources" not in tree
