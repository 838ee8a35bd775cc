"""`factdesk backup`, `restore` and `move`, as an operator types them."""

import asyncio
import sqlite3
from contextlib import aclosing, closing
from pathlib import Path

import pytest
from sqlalchemy import select

from factdesk.agents.runtime.job import LeasedJob
from factdesk.agents.settings import Settings
from factdesk.contracts.events import StatusEvent
from factdesk.gateway.ownership import Ownership
from factdesk.gateway.services import storage_copies
from factdesk.store import users
from factdesk.store.copying import catalog
from factdesk.store.database import Database
from factdesk.store.tables import metadata
from tests import postgres as support
from tests.agents.reading.library import Library
from tests.agents.runtime.scripted import FILES, stated
from tests.gateway.services.administration.office import Person, open_office
from tests.store.databases.test_alike import ranked

CHINESE = {"bridge-桥.md": "桥梁由石头建成。", "tunnel.md": FILES["tunnel.md"]}


async def everything_in(where):
    async with aclosing(Database(where)) as db, db.read() as connection:
        return {
            table.name: sorted(map(repr, await connection.execute(select(table))))
            for table in await catalog.tables(connection)
        }


def altered(backup, name, *statements):
    copy = backup.with_name(name)
    copy.write_bytes(backup.read_bytes())
    with closing(sqlite3.connect(copy, isolation_level=None)) as raw:
        for statement in ("pragma application_id = 0", *statements):  # and so with no checksum
            raw.execute(statement)
    return copy


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """Points the commands at another data folder, and perhaps a database."""

    def point(url=None):
        monkeypatch.setenv("FACTDESK_HOME", str(tmp_path / "新 folder"))
        monkeypatch.delenv("FACTDESK_DATABASE_URL", raising=False)
        if url:
            monkeypatch.setenv("FACTDESK_DATABASE_URL", url)
        return Settings()

    return point


@support.on_both
async def test_a_backup_is_restored_into_either_database_and_work_goes_on(
    office, author, editor, factdesk, elsewhere, postgres, tmp_path
):
    signed = await author.finished(CHINESE)
    await editor.decide(signed, "accept")
    await author.do("POST", f"/records/{signed.id}/messages", {"text": "a\0b", "kind": "wish"})
    await author.get(f"/records/{signed.id}/map")
    running = await author.started()
    await office.bench.drain(until="verifier")
    report = await author.get(f"/records/{signed.id}/report")
    original = await everything_in(office.desk.settings.database)
    assert set(original) >= set(metadata.tables)

    backup = Path((await factdesk("backup", str(tmp_path))).strip())

    assert backup.stat().st_mode & 0o077 == 0 and list(tmp_path.glob(".*")) == []
    for url in (None, await postgres.database(migrated=False)):
        settings = elsewhere(url)
        assert "records 2, documents 4" in await factdesk("restore", str(backup))
        assert await everything_in(settings.database) == original
        async with open_office(settings.home, database_url=url) as restored:
            again = Person(restored, author.user, author.token)
            assert await again.get(f"/records/{signed.id}/report") == report
            library = Library(restored.db, author.user, signed.task.library_ids[0])
            assert [text for text, _ in await ranked(library, "石头")] == [CHINESE["bridge-桥.md"]]
            await again.upload(library.id, {"new.md": "Its ids follow the old ones."})
            restored.bench.user = author.user
            await restored.bench.drain()
            assert await stated(restored.bench, running) == list(FILES.values())


@support.on_both
async def test_a_backup_is_of_one_moment_while_others_write(office, author, tmp_path):
    record = await author.started()
    counted = "select last_event_id, (select count(*) from events where run_id = runs.id) from runs"
    [message] = await office.bench.due()
    item = await office.bench.transitions.take(message.run_id, message.work_id)
    job, written = LeasedJob(office.db, item), 0
    saving = asyncio.create_task(storage_copies.back_up(office.desk.settings, tmp_path / "b.db"))
    while not saving.done():
        await job.tell(StatusEvent("running", record.title))
        written += 1
    await saving
    with closing(sqlite3.connect(tmp_path / "b.db")) as raw:
        [(last_id, events)] = raw.execute(counted).fetchall()
    assert written > 1 and last_id == events


