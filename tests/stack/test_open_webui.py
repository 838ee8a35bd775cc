"""The Open WebUI tool file against the whole stack."""

import asyncio
import json

import pytest

from tests.gateway.mcp.gateway import Chat
from tests.stack.served import QUESTION

pytestmark = pytest.mark.stack


@pytest.fixture(scope="module")
def token(served):
    return served.admin.call("POST", "/users", json={"name": "chatting"})["token"]


async def test_a_chat_gets_a_report_with_status_and_citations(served, token):
    person, chat = served.client(token), Chat(served.address()["url"], token)
    person.library()
    assert "examples" in await chat.call("run_research", question=QUESTION)  # as a choice
    text = await chat.call("run_research", question=QUESTION, libraries=["examples"])
    assert "Fact-checking" in [status["description"] for status in chat.told("status")]
    (record,) = person.call("GET", "/records")["items"]
    assert "Kittiwake" in text and f"Record {record['id']}, {record['review_state']}" in text
    sources = person.call("GET", f"/records/{record['id']}/report")["sources"]
    assert sources
    for source, cited in zip(sources, chat.told("citation"), strict=True):
        snapshot = person.call("GET", f"/sources/{source['id']}")["text"]
        assert cited["source"]["name"] == source["name"]
        assert all(quote in snapshot for quote in cited["document"])
    assert "flowchart TD" in await chat.call("export_all_structures", map_name=record["id"])


async def test_a_chat_draws_one_map_by_its_name(served, token):
    chat = Chat(served.address()["url"], token)
    edge = {"op": "add_edge", "from_node": "C++", "to_node": "C", "kind": "extends"}
    path = {"op": "add_path", "path": ["语言", "编译型", "C#"]}
    events = [{"op": "add", "label": "C#", "time": 2000}, {"op": "add", "label": "No time"}]
    *_, dated = await asyncio.gather(
        chat.call("graph_update", map_name="编程语言", operations=[edge]),
        chat.call("tree_update", map_name="编程语言", operations=json.dumps([path])),
        chat.call("timeline_update", map_name="编程语言", operations=events),
    )
    assert [result["result"] for result in json.loads(dated)] == ["added", "failed"]
    (made,) = served.client(token).call("GET", "/maps")["items"]
    assert (made["nodes"], made["edges"], made["branches"], made["events"]) == (2, 1, 3, 1)
    text = await chat.call("export_all_structures", map_name="编程语言", with_json=True)
    assert text.count("```mermaid") == 3 and '"label":"C++"' in text
    assert "编程语言" in await chat.call("export_all_structures", map_name="mistyped")
    stranger = Chat(served.address()["url"], "wrong")
    assert "unauthenticated" in await stranger.call("export_all_structures", map_name="编程语言")
