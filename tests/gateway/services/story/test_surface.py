"""The routes and the command."""

import asyncio
import sys

import pytest

from factdesk.gateway.cli import main
from factdesk.gateway.services.story.reviews import StoryReviews
from tests.gateway.services.administration.office import open_office

OFF = (409, "supervisor_off")


@pytest.fixture
async def office(tmp_path):
    async with open_office(tmp_path) as opened:
        yield opened


async def test_off_on_and_off_again(office):
    me, other = await office.hire("one", "editor"), await office.hire("two")
    record = await me.finished()
    assert (await me.get("/supervisor"))["enabled"] is False
    assert await me.refused("POST", "/supervisor/reviews", {}) == OFF
    assert await me.refused("GET", "/story-graph/search?query=bridge") == OFF

    limits = (await me.do("PUT", "/supervisor", {"enabled": True}))["limits"]
    assert list(limits.values()) == [240, 1, 50, 8000, 1000]
    plan = await me.do("POST", "/supervisor/plans", {"name": "每日"})
    started = await me.ask("POST", "/supervisor/reviews", {})
    path = f"/supervisor/reviews/{started.json()['id']}"
    assert (started.status_code, (await me.get(path))["status"]) == (202, "queued")
    await StoryReviews(office.desk).finish(me.user, started.json()["id"])
    assert (await me.get(path))["sources_read"] == 3
    first = await me.get("/story-graph/search", query="bridge", limit=2)
    rest = await me.get("/story-graph/search", query="bridge", cursor=first["next_cursor"])
    assert (
        first["items"] + rest["items"]
        == (await me.get("/story-graph/search", query="bridge"))["items"]
    )
    item = f"/story-graph/items/{first['items'][0]['id']}"
    assert (await me.get(f"{item}/context"))["coverage"]["complete"]
    assert (await me.get(f"/records/{record.id}/feedback"))["summary"]["basis"] == "inference"

    await other.do("PUT", "/supervisor", {"enabled": True})
    for theirs in (path, f"{path}/findings", item, f"/records/{record.id}/feedback"):
        assert (await other.refused("GET", theirs))[0] == 404
    assert (await other.refused("DELETE", f"/supervisor/plans/{plan['id']}"))[0] == 404

    for query in ("limit=51", "cursor=x", "types=gossip", "time_from=soon", "query=" + "x" * 1001):
        assert (await me.refused("GET", f"/story-graph/search?{query}"))[0] == 400
    for query in ("%", "_", '"a" OR *', "the", "\x00"):
        assert (await me.get("/story-graph/search", query=query))["items"] == []
    for method, where, body in (
        ("PUT", "/supervisor", {"limits": {"page_size": 0}}),
        ("PUT", "/supervisor", {"period": {"start": "2025-02-01", "end": "2025-01-01"}}),
        ("POST", "/supervisor/plans", {"interval_minutes": 0}),
        ("POST", "/supervisor/plans", {"next_at": "0001-01-01T00:00:00Z"}),
        ("POST", "/story-graph/items", {"type": "event", "kind": "claim", "title": "x"}),
        ("PATCH", item, {"title": " "}),
    ):
        assert (await me.refused(method, where, body))[0] == 400
    assert (await me.refused("POST", f"{path}/pause"))[0] == 409

    await me.do("PUT", "/supervisor", {"enabled": False})
    assert await me.refused("GET", item) == OFF
    assert (await me.get("/supervisor/plans"))["items"] == [plan]
    assert len((await me.get("/supervisor/reviews"))["items"]) == 1
    await me.do("PUT", "/supervisor", {"enabled": True})
    assert await me.get(item) == first["items"][0]


async def test_the_command(me, monkeypatch, capsys):
    monkeypatch.setenv("FACTDESK_HOME", str(me.desk.settings.home))
    if me.url:
        monkeypatch.setenv("FACTDESK_DATABASE_URL", me.url)

    async def supervisor(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["factdesk", "supervisor", *arguments])
        code = await asyncio.to_thread(main._run)
        out, err = capsys.readouterr()
        assert code == status, err
        return err if status else out

    record = await me.record()
    await me.decide(record, "return", "Too short.")
    await supervisor("off")
    assert "turn it on" in await supervisor("review", status=1)
    assert "page_size" in await supervisor("on", "--page-size", "0", status=2)
    await supervisor("on", "--days", "7")
    assert "on  everything, the last 7 days" in await supervisor()
    assert (await supervisor("review")).splitlines()[1] == "    Reason: Too short."
    assert await supervisor("review") == ""
    assert "Too short." in await supervisor("search", "bridge", "--type", "decision")
    assert "because: Too short." in await supervisor("show", record.id)
    await supervisor("suggestions", "--dismiss", (await supervisor("suggestions")).split()[0])
    assert await supervisor("suggestions") == ""
    plan = (await supervisor("plan", "--every", "60")).strip()
    await supervisor("plan", "--id", plan, "--pause")
    assert "every 60 min  paused" in await supervisor("plans")
    assert (await supervisor("log")).count("completed") == 2
