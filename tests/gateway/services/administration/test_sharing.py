async def test_a_link_shows_the_report_and_nothing_else_until_it_is_revoked(office, author):
    record = await author.finished()
    links = f"/records/{record.id}/shares"
    link = await author.do("POST", links)
    path, token = link["path"], link["path"].rpartition("/")[2]
    shown = await office.http.get(path)
    assert shown.json() == await author.get(f"/records/{record.id}/report")
    assert shown.headers["cache-control"] == "no-store"
    assert "made of stone" in (await office.http.get(f"{path}/export")).text
    assert (await office.http.get(f"{path}/export?format=docx")).content.startswith(b"PK")
    assert (await office.http.get(f"{path}/export?format=bundle")).status_code == 400
    as_token = {"Authorization": f"Bearer {token}"}
    assert (await office.http.get("/api/v1/records", headers=as_token)).status_code == 401
    assert token.lower().encode() not in office.on_disk()
    assert token not in (await author.ask("GET", links)).text
    await author.do("DELETE", f"{links}/{link['id']}")
    for gone in (path, f"{path}/export"):
        assert (await office.http.get(gone)).status_code == 404


async def test_who_may_share_and_when_a_link_ends(office, admin, author, editor, stranger):
    record, draft = await author.finished(), await stranger.draft("Why?")
    links = f"/records/{record.id}/shares"
    assert (await editor.refused("POST", links))[0] == 403
    assert (await stranger.refused("POST", links))[0] == 404
    assert await stranger.refused("POST", f"/records/{draft}/shares") == (409, "no_report")
    assert (await author.refused("POST", links, {"version": 99}))[0] == 404
    brief, lasting = [await author.do("POST", links, {"days": days}) for days in (1e-9, 1)]
    assert (await stranger.refused("DELETE", f"/records/{draft}/shares/{lasting['id']}"))[0] == 404
    assert [link["id"] for link in (await editor.get(links))["items"]] == [lasting["id"]]
    assert (await office.http.get(brief["path"])).status_code == 404
    assert (await office.http.get(lasting["path"])).status_code == 200
    await admin.do("PATCH", f"/users/{author.name}", {"disabled": True})
    assert (await office.http.get(lasting["path"])).status_code == 404


async def test_a_link_follows_the_record_unless_it_names_a_version(office, author):
    record = await author.finished()
    links, first = f"/records/{record.id}/shares", record.package_version
    made = [await author.do("POST", links, body) for body in ({}, {"version": first})]
    await author.do("POST", f"/records/{record.id}/run", {})
    await office.bench.drain()
    following, pinned = [(await office.http.get(link["path"])).json()["version"] for link in made]
    assert following > pinned == first


async def test_members_read_a_shared_library_and_only_its_owner_changes_it(
    office, admin, author, stranger, editor
):
    await admin.do("POST", "/groups", {"name": "team"})
    library_id, (bridge, tunnel) = await author.library()
    path = f"/libraries/{library_id}"
    assert (await author.refused("PUT", f"{path}/groups/team"))[0] == 404  # not their group
    for member in (author, stranger):
        await admin.do("PUT", f"/groups/team/members/{member.name}")
    assert (await stranger.refused("GET", path))[0] == 404
    await author.do("PUT", f"{path}/groups/team")

    [listed] = (await stranger.get("/libraries"))["items"]
    assert (listed["owner"], listed["shared_with"]) == (author.name, ["team"])
    assert "stone" in (await stranger.get(f"/sources/{bridge['id']}"))["text"]
    for method, target, options in [
        ("POST", f"{path}/documents", {"files": {"file": ("a.md", b"A.")}}),
        ("DELETE", f"{path}/documents/{bridge['document_id']}", {}),
        ("PUT", f"/sources/{bridge['id']}/policy", {"body": {"policy": {"limits": ["x"]}}}),
        ("PUT", f"{path}/groups/default", {}),
        ("DELETE", f"{path}/groups/team", {}),
    ]:
        assert await stranger.refused(method, target, **options) == (403, "not_owner"), target
        assert (await editor.refused(method, target, **options))[0] == 404, target
    await author.do("DELETE", f"{path}/documents/{tunnel['document_id']}")
    assert (await stranger.refused("GET", f"/sources/{tunnel['id']}"))[0] == 404

    record_id = await stranger.draft("bridge", library_ids=[library_id])
    office.bench.user = stranger.user
    await stranger.do("POST", f"/records/{record_id}/run", {})
    await office.bench.drain()
    await author.do("DELETE", f"{path}/groups/team")
    assert "made of stone" in (await stranger.ask("GET", f"/records/{record_id}/export")).text
    path, count = f"/records/{record_id}", "select count(*) from records"
    section = (await stranger.get(f"{path}/report"))["sections"][0]["id"]
    await author.upload(library_id, {"bridge.md": "The bridge is made of steel."})
    before = await office.rows(count)
    for way in ("run", "refresh", f"sections/{section}/rerun", "regenerate", "messages"):
        body = {"text": "Is the bridge old?"} if way == "messages" else {}
        assert await stranger.refused("POST", f"{path}/{way}", body) == (409, "library_unshared")
    assert await office.rows(count) == before
    assert (await stranger.get("/libraries"))["items"] == []
