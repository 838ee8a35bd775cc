"""Keys that admins add are in no database file and no backup, and still reach the roles."""

import json
import pickle
import stat
from contextlib import aclosing

import pytest

from factdesk.agents.settings import Settings, load_settings
from factdesk.agents.settings.live import LiveSettings, current_settings
from factdesk.agents.sources.calls import send
from factdesk.agents.sources.configured import client_of
from factdesk.agents.sources.registry import PROVIDERS
from factdesk.agents.sources.web.faults import Fault
from factdesk.contracts.errors import BadInput, SetupNeeded
from factdesk.gateway.services import storage_copies
from factdesk.gateway.services.added_connections import AddedConnections
from factdesk.store import connections
from factdesk.store.connections import StoredConnection
from factdesk.store.database import Database
from tests.postgres import on_both, on_postgres
from tests.runtime_support import bench

KEY, SERVICE_KEY = "sk-of-a-model-0123456789", "of-a-service-0123456789"
MODEL = {"url": "http://127.0.0.1:1/v1", "model": "m", "key": KEY}
SECRET, OTHER_SECRET = "a" * 32, "b" * 32
OLD_ROWS = (
    StoredConnection("model", "mine", json.dumps(MODEL)),
    StoredConnection("service", "serper", json.dumps({"key": SERVICE_KEY})),
)


async def add_both(desk):
    connecting = AddedConnections(desk.desk)
    await connecting.add_model(desk.user, "mine", MODEL)
    await connecting.add_service(
        desk.user, "serper", name="", url="", key=SERVICE_KEY, dataset_id=""
    )
    await connecting.allow_whole_documents(desk.user, "mine", allowed=True)


async def store_as_before(db):
    async with db.write() as connection:
        for row in OLD_ROWS:
            await connections.add(connection, row)


async def stored_text(db):
    async with db.read() as connection:
        return " ".join(row.settings for row in await connections.listed(connection)).encode()


def keys_in(settings):
    return settings.endpoints["mine"].secret(), settings.serper_key.get_secret_value()


def is_free_of_keys(data):
    return KEY.encode() not in data and SERVICE_KEY.encode() not in data


async def backed_up(desk, path):
    return await storage_copies.back_up(desk.desk.live.base, path)


@pytest.mark.sqlite_only
async def test_a_backup_holds_no_key_and_needs_its_secret_to_give_them_back(tmp_path):
    here, there = (Settings(home=tmp_path / name) for name in ("here", "there"))
    there = there.model_copy(update={"serper_url": "http://127.0.0.1:1"})
    async with bench(here.home) as desk:
        await add_both(desk)
        assert keys_in(desk.desk.settings) == (KEY, SERVICE_KEY)
        await backed_up(desk, backup := tmp_path / "backup.db")
    files = (backup, *here.home.glob("factdesk.db*"))
    assert all(is_free_of_keys(file.read_bytes()) for file in files)
    secret = here.home / "secret.key"
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600
    assert secret.read_bytes().strip() not in backup.read_bytes()

    await storage_copies.restore(here, backup)
    assert keys_in(await current_settings(here)) == (KEY, SERVICE_KEY)

    await storage_copies.restore(there, backup)
    # The model stays listed, so that no other is silently used in its place.
    with pytest.raises(SetupNeeded, match="cannot be decrypted: set FACTDESK_SECRET_KEY"):
        keys_in(await current_settings(there))
    with pytest.raises(Fault, match="cannot be decrypted"):
        await send(client_of(PROVIDERS["serper"], await current_settings(there)).search("ferry"), 1)
    told = Settings(home=there.home, secret_key=secret.read_text())
    assert keys_in(await current_settings(told)) == (KEY, SERVICE_KEY)


@on_both
async def test_gateways_and_roles_need_only_the_settings_and_a_secret_can_be_replaced(tmp_path):
    async with bench(tmp_path, secret_key=SECRET) as desk:
        await add_both(desk)
        assert is_free_of_keys(await stored_text(desk.db))
        assert not (tmp_path / "secret.key").exists()
        for secret in (SECRET, f"{OTHER_SECRET},{SECRET}"):
            elsewhere = Settings(home=tmp_path / "no such folder", secret_key=secret)
            live = LiveSettings(pickle.loads(pickle.dumps(elsewhere)), desk.db)
            assert keys_in(await live.refresh()) == (KEY, SERVICE_KEY)


@on_both
async def test_keys_that_were_stored_in_the_clear_are_sealed_when_they_are_next_read(tmp_path):
    async with bench(tmp_path, secret_key=SECRET) as desk:
        await store_as_before(desk.db)
        assert keys_in(await desk.desk.live.refresh()) == (KEY, SERVICE_KEY)
        assert is_free_of_keys(await stored_text(desk.db))
        assert keys_in(await desk.desk.live.refresh()) == (KEY, SERVICE_KEY)


@on_both
async def test_a_backup_leaves_out_keys_that_are_not_sealed_yet(tmp_path):
    async with bench(tmp_path / "home") as desk:
        await store_as_before(desk.db)
        copied = await backed_up(desk, backup := tmp_path / "backup.db")
        assert not is_free_of_keys(await stored_text(desk.db))
    assert is_free_of_keys(backup.read_bytes()) and copied.keys_left_out == 2
    async with aclosing(Database(backup, read_only=True)) as db:
        assert b"127.0.0.1:1" in await stored_text(db)


@on_postgres
async def test_on_postgresql_a_key_is_refused_until_there_is_a_secret(tmp_path):
    async with bench(tmp_path, secret_key=None) as desk:
        with pytest.raises(SetupNeeded, match="FACTDESK_SECRET_KEY"):
            await add_both(desk)
        await AddedConnections(desk.desk).add_model(desk.user, "keyless", MODEL | {"key": ""})
        await store_as_before(desk.db)
        assert keys_in(await desk.desk.live.refresh()) == (KEY, SERVICE_KEY)


def test_a_short_secret_is_refused_and_not_shown(tmp_path, monkeypatch):
    monkeypatch.setenv("FACTDESK_HOME", str(tmp_path))
    monkeypatch.setenv("FACTDESK_SECRET_KEY", "hunter2")
    with pytest.raises(BadInput, match=r"secret_key.*32") as refused:
        load_settings()
    assert "hunter2" not in str(refused.value)
