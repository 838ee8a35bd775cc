"""Map builds and story reviews as work items: a gateway orders them, and actors do them."""

import asyncio
import time
from types import SimpleNamespace

import pytest
from sqlalchemy import select, update

from factdesk.agents.story import reviewer
from factdesk.contracts.errors import FactdeskError, NotFound, TryLater
from factdesk.contracts.failures import worded
from factdesk.contracts.maps.model import Recipe
from factdesk.contracts.story.reviews import Limits
from factdesk.gateway.services.administration import Groups, Users
from factdesk.gateway.services.fleet import Fleet
from factdesk.gateway.services.maps import builds
from factdesk.gateway.services.maps.maps import Maps
from factdesk.store import tables
from factdesk.store.story import schedule
from factdesk.store.story.tables import reviews as review_rows
from tests.fleet.crew import Held, eventually
from tests.gateway.services.story.analyst import analyst
from tests.postgres import on_both

PAPERS = {f"d{n}.txt": f"Paper {n} begins. " + "It goes on and on. " * 15 for n in range(3)}


@pytest.fixture
async def me(tmp_path):
    """On a desk that is a gateway's, and so does no work itself."""
    async with analyst(tmp_path, attempts=2, paper_services=()) as opened:
        opened.desk.runs.runtime = SimpleNamespace(bus_is_ready=True, nudge=lambda: None)
        opened.maps = Maps(opened.desk)
        yield opened


async def ordered(me, call):
    """The caller's task, once its work is in the outbox."""
    waiting = asyncio.create_task(call)
    await eventually(me.bench.due)
    return waiting


async def work_until(me, is_over):
    async def step():
        for message in await me.bench.due():
            await me.bench.deliver(message)
        return is_over()

    await eventually(step)


async def items(me, role):
    item = tables.work_items.c
    query = select(item.status, item.attempts).where(item.role == role).order_by(item.created_at)
    async with me.desk.db.read() as connection:
        return (await connection.execute(query)).all()


async def broken(_request, _job):
    raise RuntimeError("a bug")


@on_both
async def test_readers_of_a_records_map_wait_for_one_item_on_the_mappers_queue(me):
    record = await me.record()
    first = await ordered(me, me.maps.get(me.user, record.id))
    second = asyncio.create_task(me.maps.get(me.user, record.id))
    assert not (await asyncio.wait([first, second], timeout=0.5))[0]
    queues = {pool.role: pool.queued for pool in (await Fleet(me.desk).status(me.user)).roles}
    assert queues["mapper"] == 1
    await work_until(me, lambda: first.done() and second.done())
    assert first.result() == second.result() == await me.maps.get(me.user, record.id)
    assert (first.result().nodes > 0, first.result().revision) == (True, 1)


async def test_a_reader_is_not_kept_waiting_while_the_bus_is_away(me, monkeypatch):
    monkeypatch.setattr(builds, "OUTAGE_SECONDS", 0.1)
    record = await me.record()
    me.desk.runs.runtime.bus_is_ready = False
    with pytest.raises(TryLater, match="build did not end"):
        await me.maps.get(me.user, record.id)
    await me.bench.drain()
    assert (await me.maps.get(me.user, record.id)).nodes


@on_both
async def test_a_build_whose_caller_has_left_stores_nothing(me):
    held = me.bench.handlers["mapper"] = Held(me.bench.handlers["mapper"])
    recipe = Recipe((await me.bench.library(PAPERS),))
    waiting = await ordered(me, me.maps.create(me.user, "Papers", None, recipe))
    actor = asyncio.create_task(me.bench.drain())
    await eventually(lambda: held.calls)
    waiting.cancel()
    await asyncio.wait([waiting])
    held.go.set()
    await actor
    assert await items(me, "mapper") == [("cancelled", 1)]
    assert await me.maps.listed(me.user) == ([], None)


async def test_the_right_to_a_library_is_checked_when_the_mapper_reads_it(me):
    other, groups = await me.colleague("researcher-1"), Groups(me.desk.db)
    library_id = await me.bench.library(PAPERS)
    team = await groups.create(me.user, "team")
    await groups.set_member(me.user, team.id, other.user.id, member=True)
    await me.desk.libraries.share(me.user, library_id, team.id)
    waiting = await ordered(me, me.maps.create(other.user, "Papers", None, Recipe((library_id,))))
    await me.desk.libraries.unshare(me.user, library_id, team.id)
    await work_until(me, waiting.done)
    with pytest.raises(NotFound, match=library_id):
        waiting.result()
    assert await items(me, "mapper") == [("done", 1)]  # a refusal is no dead letter


async def test_a_map_outlasts_its_actor_and_a_late_attempt_stores_nothing(me):
    record = await me.record()
    waiting = await ordered(me, me.maps.rebuild(me.user, record.id))
    [message] = await me.bench.due()
    lost = await me.bench.transitions.take(message.run_id, message.work_id)
    async with me.desk.db.write() as connection:
        await connection.execute(update(tables.work_items).values(lease_until=time.time() - 1))
    await me.bench.transitions.sweep()
    await me.bench.carry_out(lost)
    async with me.desk.db.read() as connection:
        assert not (await connection.exec_driver_sql("SELECT id FROM maps")).all()
    await work_until(me, waiting.done)
    assert (waiting.result().revision, await items(me, "mapper")) == (1, [("done", 2)])


