"""The real app on a bench, with no server."""

import asyncio
from contextlib import asynccontextmanager

import httpx

from factdesk.agents.runtime.stack import Stack
from factdesk.gateway.api.app import build_app


@asynccontextmanager
async def api_of(bench):
    """As the bench's own admin."""
    desk = bench.desk
    app = build_app(desk, Stack(desk.settings, desk.db), asyncio.Event())
    headers = {"Authorization": f"Bearer {await desk.accounts.local_token()}"}
    async with httpx.AsyncClient(
        transport=httpx.ASGITransport(app), base_url="http://desk.test", headers=headers
    ) as client:
        yield client
