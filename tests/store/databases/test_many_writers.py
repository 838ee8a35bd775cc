"""Two gateways on one database, each with connections of its own, and many writers at once."""

import asyncio
from contextlib import suppress

import pytest

from factdesk.agents.runtime.job import LeasedJob
from factdesk.contracts.errors import Forbidden, WrongState
from factdesk.contracts.events import StatusEvent
from factdesk.store import allowances, records, removal, runs, schema, usage
from factdesk.store.database import Database
from factdesk.store.users import DEFAULT_GROUP
from tests import postgres as support
from tests.agents.runtime.scripted import FILES, PLAN, planned, scripted_bench, started, stated

IRON = "The bridge is made of iron."


@pytest.fixture
async def pair(tmp_path):
    async with scripted_bench(tmp_path) as one, scripted_bench(tmp_path) as other:
        yield one, other


async def race(pair, times, act, losing=()):
    """What the winners got. Whoever loses must be told so by one of `losing`."""

    async def one(desk):
        with suppress(*losing):
            return await act(desk)

    async def connect(desk):  # so that they set off together
        async with desk.db.write():
            await asyncio.sleep(0.01)

    await asyncio.gather(*map(connect, pair * 4))
    return list(filter(None, await asyncio.gather(*map(one, pair * times))))


@support.on_both
async def test_gateways_that_start_together_migrate_once(tmp_path, database_kind, request):
    where = tmp_path / "factdesk.db"
    if database_kind == "postgresql":
        where = await request.getfixturevalue("postgres").database(migrated=False)
    opened = await asyncio.gather(*(Database.open(where) for _ in range(4)))
    for db in opened:
        async with db.read() as connection:
            assert await schema.revision_of(connection) == schema.revisions()[-1]
        await db.close()


@support.on_both
async def test_one_run_begins_one_worker_leases_and_the_budget_holds(pair):
    first, _ = pair
    record = await planned(first)
    [run_id] = await race(pair, 4, lambda d: d.desk.runs.start(d.user, record.id), [WrongState])
    [message] = await first.due()
    [item] = await race(pair, 4, lambda d: d.transitions.take(run_id, message.work_id))

    share = await LeasedJob(first.db, item).budget.left("tokens") // 3
    granted = await race(pair, 6, lambda d: LeasedJob(d.db, item).budget.reserve({"tokens": share}))
    told = [StatusEvent("running", "one"), StatusEvent("running", "two")]
    await race(pair, 10, lambda d: LeasedJob(d.db, item).tell(*told))
    await race(pair, 2, lambda d: d.desk.runs.cancel(d.user, record.id), [WrongState])

    async with first.db.read() as connection:
        spent = (await usage.spending(connection, run_id))["tokens"]
    assert (len(granted), spent.used) == (3, 3 * share)
    events = await first.events(await first.record(record.id))
    assert [event.id for event in events] == list(range(1, len(events) + 1))
    assert ['"one"' in event.data for event in events[-41:-1]] == [True, False] * 20


@support.on_postgres
async def test_versions_are_numbered_in_turn_and_a_quota_has_one_last_place(pair):
    first, _ = pair
    record = await planned(first)
    [library] = record.task.library_ids
    texts = (f"Text {number}." for number in range(6))
    uploads = await race(pair, 3, lambda d: d.upload(library, {"new.md": next(texts)}))
    assert sorted(outcome.version for [outcome] in uploads) == [1, 2, 3, 4, 5, 6]

    later = await race(pair, 4, lambda d: d.desk.records.regenerate(d.user, record.id))
    assert sorted(each.version_no for each in later) == list(range(2, 10))

    async with first.db.write() as connection:
        await allowances.grant(connection, DEFAULT_GROUP, allowances.Allowance(runs_at_once=2))
    begun = await race(pair, 4, lambda d: d.desk.runs.start(d.user, later.pop().id), [Forbidden])
    assert len(begun) == 2


@support.on_postgres
async def test_every_run_ends_whole_while_all_else_goes_on(pair, postgres):
    """Each message reaches two workers, while sources change and records are taken away."""
    first, second = pair
    begun = [await started(first)]
    task = begun[0].task
    for _ in range(3):
        record = await first.desk.records.create(first.user, task)
        async with first.db.write() as connection:
            await records.set_plan(connection, record.id, PLAN)
        await second.desk.runs.start(second.user, record.id)
        begun.append(await first.record(record.id))
    *kept, doomed = begun

    async def meddle():
        await second.upload(task.library_ids[0], {"bridge.md": IRON})
        with suppress(WrongState):  # it has ended already
            await first.desk.runs.cancel(first.user, doomed.id)
        async with second.db.write() as connection:
            await removal.remove_record(connection, doomed.id)

    await first.drain(until="verifier")
    logged = len(postgres.log())
    await asyncio.gather(meddle(), *(desk.drain() for desk in pair))

    assert "ERROR" not in postgres.log()[logged:]  # a worker would ride out a deadlock in silence
    for record in kept:
        events = await second.events(record)
        assert [event.id for event in events] == list(range(1, len(events) + 1))
        steps = await second.history(record)
        assert {(step.attempts, step.error) for step in steps} == {(1, "")}
        async with second.db.read() as connection:
            run = await runs.get(connection, record.latest_run.id)
        assert (run.status, run.last_event_id) == ("completed", len(events))
        assert await stated(second, record) == [IRON, FILES["tunnel.md"]] or (
            (await second.record(record.id)).review_state == "stale_input"
        )
