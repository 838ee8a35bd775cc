"""What a review reads, and what it keeps when it is stopped."""

import asyncio
import json
import os
import sys
import time
from datetime import UTC, date, datetime, timedelta

import pytest
from sqlalchemy import update

from factdesk.agents.story import reviewer
from factdesk.contracts.errors import WrongState
from factdesk.contracts.story.reviews import Limits, Period, Scope
from factdesk.gateway.services.administration import Groups
from factdesk.store import tables
from factdesk.store.allowances import Allowance
from factdesk.store.story import schedule
from tests.agents.roles.writer.prose.endpoint import Refusal, Reply, stand_in
from tests.gateway.services.story.analyst import NO_NOTES, analyst
from tests.postgres import on_both

# One to a batch of 500 characters.
DOCUMENTS = {f"d{n}.txt": f"Paper {n} begins. " + "It goes on and on. " * 15 for n in range(6)}
SMALL = Limits(batch_characters=500, page_size=4)


def titles(calls):
    return [source["title"] for call in calls for source in call.material["sources"]]


class Stall:
    """Answers a few calls, and leaves the next hanging until it is released."""

    def __init__(self, after):
        self.left, self.reached, self.released = after, asyncio.Event(), asyncio.Event()

    async def __call__(self, _call):
        self.left -= 1
        if self.left < 0:
            self.reached.set()
            await self.released.wait()
        return NO_NOTES

    async def wait(self):
        await asyncio.wait_for(self.reached.wait(), 120)


async def test_with_nothing_new_it_reads_nothing_calls_no_model_and_says_nothing(tmp_path):
    async with stand_in(lambda _: NO_NOTES) as model, analyst(tmp_path, **model.settings) as me:
        record = await me.record()
        first = await me.review()
        assert (first.sources_read, len(model.calls)) == (3, 1)
        second = await me.review()
        assert (second.status, second.sources_read, second.result) == ("completed", 0, None)
        assert (second.progress.total, len(model.calls)) == (0, 1)
        assert (await me.reviews.get(me.user)).last_result_id == first.id

        await me.decide(record, "accept")
        assert (await me.review()).sources_read == 1
        before = await me.find("event", "entity", "relation", "summary", "entity_change")
        again = await me.review(reread=True)
        assert (again.trigger, again.sources_read, len(model.calls)) == ("reread", 4, 2)
        assert await me.find("event", "entity", "relation", "summary", "entity_change") == before


async def test_scope_and_period(me):
    old, new = await me.record(), await me.record()
    long_ago = time.time() - 40 * 86400
    async with me.desk.db.write() as connection:
        aged = {"created_at": long_ago}
        await connection.execute(update(tables.packages).filter_by(record_id=old.id), aged)
        await connection.execute(
            update(tables.records).filter_by(id=old.id), aged | {"updated_at": long_ago}
        )
    both = Scope(record_ids=(old.id, new.id))
    await me.set(scope=both, period=Period(days=30))
    assert (await me.review()).sources_read == 1
    assert (await me.one("story_line")).record_id == new.id
    assert (await me.review(period=Period())).sources_read == 1
    until = Period(end=date.today() - timedelta(10))  # noqa: DTZ011
    assert (await me.review(period=until, reread=True)).sources_read == 1
    assert (await me.review(scope=Scope(), period=until)).sources_read == 0
    assert (await me.review(scope=Scope(library_ids=old.task.library_ids))).sources_read == 2
    assert (await me.review(scope=Scope())).sources_read == 2
    assert [e.record_id for e in await me.find("event", time_to=until.end.isoformat())] == [old.id]
    assert {e.record_id for e in await me.find(scope=Scope(record_ids=(new.id,)))} == {new.id}


