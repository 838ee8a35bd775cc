"""The official client against /mcp."""

import asyncio
import json
from itertools import cycle

import httpx
import jsonschema

from factdesk.gateway.mcp import research
from factdesk.gateway.mcp.toolbox import TOOLS
from factdesk.gateway.services.story.reviews import StoryReviews
from tests.agents.runtime.scripted import finished, started
from tests.agents.sources.stand_ins import Said
from tests.gateway.mcp.gateway import (
    TITLE,
    gateway,
    mcp_over_http,
    refusal,
    settings_for,
    tool_names,
    use,
    with_one_paper,
)

ACCEPT = {"Accept": "application/json, text/event-stream"}
LISTING = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


async def test_the_door_needs_a_token_and_no_session_and_takes_a_proxys_host(tmp_path):
    async with (
        gateway(tmp_path, cors_origins="https://front.example") as desk,
        httpx.AsyncClient(base_url=desk.url, headers=ACCEPT, trust_env=False) as http,
    ):

        async def post(body=LISTING, token=desk.token, **headers):
            headers["Authorization"] = f"Bearer {token}"
            return await http.post("/mcp", json=body, headers=headers)

        for reply in (await http.post("/mcp", json=LISTING), await post(token="wrong")):
            assert (reply.status_code, reply.json()["code"]) == (401, "unauthenticated")
        proxied = await post(Host="desk.example.org")
        assert "start_research" in proxied.text and "mcp-session-id" not in proxied.headers
        assert (await post(Origin="https://front.example")).status_code == 200
        assert (await post(Origin="https://other.example")).json()["code"] == "bad_origin"
        assert (await post({"no": "message"})).status_code == 400
        opened = await http.get("/mcp", headers={"Authorization": f"Bearer {desk.token}"})
        assert (opened.status_code, opened.headers["allow"]) == (405, "POST")


async def test_no_tool_decides_or_reads_the_servers_files_and_mistakes_are_named(tmp_path):
    async with gateway(tmp_path) as desk, mcp_over_http(desk.url, desk.token, "legacy") as client:
        listed = (await client.list_tools()).tools
        for tool in listed:
            jsonschema.Draft202012Validator.check_schema(tool.input_schema)
            assert tool.description and "$ref" not in json.dumps(tool.input_schema)
        # A new tool that writes must be weighed against the rule that only a person decides.
        assert {name for name, tool in TOOLS.items() if tool.effect != "reads"} == {
            *("start_research", "cancel_research", "add_folder", "create_library", "create_map"),
            *("graph_update", "tree_update", "timeline_update", "node_deep_dive"),
        }
        assert "add_folder" not in {tool.name for tool in listed}
        assert "unknown_tool" in await refusal(client, "add_folder", paths=[str(tmp_path)])
        assert "unknown_tool" in await refusal(client, "accept")
        assert "question: Field required" in await refusal(client, "start_research")
        assert "no_source" in await refusal(client, "start_research", question="Why?")
        assert "SEARXNG" in await refusal(client, "start_research", question="Why?", web=True)
        assert "limt" in await refusal(client, "list_records", limt=3)
        assert "papers_not_set_up" in await refusal(client, "search_papers", query="ferries")
        assert (await use(client, "list_records"))["items"] == []


async def test_a_run_is_followed_cancelled_and_read_by_its_owner_alone(tmp_path, monkeypatch):
    async with gateway(tmp_path) as desk, mcp_over_http(desk.url, desk.token) as client:
        waiting = await started(desk)
        standing = await use(client, "follow_research", record_id=waiting.id, wait_seconds=0)
        assert (standing["status"], standing["step"]) == ("running", "waiting for the roles")
        assert "no_report" in await refusal(client, "read_report", record_id=waiting.id)
        assert (await use(client, "cancel_research", record_id=waiting.id))["status"] == "cancelled"

        record = await finished(desk)
        whole = await use(client, "read_report", record_id=record.id)
        assert "made of stone" in whole["markdown"] and whole["next_offset"] is None
        monkeypatch.setattr(research, "REPORT_CHARACTERS", len(whole["markdown"]) - 5)
        first = await use(client, "read_report", record_id=record.id)
        rest = await use(client, "read_report", record_id=record.id, offset=first["next_offset"])
        assert first["markdown"] + rest["markdown"] == whole["markdown"]
        last = list(whole["sections"])[-1]
        part = await use(client, "read_report", record_id=record.id, format="json", section_id=last)
        assert [section["id"] for section in part["sections"]] == [last]

        token = await desk.desk.accounts.add("other", "researcher")
        async with mcp_over_http(desk.url, token) as other:
            refusals = await asyncio.gather(
                refusal(other, "read_report", record_id=record.id),
                refusal(other, "follow_research", record_id=record.id),
                refusal(other, "export_map", map_id=record.id),
                refusal(other, "read_source", source_id=part["sources"][0]["id"]),
            )
        assert all(said.startswith("not_found") for said in refusals)


async def test_research_that_is_refused_a_run_leaves_no_record(tmp_path):
    async with (
        gateway(tmp_path, max_runs_per_user=1) as desk,
        mcp_over_http(desk.url, desk.token) as client,
    ):
        running = await started(desk)
        asked = {"question": "Why?", "library_ids": list(running.task.library_ids)}
        assert "queue_full" in await refusal(client, "start_research", **asked)
        listed = (await use(client, "list_records"))["items"]
        assert [each["record_id"] for each in listed] == [running.id]


