import json
from typing import get_args

from factdesk.gateway.cli.list import SORTS
from factdesk.store.listing import Sort
from tests.agents.runtime.scripted import finished, planned


async def test_keeping_records(office, factdesk):
    done, plan = await finished(office.bench, topic="桥梁 100%"), await planned(office.bench)
    assert get_args(Sort) == SORTS
    found = await factdesk("list", "--search", "桥 %", "--since", "2020-01-01", "--json")
    assert json.loads(found)["id"] == done.id
    assert "no date" in await factdesk("list", "--until", "soon", status=2)
    assert "archive it instead" in await factdesk("delete", done.id, status=1)
    await factdesk("delete", plan.id)
    await factdesk("archive", done.id)
    assert await factdesk("list") == ""
    assert "records: 1" in await factdesk("diagnostics", "--all")
    await factdesk("archive", done.id, "--undo")

    path = (await factdesk("share", done.id, "--days", "1")).strip()
    assert (await office.http.get(path)).is_success
    await factdesk("share", done.id, "--revoke", (await factdesk("share", done.id, "--list"))[:20])
    assert (await office.http.get(path)).status_code == 404

    source = (await office.bench.report(done)).sources[0].id
    assert f"rewrites  {done.id}" in await factdesk("purge", source, "--keep-copies")
    assert await factdesk("purge", "--list") == ""
    assert "reason" in await factdesk("purge", source, "--yes", status=2)
    await factdesk("purge", source, "--yes", "--reason", "Asked for.", "--keep-copies")
    await factdesk("purge", done.id, "--yes", "--reason", "Asked for.")
    assert (await factdesk("purge", "--list")).count("Asked for.") == 2


async def test_keeping_people(office, factdesk, author):
    assert "last admin" in await factdesk("user", "disable", office.bench.user.name, status=1)
    await factdesk("user", "role", author.name, "editor")
    await factdesk("group", "add", "政策组")
    await factdesk("group", "join", "政策组", author.name)
    told = await factdesk("group", "allow", "政策组", "--model", "none", "--runs-per-day", "5")
    assert "models none; 5 runs per day" in told
    library_id = await office.bench.library({})
    await factdesk("group", "share", "政策组", "library")
    assert library_id in await factdesk("group", "list")
    me = await author.get("/me")
    assert (me["role"], me["allowances"][0]["runs_per_day"]) == ("editor", 5)
    assert (await author.get(f"/libraries/{library_id}"))["shared_with"] == ["政策组"]

    further = (await factdesk("user", "issue", author.name, "--days", "7")).strip()
    first = (await factdesk("user", "tokens", author.name)).split()[0]
    await factdesk("user", "revoke", author.name, first)
    assert (await author.refused("GET", "/me"))[0] == 401
    assert (await office.desk.accounts.authenticate(further)).id == author.user.id
    await factdesk("user", "disable", author.name)
    assert f"disabled  {author.name}" in await factdesk("user", "list")
