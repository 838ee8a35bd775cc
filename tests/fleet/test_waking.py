"""With every safety net's timer set out of reach, only signals can move a run."""

import asyncio
from contextlib import aclosing

import pytest
from sqlalchemy import event

from factdesk.agents.runtime import housekeeping
from factdesk.bus.access import Access
from factdesk.bus.client import Bus
from factdesk.bus.signals import hear_of_commits
from factdesk.gateway.ownership import Address, Ownership
from factdesk.gateway.services import feed
from factdesk.store.database import Database
from tests.agents.runtime.scripted import scripted_bench, started
from tests.fleet.crew import PATIENCE, crew_of, eventually

NEVER = 10**6
pytestmark = pytest.mark.sqlite_only


@pytest.fixture(autouse=True)
def no_timers(monkeypatch):
    for name in ("IDLE_SECONDS", "SELDOM_SECONDS", "BACKED_OFF_SECONDS"):
        monkeypatch.setattr(housekeeping, name, NEVER)
    monkeypatch.setattr(feed, "QUIET_SECONDS", NEVER)


async def fall_asleep(db):
    """Returns once the database has been left alone for longer than any chore's pace."""
    statements = []
    for engine in (db._reader, db._writer):
        event.listen(engine.sync_engine, "before_cursor_execute", lambda *_: statements.append(1))
    async with asyncio.timeout(PATIENCE):
        while True:
            statements.clear()
            await asyncio.sleep(housekeeping.ATTEND_SECONDS + 0.2)
            if not statements:
                return


async def test_an_idle_server_asks_nothing_until_a_command_has_written(tmp_path, nats):
    home = tmp_path / "home"
    async with scripted_bench(home) as server, crew_of(server, Access(nats.url)) as crew:
        ownership = Ownership(home)
        with ownership.own():
            ownership.announce(Address("", "", 0, "", nats.url))
            await fall_asleep(server.db)
            async with scripted_bench(home) as command:
                record = await started(command)
            assert await crew.ending(record) == "completed"


async def test_a_stream_is_woken_by_another_process(tmp_path, nats):
    async with scripted_bench(tmp_path / "home") as desk, aclosing(Database(desk.db.file)) as db:
        record, bus, events = await started(desk), Bus(nats.url), feed.EventFeed(db)
        hear_of_commits(db, bus)
        await bus.connect()

        async def follow():
            return [each.type async for each in events.follow(record.latest_run.id)]

        following = asyncio.create_task(follow())
        await eventually(lambda: events._waiting)
        async with crew_of(desk, Access(nats.url)), asyncio.timeout(PATIENCE):
            assert (await following)[-1] == "done"
        await events.close()
        await bus.close()


@pytest.mark.parametrize("together", [False, True])
async def test_a_supervisor_in_the_same_process_gets_only_its_first_turn_by_nats(
    tmp_path, nats, monkeypatch, together
):
    sent, publish = [], Bus.publish
    monkeypatch.setattr(Bus, "publish", lambda *given: sent.append(given[1]) or publish(*given))
    async with (
        scripted_bench(tmp_path / "home") as desk,
        crew_of(desk, Access(nats.url), together=together) as crew,
    ):
        record = await started(desk)
        assert await crew.ending(record) == "completed"
        steps = await desk.history(record)
    turns = sum(step.role == "supervisor" for step in steps)
    assert {(step.status, step.attempts) for step in steps} == {("done", 1)} and turns > 5
    assert sent.count("supervisor") == (1 if together else turns)
    assert len(sent) - sent.count("supervisor") == len(steps) - turns
