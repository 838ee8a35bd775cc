import asyncio

from tests.gateway.services.maps.support import edit, new_map
from tests.postgres import on_both


async def test_an_empty_map_is_filled_read_exported_and_deleted(author):
    path = await new_map(author)
    results = await edit(
        author,
        path,
        "graph",
        {"op": "add_node", "label": "ViT", "kind": "method", "year": 2020},
        {"op": "add_edge", "from_node": "vit", "to_node": "Transformer", "kind": "extends"},
        {"op": "delete_node", "node": "nobody"},
    )
    assert [(r["result"], r["id"], r["created"], r["code"]) for r in results] == [
        ("added", "vit", [], ""),
        ("added", "vit--extends--transformer", ["transformer"], ""),
        ("failed", None, [], "not_found"),
    ]
    await edit(author, path, "tree", {"op": "add_path", "path": ["视觉", "分类"]})
    await edit(author, path, "timeline", {"op": "add", "label": "ViT", "time": 2020})
    whole = await author.get(path)
    assert [whole[count] for count in ("nodes", "edges", "branches", "events")] == [2, 1, 2, 1]
    assert {node["origin"] for node in whole["graph"]["nodes"]} == {"hand"}
    assert (await author.get(path, view="tree"))["graph"] is None
    for view, head in {"graph": "flowchart TD", "tree": "mindmap", "timeline": "timeline"}.items():
        reply = await author.ask("GET", path, params={"view": view, "format": "mermaid"})
        assert reply.text.splitlines()[0] == head
    file = await author.ask("GET", f"{path}/export", params={"format": "md"})
    assert file.text.count("```mermaid") == 3
    assert file.headers["Content-Disposition"].endswith(".map.md")
    assert (await author.do("PATCH", path, {"title": "Seeing"}))["title"] == "Seeing"
    assert [(m["title"], m["nodes"]) for m in (await author.get("/maps"))["items"]] == [
        ("Seeing", 2)
    ]
    await author.do("DELETE", path)
    assert await author.refused("GET", path) == (404, "not_found")


async def test_maps_are_guarded_as_records_are(office, author):
    stranger, editor = await office.hire("researcher-2"), await office.hire("editor-1", "editor")
    admin = await office.hire("admin-1", "admin")
    record_id = await author.draft("What is new?")
    batch = {"operations": [{"op": "add_node", "label": "A"}]}
    for path in (await new_map(author), f"/maps/{record_id}"):
        changes = [
            ("POST", f"{path}/graph", batch),
            ("POST", f"{path}/dive", {"node": "A"}),
            ("POST", f"{path}/rebuild", None),
            ("PATCH", path, {"title": "Mine"}),
            ("DELETE", path, None),
        ]
        for call in (*changes, ("GET", path), ("GET", f"{path}/export")):
            assert await stranger.refused(*call) == (404, "not_found")
        for call in changes:
            assert await editor.refused(*call) == (403, "forbidden")
        await admin.do("POST", f"{path}/graph", batch)
        seen = await editor.get(path)
        assert (seen["nodes"], seen["may_edit"]) == (1, False)
    assert await stranger.refused("GET", f"/records/{record_id}/map") == (404, "not_found")
    assert (await stranger.get("/maps"))["items"] == []


@on_both
async def test_edits_made_at_once_all_land(author):
    path = f"/maps/{await author.draft('What is new?')}"
    await asyncio.gather(
        *(edit(author, path, "graph", {"op": "add_node", "label": f"n{n}"}) for n in range(8))
    )
    found = await author.get(path)
    assert (found["nodes"], found["revision"]) == (8, 8)


async def test_the_list_pages_newest_first(author):
    for title in "abc":
        await new_map(author, title)
    first = await author.get("/maps", limit=2)
    rest = await author.get("/maps", limit=2, cursor=first["next_cursor"])
    assert [each["title"] for each in first["items"] + rest["items"]] == ["c", "b", "a"]
    assert rest["next_cursor"] is None
    assert await author.refused("GET", "/maps?cursor=x") == (400, "bad_cursor")


async def test_a_quote_added_by_hand_is_checked_against_its_source(office, author):
    _, (document,) = await author.library({"a.md": "The bridge opened in 2019. It is long."})
    path, stranger = await new_map(author), await office.hire("researcher-2")

    def citing(**reference):
        return {"op": "add_node", "label": "Bridge", "sources": [reference]}

    results = await edit(
        author,
        path,
        "graph",
        citing(source_id=document["id"], quote="It is long."),
        citing(source_id=document["id"], quote="It is short."),
        citing(source_id=document["id"], start=5, end=5000),
        citing(name="x", url="javascript:alert(1)"),
    )
    assert [r["code"] for r in results] == ["", "bad_quote", "bad_span", "bad_input"]
    (ground,) = (await author.get(path))["graph"]["nodes"][0]["sources"]
    assert (ground["name"], ground["start"], ground["end"]) == ("a.md", 27, 38)
    theirs = await edit(
        stranger, await new_map(stranger), "graph", citing(source_id=document["id"])
    )
    assert theirs[0]["code"] == "not_found"


async def test_a_malformed_request_is_refused_whole(author):
    path = await new_map(author)
    for view, body in (
        ("graph", {"operations": [{"op": "explode"}]}),
        ("graph", {"operations": [{"op": "add_node", "lable": "typo"}]}),
        ("tree", {"operations": [{"op": "add", "label": "a"}] * 2001}),
        ("dive", {"node": ""}),
    ):
        assert await author.refused("POST", f"{path}/{view}", body) == (400, "bad_input")


async def test_an_empty_map_has_nothing_to_be_rebuilt_from(author):
    path = await new_map(author)
    assert await author.refused("POST", f"{path}/rebuild") == (409, "nothing_to_build")


async def test_the_alias_table_is_each_users_own(office, author):
    async def table(person):
        return {each["name"]: each for each in (await person.get("/map-aliases"))["items"]}

    assert {"ViT", "Transformer", "BERT", "T5", "ResNet", "CLIP", "Swin", "MAE", "DiT"} <= set(
        await table(author)
    )
    await author.do("PUT", "/map-aliases", {"name": "SAM", "titles": ["Segment Anything"]})
    await author.do("PUT", "/map-aliases", {"name": "MAE", "titles": ["Errors"], "year": 2005})
    await author.do("DELETE", "/map-aliases?name=clip")
    mine, theirs = await table(author), await table(await office.hire("researcher-2"))
    assert ("SAM" in mine, "CLIP" in mine, mine["MAE"]["year"]) == (True, False, 2005)
    assert ("SAM" in theirs, "CLIP" in theirs, theirs["MAE"]["year"]) == (False, True, 2021)
    assert await author.refused("DELETE", "/map-aliases?name=clip") == (404, "not_found")
