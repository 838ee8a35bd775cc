"""A full disk gives a clear error and a whole database, and work goes on once there is room.

Two tests fill a real file system, and run only if SMALL_DISK names an empty one.
docs/contributing/development.md gives the command.
"""

import asyncio
import os
import resource
import tempfile
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path

import pytest

from factdesk.store.copying import files
from tests import postgres as support
from tests.agents.runtime.scripted import FILES, stated
from tests.gateway.services.administration.office import open_office

LARGE = {"large.md": "\n\n".join(f"Lock {n} lifts boats by {n * 7} feet." for n in range(600))}
MOST_SMALL_BYTES = 200 * 2**20


@pytest.fixture
def small_disk():
    if not (folder := os.environ.get("SMALL_DISK")):
        pytest.skip("SMALL_DISK names no file system to fill")
    size = os.statvfs(folder)
    assert size.f_blocks * size.f_frsize <= MOST_SMALL_BYTES, "that is no small disk"
    with tempfile.TemporaryDirectory(dir=folder) as own:
        Path(own).chmod(0o755)
        yield Path(own)


@contextmanager
def filled(folder):
    with tempfile.TemporaryFile(dir=folder, buffering=0) as ballast:
        with suppress(OSError):
            for _ in range(MOST_SMALL_BYTES // 4096):
                ballast.write(bytes(4096))
        yield


@contextmanager
def no_file_grows_past(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@asynccontextmanager
async def at_work(office):
    """Gives an upload to try. Afterwards, nothing of it is there, and everything works."""
    author = await office.hire("author")
    record = await author.started()
    await office.bench.drain(until="verifier")
    path = f"/libraries/{record.task.library_ids[0]}/documents"

    async def refused_upload():
        reply = await author.ask("POST", path, files={"file": ("large.md", LARGE["large.md"])})
        assert reply.status_code == 503, reply.text
        return reply.json()

    yield author, refused_upload
    assert [each["name"] for each in (await author.get(path))["items"]] == list(FILES)
    await office.bench.drain()
    assert await stated(office.bench, record) == list(FILES.values())
    [uploaded] = await author.upload(record.task.library_ids[0], LARGE)
    assert (uploaded["version"], uploaded["error"]) == (1, None)
    if office.db.file:
        await asyncio.to_thread(files.check, office.db.file)


@pytest.mark.sqlite_only
async def test_a_database_that_cannot_grow(office):
    async def limit(pages):
        async with office.db.write() as connection:  # there is one writing connection
            await connection.exec_driver_sql(f"PRAGMA max_page_count = {pages}")

    async with at_work(office) as (author, refused_upload):
        await limit(1)  # which means its present size
        problem = await refused_upload()
        assert problem["code"] == "disk_full" and "free some space" in problem["detail"]
        assert len(await author.titles()) == 1
        await limit(10**9)


@pytest.mark.sqlite_only
async def test_files_that_cannot_grow(office, factdesk, tmp_path):
    async with at_work(office) as (_, refused_upload):
        with no_file_grows_past(200_000):
            assert (await refused_upload())["code"] == "disk_full"
            assert "may be full" in await factdesk("user", "add", "late", status=1)
            assert "disk is full" in await factdesk("backup", str(tmp_path / "b.db"), status=1)
        assert [path.name for path in tmp_path.iterdir()] == ["home"]
        await factdesk("user", "add", "late")


@support.on_postgres
async def test_a_server_that_says_its_disk_is_full(office, postgres):
    url = office.desk.settings.database
    refuse = "BEGIN RAISE 'could not extend file' USING ERRCODE = 'disk_full'; END"
    async with at_work(office) as (_, refused_upload):
        for statement in (
            f"CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ {refuse} $$",
            "CREATE TRIGGER refuse BEFORE INSERT ON search_postings EXECUTE FUNCTION refuse()",
        ):
            await postgres.execute(statement, url)
        assert (await refused_upload())["code"] == "disk_full"
        await postgres.execute("DROP FUNCTION refuse CASCADE", url)


async def test_sqlite_on_a_disk_that_is_full(small_disk):
    async with (
        open_office(small_disk, database_url=None) as office,
        at_work(office) as (author, refused_upload),
    ):
        with filled(small_disk):
            assert (await refused_upload())["code"] == "disk_full"
            assert len(await author.titles()) == 1


async def test_postgres_on_a_disk_that_is_full(small_disk, tmp_path):
    with support.Postgres(parent=small_disk, fsync="on") as server:
        url = await server.database(migrated=False)
        async with (
            open_office(tmp_path, database_url=url) as office,
            at_work(office) as (_, refused_upload),
        ):
            with filled(small_disk):
                assert (await refused_upload())["code"] == "disk_full"
            await asyncio.to_thread(server.kill)  # it stops by itself if its log had no room
            await asyncio.to_thread(server.start)
