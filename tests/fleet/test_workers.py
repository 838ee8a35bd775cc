"""Workers on a real NATS: leaving, outages of the database, and other versions."""

import asyncio
import gzip
import json

import nats as nats_py
from sqlalchemy import select, update

from factdesk.bus import messages
from factdesk.gateway.services.listing import Listing
from factdesk.store import outbox
from factdesk.store.fleet import queues
from factdesk.store.tables import work_items
from tests.agents.runtime.scripted import FILES, scripted_bench, started, stated
from tests.fleet.crew import Held, crew_of, eventually
from tests.paths import RELEASED
from tests.postgres import Postgres

OLD_DATABASE = RELEASED / "database_0005.db.gz"


async def queue_of(desk, role):
    async with desk.db.read() as connection:
        return (await queues.by_role(connection)).get(role, queues.Queue())[:2]


async def test_a_replica_takes_only_so_many_and_finishes_them_before_it_leaves(tmp_path, nats):
    async with (
        scripted_bench(tmp_path / "home", items_at_once=3) as desk,
        crew_of(desk, nats.url, without=["searcher"]) as crew,
    ):
        held = Held(desk.handlers["searcher"])
        loop = crew.hire("searcher", held)
        records = [await started(desk), await started(desk)]  # two searches each

        async def one_is_left_waiting():
            return await queue_of(desk, "searcher") == (1, 3) and await crew.bus.waiting("searcher")

        await eventually(one_is_left_waiting)
        crew.workers["searcher"].leave()
        assert not (await asyncio.wait([loop], timeout=0.3))[0]
        held.go.set()
        await loop
        assert (held.calls, await queue_of(desk, "searcher")) == (3, (1, 0))
        crew.hire("searcher")
        for record in records:
            assert await crew.ending(record) == "completed"
            assert {step.attempts for step in await desk.history(record)} == {1}


async def test_workers_and_streams_wait_for_a_database_that_is_away(tmp_path, nats, caplog):
    with Postgres() as server:
        async with (
            scripted_bench(tmp_path / "home", database_url=await server.database()) as desk,
            crew_of(desk, nats.url, without=["searcher", "verifier"]) as crew,
        ):
            # The one comes to its commit during the outage, and the other reads during it.
            verifying, searching = Held(desk.handlers["verifier"]), Held(desk.handlers["searcher"])
            crew.hire("verifier", verifying)
            crew.hire("searcher", searching)
            searching.go.set()
            records = [await started(desk)]
            await eventually(lambda: verifying.calls)
            searching.go.clear()
            records.append(await started(desk))
            await eventually(lambda: searching.calls == 4)
            endings = asyncio.gather(*map(crew.ending, records))
            server.kill()
            verifying.go.set()
            searching.go.set()
            await eventually(lambda: caplog.text.count("search was put back") == 2)
            server.start()
            assert await endings == ["completed"] * 2
            assert verifying.calls == 2  # the result that waited was not made again
            for record in records:
                assert {step.attempts for step in await desk.history(record)} == {1}


async def test_work_that_the_released_version_left_is_finished_over_the_bus(tmp_path, nats):
    (tmp_path / "factdesk.db").write_bytes(gzip.decompress(OLD_DATABASE.read_bytes()))
    async with scripted_bench(tmp_path) as desk:
        accounts = desk.desk.accounts
        desk.user = await accounts.authenticate(await accounts.replace_token("editor"))
        [running] = [
            r for r in (await Listing(desk.db).page(desk.user, 10))[0] if r.status == "running"
        ]
        done = await desk.history(running)
        async with desk.db.write() as connection:  # announced on a bus that has gone with it
            assert await outbox.claim(connection, [each.id for each in await desk.due()])
        async with crew_of(desk, nats.url) as crew:
            assert await crew.ending(running) == "completed"
        assert await stated(desk, running) == list(FILES.values())
        assert done and set(done) < set(await desk.history(running))


def test_the_released_message_is_read_and_written_as_it_was():
    released = b'{"work_id":"wrk_1","run_id":"run_1","input_digest":"d","schema":1}'
    assert messages.encode(messages.decode(released)) == released


async def test_a_later_schemas_message_waits_for_a_later_worker(tmp_path, nats):
    async with (
        scripted_bench(tmp_path / "home") as desk,
        crew_of(desk, nats.url) as crew,
        await nats_py.connect(nats.url) as sender,
    ):
        stream = sender.jetstream()
        later = json.dumps({"schema": messages.SCHEMA + 1, "of": "another shape"}).encode()
        for body in (later, b"no message at all"):
            await stream.publish(messages.subject_of("writer"), body)
        assert await crew.ending(await started(desk)) == "completed"  # it holds up nothing

        async def it_alone_came_again():
            consumer = await stream.consumer_info(messages.STREAM, "writer")
            return consumer.num_redelivered and await crew.bus.waiting("writer") == 1

        await eventually(it_alone_came_again)
        assert (await stream.get_msg(messages.STREAM, 1)).data == later


async def test_a_later_versions_work_is_left_whole_for_it(tmp_path, nats, caplog):
    async with scripted_bench(tmp_path / "home") as desk:
        record = await started(desk)
        [message] = await desk.drain(until="verifier")
        it = work_items.c.id == message.work_id

        async def store(request):
            async with desk.db.write() as connection:
                await connection.execute(update(work_items).where(it).values(request=request))

        async with desk.db.read() as connection:
            known = await connection.scalar(select(work_items.c.request).where(it))
        await store(json.dumps(json.loads(known) | {"strictness": "high"}))
        async with crew_of(desk, nats.url) as crew:
            await eventually(lambda: caplog.text.count("for a later version") >= 2)
            assert await queue_of(desk, "verifier") == (1, 0)
            await store(known)  # as a worker that knows the field would find it
            assert await crew.ending(record) == "completed"
        assert {step.attempts for step in await desk.history(record)} == {1}
