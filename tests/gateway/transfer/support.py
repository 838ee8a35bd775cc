"""The API in this process, and the command line on the same data folder."""

import asyncio
import importlib
from contextlib import AsyncExitStack

import httpx
from click.testing import CliRunner

from factdesk.gateway.api.app import build_app


class Office(AsyncExitStack):
    def __init__(self, bench):
        super().__init__()
        self.bench = bench
        self.app = build_app(bench.desk, None, asyncio.Event())

    async def client(self, name, role="researcher"):
        """Of a new user."""
        accounts = self.bench.desk.accounts
        token = await accounts.add(name, role)
        client = httpx.AsyncClient(
            transport=httpx.ASGITransport(self.app),
            base_url="http://localhost/api/v1",
            headers={"Authorization": f"Bearer {token}"},
        )
        client.user = await accounts.authenticate(token)
        return await self.enter_async_context(client)

    async def owner(self, name="owner", role="researcher"):
        """The client of a new user, for whom the bench works from now on."""
        client = await self.client(name, role)
        self.bench.user = client.user
        return client


async def factdesk(bench, name, *arguments):
    """What the command prints. Its errors are raised."""
    command = importlib.import_module(f"factdesk.gateway.cli.{name}").command
    result = await asyncio.to_thread(
        CliRunner().invoke,
        command,
        list(map(str, arguments)),
        env={"FACTDESK_HOME": str(bench.desk.settings.home)},
        catch_exceptions=False,
    )
    assert result.exit_code == 0, result.output
    return result.stdout


def problem(response):
    return response.status_code, response.json()["code"]
