"""The official MCP client, through both doors, on the whole stack."""

import asyncio
import json
import subprocess

import pytest
from mcp import Client, StdioServerParameters

from tests.gateway.mcp.gateway import mcp_over_http, refusal, tool_names, use
from tests.stack.served import FACTDESK, PATIENCE, QUESTION, environment, wait_for

pytestmark = pytest.mark.stack

BRIDGE = "The Senn Bridge opened to traffic in 1931."


async def researched(client, question, library_id):
    steps = []

    async def note(progress, total, message):
        steps.append(message)

    asked = {"question": question, "library_ids": [library_id], "wait_for_index": False}
    record_id = (await use(client, "start_research", **asked))["record_id"]
    ended = await use(client, "follow_research", note, record_id=record_id, wait_seconds=PATIENCE)
    assert ended["status"] == "completed" and "fact_checker: check" in steps
    return record_id


async def test_over_http_an_agent_researches_checks_and_reads_the_story_graph(served):
    token = served.admin.call("POST", "/users", json={"name": "agent", "role": "editor"})["token"]
    person = served.client(token)
    library_id = person.library()
    async with mcp_over_http(served.address()["url"], token) as client:
        record_id = await researched(client, QUESTION, library_id)
        report = await use(client, "read_report", record_id=record_id, format="json")
        claims = [s for part in report["sections"] for s in part["sentences"] if s["citations"]]
        claim = next(s for s in claims if "Kittiwake" in s["text"])
        cited = claim["citations"][0]
        span = {"start": cited["start"], "length": cited["end"] - cited["start"]}
        passage = await use(client, "read_source", source_id=cited["source_id"], **span)
        assert passage["text"] == cited["quote"] and report["accepted"] is None
        assert "flowchart TD" in await use(client, "export_map", map_id=record_id)

        draft = f"{cited['quote']}\n\n{cited['quote'].replace('202', '199')}"
        audit = await use(client, "check_draft", text=draft, library_id=library_id)
        assert [sentence["verdict"] for sentence in audit["sentences"]] == ["supported", "reject"]

        assert "supervisor_off" in await refusal(client, "story_graph_search")
        person.call("PUT", "/supervisor", json={"enabled": True})
        review = f"/supervisor/reviews/{person.call('POST', '/supervisor/reviews', json={})['id']}"
        await asyncio.to_thread(
            wait_for, lambda: person.call("GET", review)["status"] == "completed", "the review"
        )
        assert "story_graph_search" in await tool_names(client)
        scope = {"record_ids": [record_id]}
        found = await use(client, "story_graph_search", query="Kittiwake", scope=scope)
        item = next(item for item in found["items"] if item["references"])
        context = await use(client, "story_graph_get_context", item_id=item["id"], mode="timeline")
        assert context["items"] and context["coverage"]["sources_read"]
        ground = item["references"][0]
        read = await use(
            client, "story_graph_read_source", source_id=ground["source_id"], offset=ground["start"]
        )
        assert read["text"].startswith(ground["quote"])


async def test_on_standard_streams_it_reads_a_folder_and_joins_the_server(served, tmp_path):
    (tmp_path / "bridge.md").write_text(BRIDGE)
    program = StdioServerParameters(command=FACTDESK, args=["mcp"], env=served.env)
    async with Client(program) as client:
        assert "absolute" in await refusal(client, "add_folder", paths=["docs"])
        library_id = (await use(client, "add_folder", paths=[str(tmp_path)]))["library_id"]
        record_id = await researched(client, "When did the Senn Bridge open?", library_id)
        report = await use(client, "read_report", record_id=record_id)
        assert BRIDGE in report["markdown"].replace("**", "")
    assert served.admin.stated(record_id) == [BRIDGE]


def test_it_says_nothing_but_protocol_and_starts_nothing_unasked(tmp_path):
    home = tmp_path / "home"
    with subprocess.Popen(
        [FACTDESK, "mcp"],
        env=environment(tmp_path, FACTDESK_HOME=str(home)),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as door:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=door.stdin, flush=True)
            return "id" in message and json.loads(door.stdout.readline())["result"]

        client = {"name": "test", "version": "1"}
        hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        assert send(id=1, method="initialize", params=hello)["serverInfo"]["name"] == "factdesk"
        assert not home.exists()
        send(method="notifications/initialized")
        listed = send(id=2, method="tools/call", params={"name": "list_libraries"})
        assert listed["structuredContent"]["libraries"] == []
        assert door.communicate(timeout=PATIENCE)[0] == "" and door.returncode == 0
    assert not (home / "owner.lock").exists() and not (home / "logs").exists()
