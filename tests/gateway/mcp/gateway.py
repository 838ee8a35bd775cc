"""The real gateway on loopback, with scripted roles, and with stand-ins for the paper services."""

import asyncio
import importlib.util
import socket
from contextlib import asynccontextmanager

import httpx2
import uvicorn
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from factdesk.agents.runtime.stack import Stack
from factdesk.agents.sources.registry import providers_of
from factdesk.gateway.api.app import build_app
from tests.agents.runtime.scripted import scripted_bench
from tests.agents.sources.scholarly import Scholarly, work
from tests.agents.sources.stand_ins import OPEN_PORTS
from tests.paths import ROOT

TOOL_FILE = ROOT / "deploy" / "open-webui" / "factdesk_tool.py"
TITLE = "FerryNet: forecasting ferry demand"
ABSTRACT = "Demand is hard to foresee. We propose FerryNet, a model that forecasts ferry demand."


def with_one_paper():
    services = Scholarly()
    services.searched = [work("W1", TITLE, ABSTRACT, doi="10.1000/ferry", year=2021)]
    return services


def settings_for(services):
    names = tuple(provider.name for provider in providers_of("papers"))
    return {
        "paper_services": names,
        "arxiv_url": f"{services.url}/arxiv",
        "arxiv_pdf_url": f"{services.url}/pdf",
        "semantic_scholar_url": f"{services.url}/s2",
        "openalex_url": f"{services.url}/openalex",
        "paper_pauses": dict.fromkeys(names, 0),
    }


@asynccontextmanager
async def gateway(home, **settings):
    """A bench with `url` and `token`. Runs move only while the test drains it."""
    async with scripted_bench(home, **{"paper_services": ()} | settings) as bench:
        bench.stack = Stack(bench.desk.settings, bench.db)
        app = build_app(bench.desk, bench.stack, asyncio.Event())
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
        with socket.create_server(("127.0.0.1", 0)) as listener:
            OPEN_PORTS.add(port := listener.getsockname()[1])
            bench.url = f"http://127.0.0.1:{port}"
            bench.token = await bench.desk.accounts.local_token()
            serving = asyncio.create_task(server.serve([listener]))
            try:
                yield bench
            finally:
                server.should_exit = True
                await serving
                OPEN_PORTS.discard(port)


@asynccontextmanager
async def mcp_over_http(url, token, mode="auto", hooks=None):
    options = {"headers": {"Authorization": f"Bearer {token}"}, "event_hooks": hooks}
    async with (
        httpx2.AsyncClient(timeout=300, trust_env=False, **options) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
    ):
        yield client


async def use(client, tool, /, progress=None, **arguments):
    result = await client.call_tool(tool, arguments, progress_callback=progress)
    assert not result.is_error, result.content[0].text
    return result.structured_content or result.content[0].text


async def refusal(client, tool, /, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error, result.content[0].text
    return result.content[0].text


async def tool_names(client):
    return {tool.name for tool in (await client.list_tools()).tools}


class Chat:
    """Loads and calls the Open WebUI tool as Open WebUI does, and keeps its events."""

    def __init__(self, url, token):
        spec = importlib.util.spec_from_file_location("tool", TOOL_FILE)
        self.module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(self.module)
        self.tools, self.events = self.module.Tools(), []
        self.tools.valves = self.tools.Valves(url=url)
        self.user = {"id": "u1", "valves": self.tools.UserValves(token=token)}

    async def call(self, tool, /, **arguments):
        async def emit(event):
            events.append(event)

        self.events = events = []
        method = getattr(self.tools, tool)
        text = await method(**arguments, __user__=self.user, __event_emitter__=emit)
        ended = [event["data"]["done"] for event in events if event["type"] == "status"]
        assert ended[-1] and not any(ended[:-1])
        return text

    def told(self, kind):
        return [event["data"] for event in self.events if event["type"] == kind]