async def test_a_process_killed_halfway_goes_on_without_redoing_a_batch(tmp_path):
    stall = Stall(after=3)
    async with stand_in(stall) as model, analyst(tmp_path, **model.settings) as me:
        await me.bench.library(DOCUMENTS)
        await me.set(limits=SMALL)
        given = {"home": tmp_path, "database_url": me.url, **model.settings}
        child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "factdesk.gateway.cli", "supervisor", "review"),
            env=os.environ | {f"FACTDESK_{k.upper()}": str(v) for k, v in given.items() if v},
        )
        try:
            await stall.wait()
        finally:
            if child.returncode is None:
                child.kill()
            await child.wait()
        stall.released.set()
        (left,), _ = await me.reviews.activity(me.user)
        assert (left.status, left.sources_read, left.progress.batches) == ("running", 3, 3)

        await me.bench.transitions.sweep()
        assert not await me.bench.due()  # the dead process's lease still holds
        async with me.desk.db.write() as connection:
            await connection.execute(update(tables.work_items).values(lease_until=time.time() - 1))
        assert (await me.reviews.review(me.user, left.id)).status == "queued"
        ended = await me.finish(left)
        assert (ended.status, ended.sources_read, ended.progress.done) == ("completed", 6, 6)
        assert titles(model.calls) == [f"d{n}.txt" for n in (0, 1, 2, 3, 3, 4, 5)]
        assert len(await me.find("document")) == 6


@pytest.mark.parametrize("how", ["pause", "off", "cancel", "shutdown"])
async def test_stopping_keeps_the_finished_batches(tmp_path, how):
    stall = Stall(after=3)
    async with stand_in(stall) as model, analyst(tmp_path, lease_seconds=2, **model.settings) as me:
        await me.bench.library({"a.txt": "An earlier paper."})
        earlier = await me.review()
        await me.bench.library(DOCUMENTS)
        await me.set(limits=SMALL)
        review = await me.reviews.start(me.user)
        working = asyncio.create_task(me.finish(review))
        await stall.wait()
        if how == "shutdown":
            working.cancel()
        elif how == "off":
            await me.set(enabled=False)
        else:
            await getattr(me.reviews, how)(me.user, review.id)
        assert (await asyncio.wait([working], timeout=60))[0]  # without waiting for the model
        stall.released.set()
        stopped = await me.reviews.review(me.user, review.id)
        status = {"cancel": "cancelled", "shutdown": "queued"}.get(how, "paused")
        assert (stopped.status, stopped.sources_read) == (status, 2)
        assert (await me.reviews.get(me.user)).last_result_id == earlier.id
        if how in ("off", "cancel"):
            with pytest.raises(WrongState):
                await me.reviews.resume(me.user, review.id)
            await me.set(enabled=True)
        if status == "paused":
            await me.reviews.resume(me.user, review.id)
        ended = await (me.review() if how == "cancel" else me.finish(review))
        assert (ended.status, ended.sources_read) == ("completed", 4 if how == "cancel" else 6)
        assert titles(model.calls[1:]) == [f"d{n}.txt" for n in (0, 1, 2, 2, 3, 4, 5)]


async def test_a_long_document_goes_on_from_where_the_model_failed(tmp_path):
    text = " ".join(f"Sentence number {n} is here." for n in range(70))
    answers = [NO_NOTES, NO_NOTES, Refusal(401, "bad key")]
    async with (
        stand_in(lambda _: answers.pop(0) if answers else NO_NOTES) as model,
        analyst(tmp_path, **model.settings) as me,
    ):
        await me.bench.library({"long.txt": text})
        await me.set(limits=Limits(batch_characters=500, reply_tokens=300))
        failed = await me.review()
        assert (failed.status, failed.sources_read, failed.progress.batches) == ("failed", 0, 2)
        assert "key" in failed.error
        ended = await me.finish(await me.reviews.resume(me.user, failed.id))
        assert (ended.status, ended.error, ended.sources_read) == ("completed", None, 1)
        del model.calls[2]
        sent = [source["text"] for call in model.calls for source in call.material["sources"]]
        assert "".join(sent) == text
        assert all(len(each) <= 500 and each.rstrip().endswith(".") for each in sent)
        assert {call.body["max_tokens"] for call in model.calls} == {300}


