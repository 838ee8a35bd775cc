import asyncio

import pytest
from sqlalchemy import update

from factdesk.gateway.exports.verification import verify_bundle
from factdesk.gateway.services import storage
from factdesk.store import tables
from factdesk.store.allowances import DAY_SECONDS
from factdesk.store.gathering import services
from factdesk.store.gathering.tables import outside_replies, shared_calls
from tests import postgres
from tests.gateway.services.administration.office import open_office
from tests.gateway.services.administration.test_deleting import gather


@pytest.fixture
async def office(tmp_path):
    async with open_office(tmp_path, keep_events_days=30, keep_uncited_days=30) as opened:
        yield opened


async def age(office, record, days):
    ended = tables.runs.c.ended_at - days * DAY_SECONDS
    async with office.db.write() as connection:
        await connection.execute(
            update(tables.runs).filter_by(record_id=record.id).values(ended_at=ended)
        )


@postgres.on_both
async def test_old_events_and_caches_go_and_the_record_can_still_be_checked(
    office, admin, author, editor, tmp_path
):
    old, recent, live = await author.finished(), await author.finished(), await author.started()
    await age(office, old, 31)
    await age(office, recent, 6)
    async with office.db.write() as connection:
        for key in ("fresh", "spent"):
            await services.cache(connection, key, "A reply.")
        await connection.execute(
            update(outside_replies).filter_by(key="spent").values(expires_at=1)
        )
        for record in (old, recent, live):
            errand = {"run_id": record.latest_run.id, "key": "k", "work_id": "w", "lease": "l"}
            await connection.execute(shared_calls.insert(), errand)
    path, told = f"/records/{old.id}", await office.bench.events(old)
    readings = ("/report", "/package", "/diagnostics", "/runs")
    before = [await author.get(path + each) for each in readings]
    others = f"select run_id, id from events where run_id <> '{old.latest_run.id}' order by 1, 2"
    untouched = await office.rows(others)
    assert (await author.refused("POST", "/storage/prune"))[0] == 403

    at_once = await asyncio.gather(*(admin.do("POST", "/storage/prune") for _ in range(3)))

    assert sum(pruned["events"] for pruned in at_once) == len(told) - 1
    assert sum(pruned["cache_entries"] for pruned in at_once) == 2
    assert await office.rows(others) == untouched
    assert await office.rows("select key from outside_replies") == [("fresh",)]
    assert await office.bench.events(old) == told[-1:]
    assert [await author.get(path + each) for each in readings] == before
    (tmp_path / "b.zip").write_bytes(
        (await author.ask("GET", f"{path}/export?format=bundle")).content
    )
    assert not verify_bundle(tmp_path / "b.zip").problems
    pack = (await author.ask("GET", f"{path}/pack")).content
    await editor.do("POST", "/imports", files={"file": ("r.zip", pack)})
    assert (await editor.decide(old, "accept"))["review_state"] == "ready_for_integration"


@postgres.on_postgres
async def test_only_pages_that_nothing_names_go(office, admin, author):
    record = await author.finished()
    pages = {f"{name}.md": f"A page, {name}." for name in ("spare", "basket", "task", "map")}
    _, (spare, in_basket, in_task, in_map) = await gather(office, author, record, pages)
    await author.do("POST", "/basket", {"source_id": in_basket})
    await author.draft("Another?", materials=[{"source_id": in_task}])
    node = {"op": "add_node", "label": "A page", "sources": [{"source_id": in_map}]}
    await author.do("POST", f"/maps/{record.id}/graph", {"operations": [node]})
    assert (await admin.do("POST", "/storage/prune"))["uncited_sources"] == 0
    await age(office, record, 31)

    assert (await admin.do("POST", "/storage/prune"))["uncited_sources"] == 1

    assert (await author.refused("GET", f"/sources/{spare}"))[0] == 404
    for table in ("texts", "sources", "search_sources", "search_terms"):
        assert len(await office.rows(f"select * from {table}")) == 5, table


async def test_the_pages_of_a_run_that_can_be_retried_stay(office, admin, author):
    async def pruned_when(status):
        async with office.db.write() as connection:
            await connection.execute(update(tables.runs).values(status=status))
        return (await admin.do("POST", "/storage/prune"))["uncited_sources"]

    record = await author.finished()
    await gather(office, author, record, {"found.md": "A page that a finished step quotes."})
    await age(office, record, 31)
    assert await pruned_when("failed") == 0
    assert await pruned_when("cancelled") == 1


async def test_the_chore_outlasts_a_failure(office, admin, author, monkeypatch):
    record = await author.finished()
    await age(office, record, 31)
    monkeypatch.setattr(storage, "FIRST_PRUNING_SECONDS", 0)
    monkeypatch.setattr(storage, "PRUNING_SECONDS", 0)
    failures, real, done = [RuntimeError()], storage.retention.prune_events, asyncio.Event()

    async def prune_events(*arguments):
        if failures:
            raise failures.pop()
        await real(*arguments)
        done.set()
        await asyncio.Future()

    monkeypatch.setattr(storage.retention, "prune_events", prune_events)
    chore = asyncio.create_task(storage.Storage(office.desk).keep_pruning())
    await asyncio.wait_for(done.wait(), 60)
    chore.cancel()
    assert await office.rows("select type from events") == [("done",)]
    view = await admin.get("/storage")
    assert (view["keep_events_days"], view["keep_caches_days"]) == (30, 7) and view["bytes"] > 0
