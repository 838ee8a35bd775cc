"""A private PostgreSQL server on loopback, from Debian's or conda-forge's programs.

with Postgres() as server:          # or the `postgres` fixture, one for the session
    url = await server.database()   # migrated; `migrated=False` gives an empty one
    server.kill(); server.start()   # the same port and data
"""

import asyncio
import itertools
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import asyncpg
import pytest

from factdesk.store.database import Database

START_SECONDS = 120
ABSENT = "PostgreSQL is not installed (apt install postgresql, or conda-forge's postgresql)"
TEMPLATE = "migrated"


def programs():
    """The folder with `initdb` and `postgres`, or None."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda p: float(p.parent.name))
    on_path = shutil.which("initdb")
    folders = [
        *filter(None, [os.environ.get("POSTGRES_BIN")]),
        *reversed(debian),
        *([Path(on_path).resolve().parent] if on_path else []),
        Path(sys.prefix, "postgres", "bin"),
    ]
    return next((Path(each) for each in folders if Path(each, "initdb").is_file()), None)


def require_programs():
    if found := programs():
        return found
    if os.environ.get("CI"):
        pytest.fail(ABSENT)
    pytest.skip(ABSENT)


class Postgres:
    """`settings` are the server's own, such as `fsync="on"`. Its data is in `folder`."""

    def __init__(self, *, parent=None, **settings):
        self._programs = require_programs()
        # A killed process loses nothing without fsync: only a dying machine does.
        self._settings = {"fsync": "off", "shared_buffers": "32MB", "jit": "off"} | settings
        # Not under pytest's folder, which only its owner may enter.
        self.folder = Path(tempfile.mkdtemp(prefix="factdesk-postgres-", dir=parent))
        self._password = secrets.token_hex(8)
        self._numbers = itertools.count(1)
        self._process = None
        self._has_template = False
        self._as = {}
        if os.geteuid() == 0:  # which it refuses to run as
            nobody = pwd.getpwnam("nobody")
            self._as = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]

    def __enter__(self):
        try:
            self._initialise()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def url(self, name="postgres"):
        return f"postgresql://factdesk:{self._password}@127.0.0.1:{self.port}/{name}"

    async def database(self, *, migrated=True):
        """The URL of a new database."""
        if migrated and not self._has_template:
            await self.execute(f"CREATE DATABASE {TEMPLATE}")
            await (await Database.open(self.url(TEMPLATE))).close()
            self._has_template = True
        name = f"desk_{next(self._numbers)}"
        await self.execute(
            f"CREATE DATABASE {name} TEMPLATE {TEMPLATE if migrated else 'template0'}"
        )
        return self.url(name)

    def database_now(self, *, migrated=True):
        """The same, for a caller that cannot await."""
        return _apart(self.database(migrated=migrated))

    async def drop(self, url):
        await self.execute(f"DROP DATABASE {url.rpartition('/')[2]} WITH (FORCE)")

    async def execute(self, statement, url=None):
        """Returns its rows."""
        connection = await asyncpg.connect(url or self.url())
        try:
            return await connection.fetch(statement)
        finally:
            await connection.close()

    def start(self):
        """Returns once it takes connections, after recovery if it was killed."""
        settings = self._settings | {
            "port": self.port,
            "listen_addresses": "127.0.0.1",
            "unix_socket_directories": "",
            "dynamic_shared_memory_type": "mmap",  # in its folder, so a kill leaves none behind
        }
        options = [f"--{name}={value}" for name, value in settings.items()]
        state = self.folder / "data" / "postmaster.pid"
        with (self.folder / "log").open("ab") as log:
            self._process = subprocess.Popen(
                [self._programs / "postgres", "-D", self.folder / "data", *options],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self.folder,
                **self._as,
            )
        deadline = time.monotonic() + START_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            with suppress(FileNotFoundError):
                words = state.read_text().split()
                if words[:1] == [str(self._process.pid)] and words[-1] == "ready":
                    return
            time.sleep(0.02)
        raise RuntimeError(f"PostgreSQL did not start:\n{self.log()[-2000:]}")

    def stop(self):
        """In good order, ending its sessions."""
        self._end(signal.SIGINT)

    def kill(self):
        """As in a crash: no checkpoint, so the next start recovers from the log."""
        self._end(signal.SIGQUIT)

    async def files_of(self, url):
        """Those that hold a database's tables and indexes, once all is written to them."""
        await self.execute("CHECKPOINT")
        [[oid]] = await self.execute(
            "SELECT oid FROM pg_database WHERE datname = current_database()", url
        )
        return list((self.folder / "data" / "base" / str(oid)).iterdir())

    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def _end(self, how):
        if self._process and self._process.poll() is None:
            self._process.send_signal(how)
            self._process.wait(START_SECONDS)

    def _initialise(self):
        secret = self.folder / "password"
        secret.write_text(self._password)
        if self._as:
            for path in (self.folder, secret):
                os.chown(path, self._as["user"], self._as["group"])
        command = [
            *(self._programs / "initdb", "-D", self.folder / "data", "--no-sync", "-E", "UTF8"),
            *("-U", "factdesk", "--auth=password", f"--pwfile={secret}", "--locale=C"),
            "--wal-segsize=1",
        ]
        # A language's collation, as most servers have, where this build can give one.
        for collation in (["--locale-provider=icu", "--icu-locale=en-US"], []):
            made = subprocess.run(
                [*command, *collation], capture_output=True, text=True, cwd=self.folder, **self._as
            )
            if made.returncode == 0:
                return
        raise RuntimeError(f"initdb failed:\n{made.stderr}")


class Lender:
    """Gives one test a database for each data folder that it opens."""

    def __init__(self, server):
        self._server, self._urls = server, {}

    async def url_for(self, home):
        if home not in self._urls:
            self._urls[home] = await self._server.database()
        return self._urls[home]

    def lent(self, home):
        return self._urls.get(home)

    def files_of(self, url):
        return _apart(self._server.files_of(url))

    def take_back(self):
        for url in self._urls.values():
            _apart(self._server.drop(url))


lender = None  # set by conftest for a test that runs on PostgreSQL

# Runs a test, or as `pytestmark` a file, once on each database.
on_both = pytest.mark.parametrize("database_kind", ["sqlite", "postgresql"], indirect=True)
on_postgres = pytest.mark.parametrize("database_kind", ["postgresql"], indirect=True)


async def in_place_of(file):
    """What to give `Database.open` in this test."""
    return await lender.url_for(file) if lender and isinstance(file, Path) else file


def on_disk(settings):
    """Every byte in the data folder and, on PostgreSQL, in the database's own files."""
    files = [path for path in settings.home.rglob("*") if path.is_file()]
    if lender:
        files += lender.files_of(settings.database)
    # Closing a file drops this process's locks on it, so another process reads them.
    return subprocess.run(["cat", *files], capture_output=True, check=True).stdout


def _apart(work):
    """In a thread of its own, so that the test's event loop is left as it is."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()
