"""A draft check ends with its client, on a real socket."""

import asyncio

import httpx
import uvicorn

from factdesk.agents.runtime.stack import Stack
from factdesk.gateway.api.app import build_app
from factdesk.gateway.api.routes import drafts
from factdesk.gateway.server import listen, url_of
from tests.gateway.services.administration.conftest import author, office

__all__ = ["author", "office"]

PATIENCE = 120


async def test_a_check_stops_when_its_client_leaves(office, author, monkeypatch):
    begun, stopped = asyncio.Event(), asyncio.Event()

    async def endless_audit(*_, **__):
        begun.set()
        try:
            await asyncio.Event().wait()
        finally:
            stopped.set()

    monkeypatch.setattr(drafts, "audit_draft", endless_audit)
    library_id, _ = await author.library()
    stack = Stack(office.desk.settings, office.db)
    stack.engine = object()
    app = build_app(office.desk, stack, asyncio.Event())
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off"))
    with listen("127.0.0.1", 0) as listener:
        url = f"{url_of(listener)}/api/v1/libraries/{library_id}/check"
        serving = asyncio.create_task(server.serve([listener]))
        headers = {"Authorization": f"Bearer {author.token}"}
        try:
            async with (
                asyncio.timeout(PATIENCE),
                httpx.AsyncClient(timeout=None, trust_env=False) as http,
            ):
                files = {"file": ("draft.md", b"The bridge is stone. " * 50_000)}
                asking = asyncio.create_task(http.post(url, files=files, headers=headers))
                await begun.wait()
                asking.cancel()
                await stopped.wait()
        finally:
            server.should_exit = server.force_exit = True
            await serving
