"""Makes sure that a stack serves the data folder for as long as a command needs it."""

import asyncio
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import httpx

from factdesk.agents.settings import Settings
from factdesk.contracts.errors import FactdeskError, WrongState
from factdesk.gateway.ownership import Ownership, database_mark

MAX_STARTS = 3
READY_SECONDS = 600
STOP_SECONDS = 30
WATCH_SECONDS = 0.1


class ServerSession:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._ownership = Ownership(settings.home)
        self._log = settings.home / "logs" / "start.log"
        self._child: subprocess.Popen[bytes] | None = None
        self._starts = 0

    def ensure_served(self) -> None:
        """Starts a server if there is none. Call it again now and then: one may have died."""
        if (self._child and self._child.poll() is None) or self._ownership.is_owned():
            return
        refused = self._child and self._child.returncode > 0
        if refused or self._starts == MAX_STARTS:
            said = self._log.read_text(encoding="utf-8", errors="replace").strip().splitlines()
            cause = said[-1].removeprefix("factdesk: ") if said else "it said nothing"
            raise FactdeskError(f"the server stopped: {cause}")
        self._log.parent.mkdir(exist_ok=True)
        self._starts += 1
        with self._log.open("wb") as output:
            # Its own process and session, so that it can outlast us for other commands' sake.
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", "factdesk.gateway.cli", "serve", "--for-guests"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )

    async def wait_until_ready(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(READY_SECONDS), httpx.AsyncClient(trust_env=False) as client:
                while not await self._is_ready(client):
                    self.ensure_served()
                    await asyncio.sleep(WATCH_SECONDS)
                return
        raise FactdeskError("the server did not get ready; `factdesk doctor` may say why")

    async def _is_ready(self, client: httpx.AsyncClient) -> bool:
        address = self._ownership.address()
        if address is None:
            return False
        if address.database != database_mark(self._settings):
            raise WrongState("the running server uses another FACTDESK_DATABASE_URL")
        try:
            return (await client.get(f"{address.url}/readyz")).is_success
        except httpx.TransportError:
            return False

    @contextmanager
    def visiting(self) -> Iterator[None]:
        try:
            with self._ownership.visit():
                yield
        finally:
            if self._child and not self._ownership.has_guests():
                with suppress(subprocess.TimeoutExpired):  # a new guest came, and it stays
                    self._child.wait(STOP_SECONDS)
