"""The fault benchmark's checker passes a sound history, and notices each kind of damage."""

import time

import pytest
from sqlalchemy import delete, func, update

from benchmarks.faults.invariants import Stored, Witness, violations
from benchmarks.faults.sabotage import without_idempotency
from factdesk.store import sources, tables
from tests.agents.runtime.scripted import finished, scripted_bench, started

ENDED, ONCE = "every accepted run has ended", "nothing is doubled"
GAPLESS, FRESH = "event ids have no gap", "no stale result was merged"
CITED, CAPPED = "every citation resolves", "no cap or budget was passed"


@pytest.fixture
async def desk(tmp_path):
    async with scripted_bench(tmp_path) as opened:
        yield opened


async def broken(desk, record, **seen):
    witness = Witness({record.latest_run.id: record.id}, **seen)
    found = violations(await Stored.load(desk.db), witness, desk.desk.settings)
    return {violation.invariant for violation in found}


async def test_each_kind_of_damage_to_the_tables_is_noticed(desk):
    record = await finished(desk)
    assert await broken(desk, record) == set()
    texts, events = tables.texts, tables.events
    found = set()
    for invariant, damage in [
        (CITED, update(texts).values(text=func.replace(texts.c.text, "stone", "steel"))),
        (CAPPED, update(tables.meters).values(used=tables.meters.c.cap + 1)),
        (GAPLESS, delete(events).where(events.c.id == 3)),
        (ONCE, update(events).where(events.c.id == 2).values(type="done")),
        (ENDED, delete(tables.runs)),
    ]:
        async with desk.db.write() as connection:
            await connection.execute(damage)
        before, found = found, await broken(desk, record)
        assert found - before == {invariant}


async def test_what_clients_saw_is_held_against_the_tables(desk):
    record = await finished(desk)
    run_id, ids = record.latest_run.id, [event.id for event in await desk.events(record)]
    source_id = (await desk.package(record)).content.inputs.sources[0].id
    assert await broken(desk, record, streams={run_id: ids}, tokens={run_id: (9, 9)}) == set()
    assert await broken(desk, record, streams={run_id: ids[:2] + ids[3:]}) == {GAPLESS}
    assert await broken(desk, record, streams={run_id: [1, *ids]}) == {GAPLESS}
    assert await broken(desk, record, tokens={run_id: (10, 9)}) == {CAPPED}
    assert await broken(desk, record, replaced={source_id: time.time()}) == {FRESH}


async def test_a_run_whose_messages_never_come_is_noticed(desk):
    assert await broken(desk, await started(desk)) == {ENDED}


@pytest.mark.parametrize("sabotaged", [False, True])
async def test_a_repeated_message_does_harm_only_without_idempotency(desk, monkeypatch, sabotaged):
    if sabotaged:
        without_idempotency(monkeypatch.setattr)
    record = await started(desk)
    first, *_ = await desk.drain(until="searcher")
    await desk.deliver(first)
    await desk.deliver(first)
    await desk.drain()
    assert await broken(desk, record) == ({ONCE} if sabotaged else set())


@pytest.mark.parametrize("sabotaged", [False, True])
async def test_a_replaced_source_does_harm_only_if_nobody_looks(desk, monkeypatch, sabotaged):
    async def none_changed(*_):
        return frozenset()

    if sabotaged:
        monkeypatch.setattr(sources, "changed", none_changed)
    record = await started(desk)
    await desk.drain(until="writer")
    [library_id] = record.task.library_ids
    current = await desk.desk.libraries.current_sources(desk.user, library_id)
    old = next(source.card.id for source in current if source.card.name == "bridge.md")
    await desk.upload(library_id, {"bridge.md": "The bridge is made of steel."})
    replaced = {old: time.time()}
    await desk.drain()
    assert await broken(desk, record, replaced=replaced) == ({FRESH} if sabotaged else set())