async def test_a_bad_backup_is_refused_and_changes_nothing(
    office, author, factdesk, elsewhere, postgres, tmp_path
):
    await author.planned()
    backup = tmp_path / "backup.db"
    await factdesk("backup", str(backup))
    assert "is there already" in await factdesk("backup", str(backup), status=1)
    assert "cannot write in" in await factdesk("backup", str(tmp_path / "no" / "b.db"), status=2)
    whole = backup.read_bytes()
    for name, data in {
        "cut.db": whole[: len(whole) // 2],
        "text.db": b"not a database" * 100,
        "empty.db": b"",
        "rotten.db": whole.replace(b"made of stone", b"made of stoke"),
    }.items():
        (tmp_path / name).write_bytes(data)
    altered(backup, "newer.db", "update alembic_version set version_num = '9999'")
    altered(backup, "orphans.db", "delete from libraries")
    refusals = {
        "absent.db": (2, "there is no database at"),
        "cut.db": (2, "damaged"),
        "text.db": (2, "not a database"),
        "empty.db": (2, "not a factdesk database"),
        "rotten.db": (2, "damaged"),
        "orphans.db": (2, "damaged"),
        "newer.db": (1, "newer factdesk"),
    }
    url = await postgres.database(migrated=False)
    for target in (None, url):
        home = elsewhere(target).home
        for name, (status, cause) in refusals.items():
            assert cause in await factdesk("restore", str(tmp_path / name), status=status), name
        assert list(home.glob("*.db*")) == list(home.glob(".factdesk*")) == []
    assert await everything_in(url) == {}
    elsewhere(url)
    assert "nothing to save" in await factdesk("backup", str(tmp_path / "none.db"), status=1)


async def test_restoring_destroys_nothing(office, author, factdesk, elsewhere, tmp_path):
    await factdesk("backup", str(backup := tmp_path / "backup.db"))
    settings = elsewhere()
    async with open_office(settings.home, database_url=None) as other:
        await other.hire("newcomer")
        assert "stop it first" in await factdesk("restore", str(backup), status=1)
    replaced = await everything_in(settings.database)
    aside = (await factdesk("restore", str(backup))).partition("is now ")[2].strip()
    assert await everything_in(Path(aside)) == replaced
    assert await everything_in(settings.database) == await everything_in(backup) != replaced


@support.on_both
async def test_a_restore_under_a_server_that_goes_on(office, admin, author, factdesk, tmp_path):
    running = await author.started()
    await office.bench.drain(until="verifier")
    library = Library(office.db, author.user, running.task.library_ids[0])
    await factdesk("backup", str(backup := tmp_path / "backup.db"))
    await office.bench.drain()
    later = await author.draft("Asked after the backup?")
    await author.upload(library.id, {"ferry.md": "The ferry is slow."})
    assert await ranked(library, "ferry")  # which its index now remembers
    async with office.db.write() as connection:
        local = await users.issue_token(connection, admin.user, "local")
    assert "--replace" in await factdesk("restore", str(backup), status=1)
    displaced = await everything_in(office.desk.settings.database)

    restoring = asyncio.create_task(factdesk("restore", str(backup), "--replace"))
    while not restoring.done():
        assert len(await author.titles()) in (1, 2)
        await asyncio.wait([restoring], timeout=0.1)

    assert await everything_in(Path((await restoring).partition("is now ")[2].strip())) == displaced
    assert (await author.refused("GET", f"/records/{later}"))[0] == 404
    assert await office.desk.accounts.authenticate(local) == admin.user
    await author.upload(library.id, {"road.md": "The road is long."})
    assert await ranked(library, "ferry") == []
    assert [text for text, _ in await ranked(library, "road")] == ["The road is long."]
    assert (await office.bench.record(running.id)).status == "running"
    await office.bench.drain()
    assert await stated(office.bench, running) == list(FILES.values())


async def test_a_library_made_after_a_restore_is_not_taken_for_one_that_it_undid(
    office, author, factdesk, tmp_path
):
    await factdesk("backup", str(backup := tmp_path / "backup.db"))
    library = Library(office.db, author.user, (await author.library({"a.md": "It is slow."}))[0])
    assert await ranked(library, "slow")  # which its index now remembers
    await factdesk("restore", str(backup), "--replace")
    library.id, _ = await author.library({"road.md": "The road is long."})
    assert [text for text, _ in await ranked(library, "road")] == ["The road is long."]


@pytest.mark.sqlite_only
async def test_a_move_is_whole_or_nothing(office, author, factdesk, postgres, monkeypatch):
    await author.finished(CHINESE)
    settings, url = office.desk.settings, await postgres.database(migrated=False)
    original = await everything_in(settings.database)
    assert "give a URL" in await factdesk("move", status=2)
    with Ownership(settings.home).own(), monkeypatch.context() as patch:
        patch.setattr("factdesk.gateway.ownership.OWNER_WAIT_SECONDS", 0)
        assert "already served" in await factdesk("move", url, status=1)
    with monkeypatch.context() as patch:  # a server that changes what it is given
        patch.setattr(
            "factdesk.store.postgres.encode", lambda text: text.replace("石", "木").encode()
        )
        assert "differs from its original" in await factdesk("move", url, status=1)
    assert await everything_in(url) == {}

    assert "Moved and checked: records 1" in await factdesk("move", url)

    assert await everything_in(url) == await everything_in(settings.database) == original
    assert "is not empty" in await factdesk("move", url, status=1)
    assert await everything_in(url) == original
