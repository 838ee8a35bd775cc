"""The shared state of gathering, one transaction at a time."""

import time

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from factdesk.contracts.errors import WrongState
from factdesk.store import shared_calls
from factdesk.store.gathering import services, tables
from factdesk.store.shared_calls import SharedCall
from tests.agents.sources.stand_ins import Server
from tests.agents.sources.support import outside


@pytest.fixture
async def desk(tmp_path):
    async with Server() as server, outside(tmp_path, server) as opened:
        yield opened


async def do(desk, operation, *arguments):
    async with desk.db.write() as connection:
        return await operation(connection, *arguments)


async def test_a_call_is_held_for_as_long_as_its_holders_lease(desk):
    desk.plan("One?", "Two?")
    await desk.bench.begin("Both?", web=True)
    due = await desk.bench.drain(until="searcher")
    items = [await desk.bench.transitions.take(each.run_id, each.work_id) for each in due]
    one, two = [(item.run_id, item.lease) for item in items]

    assert await do(desk, shared_calls.take, *two, "other") == SharedCall("taken", items[1].id)
    assert await do(desk, shared_calls.take, *one, "page") == SharedCall("taken", items[0].id)
    assert await do(desk, shared_calls.take, *two, "page") == SharedCall("held", items[0].id)

    await desk.bench.transitions.fail(items[0], "its actor stopped answering")
    with pytest.raises(WrongState):
        await do(desk, shared_calls.finish, *one, "page", "too late")
    assert await do(desk, shared_calls.take, *two, "page") == SharedCall("taken", items[1].id)
    await do(desk, shared_calls.finish, *two, "page", "read")

    await desk.bench.transitions.fail(items[1], "it failed afterwards")
    assert await do(desk, shared_calls.take, *one, "page") == SharedCall(
        "done", items[1].id, "read"
    )


async def test_a_turn_keeps_others_out_until_it_ends_and_a_hold_is_never_shortened(desk):
    assert await do(desk, services.take_turn, "arXiv", 600)
    assert not await do(desk, services.take_turn, "arXiv", 600)
    assert await do(desk, services.take_turn, "another", 600)
    await do(desk, services.hold_off, "arXiv", 0)
    assert not await do(desk, services.take_turn, "arXiv", 600)
    await do(desk, services.end_turn, "arXiv", 0)
    assert await do(desk, services.take_turn, "arXiv", 600)


async def test_a_cached_reply_lasts_a_day(desk, monkeypatch):
    await do(desk, services.cache, "key", "old")
    assert await do(desk, services.cached, "key") == "old"
    tomorrow = time.time() + 24 * 3600
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert await do(desk, services.cached, "key") is None
    await do(desk, services.cache, "key", "new")
    assert await do(desk, services.cached, "key") == "new"


async def test_the_migration_makes_these_tables(desk):
    ours = {
        table.name for table in (tables.shared_calls, tables.outside_replies, tables.service_turns)
    }

    def differences(connection):
        options = {
            "include_name": lambda name, kind, _: kind != "table" or name in ours,
            "include_object": lambda _, name, kind, *__: kind != "table" or name in ours,
        }
        return compare_metadata(
            MigrationContext.configure(connection, opts=options), tables.metadata
        )

    async with desk.db.read() as connection:
        assert await connection.run_sync(differences) == []
