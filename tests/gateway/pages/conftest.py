import asyncio
import copy
from contextlib import asynccontextmanager

import httpx
import pytest

from factdesk.agents.runtime.stack import Stack
from factdesk.gateway.api.app import build_app
from factdesk.gateway.api.auth import SESSION_COOKIE, csrf_token_of
from factdesk.gateway.api.rates import Rates
from tests.agents.runtime.scripted import scripted_bench

_built = []


class Site:
    """The real app on the scripted bench, with no browser, models or Ray."""

    def __init__(self, bench):
        self.bench, desk = bench, bench.desk
        if not _built:  # once, with its compiled templates; then its desk is refitted
            _built.append(
                build_app(copy.copy(desk), Stack(desk.settings, desk.db), asyncio.Event())
            )
        self.app = _built[0]
        vars(self.app.state.desk).update(vars(desk))
        self.app.state.rates = Rates(desk.settings.requests_per_second)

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


@asynccontextmanager
async def site_on(home, **settings):
    async with scripted_bench(home, **settings) as bench:
        yield Site(bench)


@pytest.fixture
async def site(tmp_path):
    async with site_on(tmp_path) as opened:
        yield opened