@on_both
async def test_what_keeps_failing_is_a_dead_letter_and_a_review_can_be_retried(me):
    record, fleet, working = await me.record(), Fleet(me.desk), dict(me.bench.handlers)
    me.bench.handlers.update(mapper=broken, story_reviewer=broken)
    mapping = await ordered(me, me.maps.get(me.user, record.id))
    reviewing = asyncio.create_task(me.review())
    await work_until(me, lambda: mapping.done() and reviewing.done())
    with pytest.raises(FactdeskError, match="build failed"):
        mapping.result()
    review = reviewing.result()
    assert (review.status, "tried 2 time(s)" in review.error) == ("failed", True)
    assert worded(review.failure, "zh").startswith("尝试 2 次后仍然失败")
    letters, _ = await fleet.dead_letters(me.user, 10)
    assert {(each.error, worded(each.failure, "zh")) for each in letters} == {
        ("RuntimeError: a bug", "意外错误 RuntimeError：a bug")
    }
    assert {(each.obstacle, worded(each.obstacle_failure, "zh")) for each in letters} == {
        ("whoever asked has stopped waiting", "发起人已不再等待结果"),
        (None, ""),
    }
    assert {(each.subject, each.attempts, each.retryable, each.owner) for each in letters} == {
        (record.id, 2, False, me.user.name),
        (review.id, 2, True, me.user.name),
    }

    me.bench.handlers.update(working)
    assert [each.review_id for each in await fleet.retry_all(me.user)] == [review.id]
    await me.bench.drain()
    assert (await me.reviews.review(me.user, review.id)).status == "completed"
    assert (await fleet.status(me.user)).dead_letters == 0


@on_both
async def test_a_long_review_goes_on_item_by_item_and_the_users_next_one_waits(me, monkeypatch):
    monkeypatch.setattr(reviewer, "TURN_SECONDS", 0)
    await me.bench.library(PAPERS)
    await me.set(limits=Limits(batch_characters=500))
    started = [await me.reviews.start(me.user) for _ in range(2)]
    assert len(await me.bench.due()) == 1
    await me.bench.drain()
    long, next_ = [await me.reviews.review(me.user, each.id) for each in started]
    assert (long.status, long.sources_read, long.progress.batches) == ("completed", 3, 3)
    assert (next_.status, next_.sources_read) == ("completed", 0)
    assert await items(me, "story_reviewer") == [("done", 1)] * 4


async def test_a_disabled_users_review_waits_until_they_are_enabled(me):
    other, users = await me.colleague("researcher-1"), Users(me.desk.db)
    review = await other.reviews.start(other.user)
    await users.change(me.user, other.user.id, disabled=True)
    await me.bench.drain()
    await schedule.order_due(me.desk.db)
    assert not await me.bench.due()
    assert (await other.reviews.review(other.user, review.id)).status == "queued"
    await users.change(me.user, other.user.id, disabled=False)
    await schedule.order_due(me.desk.db)
    await me.bench.drain()
    assert (await other.reviews.review(other.user, review.id)).status == "completed"


async def test_a_request_of_a_later_input_version_is_left_for_that_version(me):
    await me.reviews.start(me.user)
    async with me.desk.db.write() as connection:
        await connection.execute(update(tables.work_items).values(input_version=2))
    with pytest.raises(ValueError, match="unknown version 2"):
        await me.bench.drain()
    assert await items(me, "story_reviewer") == [("queued", 0)]
    assert len(await me.bench.due()) == 1


async def test_causes_that_an_earlier_release_stored_as_words_are_shown_as_they_are(me):
    await me.record()
    me.bench.handlers["story_reviewer"] = broken
    reviewing = asyncio.create_task(me.review())
    await work_until(me, reviewing.done)
    async with me.desk.db.write() as connection:
        for table in (tables.work_items, review_rows):
            await connection.execute(update(table).values(error="it broke"))
    review = await me.reviews.review(me.user, reviewing.result().id)
    (letter,), _ = await Fleet(me.desk).dead_letters(me.user, 10)
    assert (review.error, review.failure) == (letter.error, letter.failure) == ("it broke", None)


@on_both
async def test_a_deep_dive_is_the_mappers_work(me):
    record = await me.record()
    reading = await ordered(me, me.maps.get(me.user, record.id))
    await work_until(me, reading.done)
    node = reading.result().graph.nodes[0]
    diving = await ordered(me, me.maps.dive(me.user, record.id, node.id))
    assert await items(me, "mapper") == [("done", 1), ("queued", 0)]
    await work_until(me, diving.done)
    stored = (await me.maps.get(me.user, record.id)).graph.nodes[0]
    assert (stored.dive, stored.dive.from_map_alone) == (diving.result().dive, True)
