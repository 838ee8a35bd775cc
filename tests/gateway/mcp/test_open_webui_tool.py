"""What the tool does with papers and with faults. tests/stack has its run on the whole stack."""

import asyncio
import inspect
import json
import re
from typing import get_type_hints

from pydantic import TypeAdapter

from tests.agents.runtime.scripted import started
from tests.agents.sources.stand_ins import Said, Server
from tests.gateway.mcp.gateway import (
    ABSTRACT,
    TITLE,
    TOOL_FILE,
    Chat,
    gateway,
    settings_for,
    with_one_paper,
)


def test_open_webui_can_describe_every_method_and_the_prompt_names_no_other():
    tools, source = Chat("", "").tools, TOOL_FILE.read_text()
    methods = dict(inspect.getmembers(tools, inspect.ismethod))
    del methods["__init__"]
    for method in methods.values():
        hints = {n: h for n, h in get_type_hints(method).items() if n[0] != "_" and n != "return"}
        assert re.findall(r":param (\w+): \S", method.__doc__) == list(hints)
        assert all(TypeAdapter(hint).json_schema() for hint in hints.values())
    named = set(re.findall(r"`(\w+_\w+)`", TOOL_FILE.with_name("system-prompt.md").read_text()))
    assert named - {"map_name"} == set(methods)
    assert not re.search(r"^(from|import) factdesk", source, re.MULTILINE)


async def test_papers_and_a_deep_dive_come_with_citations(tmp_path):
    async with with_one_paper() as services, gateway(tmp_path, **settings_for(services)) as desk:
        chat = Chat(desk.url, desk.token)
        found = json.loads(await chat.call("search_research", query="ferry demand", limit=1))
        assert [paper["title"] for paper in found["papers"]] == [TITLE]
        (cited,) = chat.told("citation")
        assert cited["source"] == {"name": TITLE, "url": "https://doi.org/10.1000/ferry"}
        assert cited["document"] == [ABSTRACT] and len(cited["metadata"]) == 1

        node = {"op": "add_node", "label": "FerryNet", "year": 2021}
        await chat.call("graph_update", map_name="Ferries", operations=node)
        dive = json.loads(await chat.call("node_deep_dive", map_name="ferries", node="FerryNet"))
        assert dive["paper"]["title"] == TITLE
        assert chat.told("citation")[0]["document"] == [dive["contribution"]]


async def test_a_long_run_is_left_going_and_read_later(tmp_path):
    async with gateway(tmp_path) as desk:
        chat, record = Chat(desk.url, desk.token), await started(desk)
        chat.tools.valves.research_minutes = 0.001
        assert "The run goes on" in await chat.call("read_report", record_id=record.id)
        chat.tools.valves.research_minutes = 5
        text, _ = await asyncio.gather(chat.call("read_report", record_id=record.id), desk.drain())
        assert "made of stone" in text and f"{desk.url}/research/{record.id}" in text


async def test_a_broken_stream_is_resumed_and_each_fault_ends_the_status():
    def events(*told):
        return Said("".join(f"id: {n}\ndata: {json.dumps(event)}\n\n" for n, event in told))

    record = {
        "id": "r",
        "latest_run": {"id": "u"},
        "package_version": None,
        "last_error": "no disk",
    }
    routes = {
        "/api/v1/records/r": [record | {"status": "running"}, record | {"status": "failed"}],
        "/api/v1/records/r/runs/u/events": [
            events((7, {"type": "plan", "done": 1, "total": 2})),
            Said(status=502),
            events((8, {"type": "done"})),
        ],
        "/api/v1/libraries": "<html>another site</html>",
    }
    async with Server(routes) as server:
        chat = Chat(server.url, "token")
        chat.module.RECONNECT_SECONDS = 0
        assert (await chat.call("read_report", record_id="r")).endswith("it is failed: no disk")
        resumed = [a.headers["last-event-id"] for a in server.asked if a.path.endswith("events")]
        assert resumed == ["0", "7", "7"]
        assert "is not factdesk" in await chat.call("list_libraries")
        assert "no factdesk token" in await Chat(server.url, "").call("list_libraries")
        assert "cannot be reached" in await Chat("no address", "token").call("list_libraries")