async def test_one_unreadable_record_fails_the_review_and_spares_the_rest(me):
    bad, good = await me.record(), await me.record()
    its = update(tables.packages).filter_by(record_id=bad.id)
    stored = (await me.desk.reports.dossier(me.user, bad.id)).stored_content
    async with me.desk.db.write() as connection:
        await connection.execute(its, {"content": "{}"})
    failed = await me.review()
    assert (failed.status, failed.progress.done, failed.progress.failed) == ("failed", 5, 1)
    assert bad.id in failed.error
    assert (await me.one("research")).record_id == good.id
    async with me.desk.db.write() as connection:
        await connection.execute(its, {"content": json.dumps(stored)})
    ended = await me.finish(await me.reviews.resume(me.user, failed.id))
    assert (ended.status, ended.sources_read) == ("completed", 6)


async def test_concurrency_and_a_time_out_that_spares_time_queued(tmp_path):
    now, most, everybody = 0, 0, asyncio.Event()

    async def together(_call):
        nonlocal now, most
        now += 1
        if (most := max(most, now)) == 3:
            everybody.set()
        await everybody.wait()
        now -= 1
        return NO_NOTES

    async with stand_in(together) as model, analyst(tmp_path, **model.settings) as me:
        library_id = await me.bench.library(DOCUMENTS)
        await me.set(limits=Limits(batch_characters=500, concurrency=3))
        assert ((await me.review()).status, most) == ("completed", 3)

        model.respond = lambda _: Reply("{", stall=True)
        await me.bench.upload(library_id, {"late.txt": "A late paper."})
        await me.set(limits=Limits(timeout_seconds=1))
        actor = reviewer.StoryReviewer(me.desk.settings, me.desk.db)
        actor.model_turns["default"] = taken = asyncio.Semaphore(0)  # other reviews have every turn
        me.bench.handlers["story_reviewer"] = actor.review
        review = await me.reviews.start(me.user)
        working = asyncio.create_task(me.bench.drain())
        assert not (await asyncio.wait([working], timeout=1.5))[0]
        taken.release()
        await working
        failed = await me.reviews.review(me.user, review.id)
        assert (failed.status, failed.sources_read) == ("failed", 0)
        assert "more than 1 s" in failed.error


async def test_a_groups_models_and_quota_hold_for_reviews(tmp_path):
    async with stand_in(lambda _: NO_NOTES) as model, analyst(tmp_path, **model.settings) as me:
        groups = Groups(me.desk.db)
        await me.bench.library(DOCUMENTS)
        await me.set(limits=SMALL)
        await groups.allow(me.user, "default", Allowance(tokens_per_day=10), ())
        failed = await me.review()
        assert (failed.status, len(model.calls)) == ("failed", 1)
        assert "quota" in failed.error
        await groups.allow(me.user, "default", Allowance(models=()), ())
        assert ((await me.review()).sources_read, len(model.calls)) == (5, 1)


@on_both
async def test_a_plan_fires_once_however_many_gateways_look(me):
    await me.record()
    missed = datetime.now(UTC) - timedelta(hours=5, minutes=30)
    plan = await me.plans.save(me.user, None, interval_minutes=60, next_at=missed, suggest=False)
    await me.plans.save(me.user, None, next_at=missed, paused=True)
    await me.set(enabled=False)
    assert await schedule.order_due(me.desk.db) is None
    assert await me.reviews.activity(me.user) == ([], None)

    await me.set(enabled=True)
    told = await asyncio.gather(*(schedule.order_due(me.desk.db) for _ in range(4)))
    assert told == [pytest.approx((missed + timedelta(hours=6)).timestamp())] * 4
    (fired,), _ = await me.reviews.activity(me.user)
    ended = await me.finish(fired)
    assert (ended.trigger, ended.sources_read, ended.suggest) == ("heartbeat", 3, False)
    await me.review()
    assert (await me.reviews.activity(me.user, plan.id))[0] == [ended]
    due = datetime.fromisoformat((await me.plans.all(me.user))[0].next_at)
    assert abs(due - missed - timedelta(hours=6)) < timedelta(seconds=1)