async def test_two_gateways_can_take_a_clients_requests_in_turn(tmp_path):
    async with gateway(tmp_path) as one, gateway(tmp_path) as other:
        ports = cycle(httpx.URL(each.url).port for each in (one, other))

        async def balance(request):
            request.url = request.url.copy_with(port=next(ports))

        record = await started(one)
        # The older handshake is the one that would open a session.
        async with mcp_over_http(one.url, other.token, "legacy", {"request": [balance]}) as client:
            following = use(client, "follow_research", record_id=record.id, wait_seconds=300)
            ended, _ = await asyncio.gather(following, one.drain())
            assert ended["status"] == "completed"
            for _ in range(2):
                report = await use(client, "read_report", record_id=record.id)
                assert "made of stone" in report["markdown"]


async def test_research_waits_for_the_index_only_across_languages(tmp_path, monkeypatch):
    monkeypatch.setattr(research, "WAIT_SECONDS", 0)
    async with gateway(tmp_path) as desk, mcp_over_http(desk.url, desk.token) as client:
        documents = [
            {"name": "桥.md", "text": "这座桥是石头造的。"},
            {"name": "a.exe", "text": "a"},
        ]
        made = await use(client, "create_library", name="桥", documents=documents)
        assert (made["read"], made["not_read"]) == (1, 1) and "a.exe" in made["causes"][0]
        asked = {"question": "What is the bridge made of?", "library_ids": [made["library_id"]]}
        refused = await refusal(client, "start_research", **asked)
        assert refused.startswith("indexing: ") and "1 document still being indexed" in refused
        assert (await use(client, "list_records"))["items"] == []
        for change in ({"wait_for_index": False}, {"question": "桥是什么造的？"}):
            assert (await use(client, "start_research", **asked | change))["status"] == "running"


async def test_papers_are_searched_and_a_map_is_drawn_and_dived_into(tmp_path):
    async with (
        with_one_paper() as services,
        gateway(tmp_path, **settings_for(services)) as desk,
        mcp_over_http(desk.url, desk.token) as client,
    ):
        services.routes["/s2/paper/search"] = Said(status=500)
        found = await use(client, "search_papers", query="What forecasts ferry demand?")
        assert [(p["title"], p["url"]) for p in found["items"]] == [
            (TITLE, "https://doi.org/10.1000/ferry")
        ]
        assert [failure["service"] for failure in found["failures"]] == ["Semantic Scholar"]
        assert not (await use(client, "search_papers", query="ferry", from_year=2022))["items"]
        assert "english_needed" in await refusal(client, "search_papers", query="轮渡需求")

        map_id = (await use(client, "create_map", title="Ferries"))["id"]
        assert [each["id"] for each in (await use(client, "list_maps"))["items"]] == [map_id]
        edits = {
            "graph_update": [
                {"op": "add_node", "label": "FerryNet", "kind": "method", "year": 2021},
                {"op": "add_edge", "from_node": "FerryNet", "to_node": "回归", "kind": "improves"},
            ],
            "tree_update": [{"op": "add_path", "path": ["Ferries", "Forecasts"]}],
            "timeline_update": [{"op": "add", "label": "First trial", "time": "2023年9月"}],
        }
        for tool, operations in edits.items():
            edited = await use(client, tool, map_id=map_id, operations=operations)
            assert {result["result"] for result in edited["results"]} == {"added"}
        mistyped = [{"op": "add_node", "lable": "A"}]
        assert "lable" in await refusal(client, "graph_update", map_id=map_id, operations=mistyped)
        dive = (await use(client, "node_deep_dive", map_id=map_id, node="FerryNet"))["dive"]
        assert dive["paper"]["title"] == TITLE and "We propose" in dive["contribution"]
        drawn = await use(client, "export_map", map_id=map_id)
        assert all(word in drawn for word in ("flowchart TD", "回归", "Forecasts", "2023-09"))
        kept = await use(client, "export_map", map_id=map_id, format="json", view="graph")
        assert kept["graph"]["nodes"][0]["dive"] == dive

        services.routes = dict.fromkeys(services.routes, Said(status=500))
        assert "no_service" in await refusal(client, "search_papers", query="tunnels")


async def test_the_story_graph_is_there_only_for_a_user_whose_supervisor_is_on(tmp_path):
    story = {name for name in TOOLS if name.startswith("story_graph_")}
    async with (
        gateway(tmp_path) as desk,
        mcp_over_http(desk.url, desk.token) as client,
        mcp_over_http(desk.url, await desk.desk.accounts.add("other", "researcher")) as other,
    ):
        await StoryReviews(desk.desk).change(desk.user, enabled=True)
        assert len(story) == 3 and story <= await tool_names(client)
        assert story.isdisjoint(await tool_names(other))
        assert (await use(client, "story_graph_search"))["items"] == []
        assert "limit" in await refusal(client, "story_graph_search", limit=51)
        too_long = {"source_id": "s", "length": 8001}
        assert "length" in await refusal(client, "story_graph_read_source", **too_long)

        await StoryReviews(desk.desk).change(desk.user, enabled=False)
        assert story.isdisjoint(await tool_names(client))
        for tool, given in {
            "story_graph_search": {},
            "story_graph_get_context": {"item_id": "i"},
            "story_graph_read_source": {"source_id": "s"},
        }.items():
            assert (await refusal(client, tool, **given)).startswith("supervisor_off")
