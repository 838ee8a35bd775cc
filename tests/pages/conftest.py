import asyncio

import httpx
import pytest

from factdesk.agents.runtime.stack import Stack
from factdesk.gateway.api.app import build_app
from factdesk.gateway.api.auth import SESSION_COOKIE, csrf_token_of
from tests.runtime.scripted import scripted_bench


class Site:
    """The real app on the scripted bench, with no browser, models or Ray."""

    def __init__(self, bench):
        self.bench, desk = bench, bench.desk
        self.app = build_app(desk, Stack(desk.settings, desk.db), asyncio.Event())

    def visitor(self, **headers):
        return httpx.AsyncClient(
            transport=httpx.ASGITransport(self.app),
            base_url="http://desk.test",
            headers={"Accept": "text/html", **headers},
        )

    async def signed_in(self, name=None, role="researcher", **headers):
        """As a new user, or with no name as the bench's own admin."""
        accounts = self.bench.desk.accounts
        token = await (accounts.add(name, role) if name else accounts.local_token())
        session = await accounts.sign_in(token)
        visitor = self.visitor(**{"X-CSRF-Token": csrf_token_of(session)}, **headers)
        visitor.cookies.set(SESSION_COOKIE, session)
        return visitor


@pytest.fixture
async def site(tmp_path):
    async with scripted_bench(tmp_path) as bench:
        yield Site(bench)
