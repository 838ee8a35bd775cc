"""Makes sure that a stack serves the data folder for as long as a command needs it."""

import asyncio
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from factdesk.agents.settings import Settings
from factdesk.contracts.errors import FactdeskError, WrongState
from factdesk.gateway.ownership import Ownership, database_mark

MAX_STARTS = 3
READY_SECONDS = 600
STOP_SECONDS = 30
WATCH_SECONDS = 0.1


class _Server:
    """It loads its code, and touches nothing until `go`. It ends when no command needs it."""

    def __init__(self) -> None:
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        # Its own process and session, so that it can outlast us for other commands' sake.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "factdesk.gateway.cli", "serve", "--for-guests"],
            stdin=subprocess.PIPE,
            stdout=self._output,
            stderr=self._output,
            start_new_session=True,
        )

    def go(self) -> None:
        assert self.process.stdin
        with suppress(OSError):  # it has ended, and its last words say why
            os.write(self.process.stdin.fileno(), b"\n")

    def last_words(self) -> str:
        self._output.seek(0)
        said = self._output.read().decode(errors="replace").strip().splitlines()
        return said[-1].removeprefix("factdesk: ") if said else "it said nothing"

    def let_go(self) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        self._output.close()


class ServerSession:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._ownership = Ownership(settings.home)
        self._standing_by: _Server | None = None
        self._server: _Server | None = None
        self._starts = 0

    @contextmanager
    def standing_by(self) -> Iterator[None]:
        """Lets a server that will probably be needed load beside the command."""
        self._standing_by = None if self._ownership.seems_served() else _Server()
        try:
            yield
        finally:
            if unused := self._standing_by:
                unused.let_go()
                unused.process.kill()
                unused.process.wait()

    def ensure_served(self) -> None:
        """Starts a server if there is none. Call it again now and then: one may have died."""
        last = self._server
        if (last and last.process.poll() is None) or self._ownership.is_owned():
            return
        if last:
            if last.process.returncode > 0 or self._starts == MAX_STARTS:
                raise FactdeskError(f"the server stopped: {last.last_words()}")
            last.let_go()
        self._starts += 1
        self._server, self._standing_by = self._standing_by or _Server(), None
        self._server.go()

    async def wait_until_ready(self) -> None:
        deadline = time.monotonic() + READY_SECONDS
        while not self.is_ready():
            if time.monotonic() > deadline:
                raise FactdeskError("the server did not get ready; `factdesk doctor` may say why")
            self.ensure_served()
            await asyncio.sleep(WATCH_SECONDS)

    def is_ready(self) -> bool:
        address = self._ownership.address()
        if address and address.database != database_mark(self._settings):
            raise WrongState("the running server uses another FACTDESK_DATABASE_URL")
        return bool(address and address.ready)

    @contextmanager
    def visiting(self) -> Iterator[None]:
        try:
            with self._ownership.visit():
                yield
        finally:
            if self._server:
                self._server.let_go()
                if not self._ownership.has_guests():
                    with suppress(subprocess.TimeoutExpired):  # a new guest came, and it stays
                        self._server.process.wait(STOP_SECONDS)
