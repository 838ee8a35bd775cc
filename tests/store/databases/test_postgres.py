"""What only a database server can do to us."""

import asyncio
from contextlib import aclosing

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from factdesk.contracts.errors import SetupNeeded
from factdesk.store.database import Database
from factdesk.store.faults import Unavailable
from factdesk.store.postgres import decode, encode
from tests import postgres as support
from tests.agents.runtime.scripted import FILES, stated
from tests.fleet.wire import Wire, needs_linux
from tests.gateway.services.administration.office import open_office


@settings(derandomize=True)
@given(st.text("a桥\0\ufdd0\ufdd1"))
def test_any_text_can_be_stored(text):
    assert b"\0" not in encode(text) and decode(encode(text)) == text


async def test_a_crash_of_the_server_only_delays(tmp_path):
    with support.Postgres() as server:
        url = await server.database(migrated=False)
        async with open_office(tmp_path, database_url=url) as office:
            author, bench = await office.hire("author"), office.bench
            record = await author.started()
            following = asyncio.create_task(bench.events(record))
            due = await bench.drain(until="searcher")
            item = await bench.transitions.take(due[0].run_id, due[0].work_id)
            result = await bench.handlers["searcher"](item.request, None)

            with pytest.raises(Unavailable):
                async with office.db.write() as connection:
                    await connection.exec_driver_sql("update records set title = 'half done'")
                    await asyncio.to_thread(server.kill)
            refused = await author.ask("GET", "/records")
            assert (refused.status_code, refused.json()["code"]) == (503, "database_unavailable")
            assert refused.headers["Retry-After"] and url not in refused.text

            await asyncio.to_thread(server.start)
            await bench.transitions.succeed(item, result, 0)
            await bench.drain()
            assert await author.titles() == [record.title]
            assert await stated(bench, record) == list(FILES.values())
            events = await following
            assert [event.id for event in events] == list(range(1, len(events) + 1))

            # Connections that lay idle through a restart are replaced unnoticed.
            await asyncio.to_thread(server.stop)
            await asyncio.to_thread(server.start)
            await asyncio.gather(*(author.draft("Again?") for _ in range(5)))


@needs_linux
async def test_both_ends_give_up_a_connection_that_has_fallen_silent(postgres):
    """Nothing else would end this test's waits for five minutes, or free the lock for ten."""
    url = await postgres.database()
    with Wire(postgres.port) as wire:
        async with (
            aclosing(Database(f"{wire.through(url)}?tcp_user_timeout=2000")) as vanishing,
            aclosing(Database(url)) as other,
            asyncio.timeout(120),
        ):
            with pytest.raises(Unavailable, match="closed"):
                async with vanishing.write(alone=True) as connection:
                    await connection.exec_driver_sql("CREATE TABLE half_done (id int)")
                    wire.cut()
                    await connection.exec_driver_sql("SELECT 1")
            async with other.write() as connection:
                await connection.exec_driver_sql("CREATE TABLE half_done (id int)")
            wire.mend()
            async with vanishing.write() as connection:  # a slow statement is no silence
                await connection.exec_driver_sql("SELECT pg_sleep(3)")


async def test_a_mistaken_database_is_refused_with_the_cause(postgres):
    foreign = await postgres.database(migrated=False)
    await postgres.execute("CREATE TABLE invoices (id int)", foreign)
    await postgres.execute(
        "CREATE DATABASE latin TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C' LOCALE_PROVIDER libc"
    )
    wrong_password = postgres.url().replace("factdesk:", "factdesk:wrong")
    for url, cause in (
        (foreign, "tables of another program, such as invoices"),
        (postgres.url("latin"), "encoding is LATIN1"),
        (postgres.url("absent"), '"absent" does not exist'),
        (wrong_password, "password authentication failed"),
        (f"{postgres.url()}?pool_size=0", "pool_size must be at least 1"),
        (f"{postgres.url()}?tcp_user_timeout=-1", "tcp_user_timeout must be in milliseconds"),
    ):
        with pytest.raises(SetupNeeded, match=cause) as refused:
            await Database.open(url)
        assert "factdesk:" not in str(refused.value)


async def test_it_can_have_a_schema_beside_other_programs(postgres):
    url = await postgres.database(migrated=False)
    await postgres.execute("CREATE TABLE users (id int)", url)
    await postgres.execute("CREATE SCHEMA desk", url)
    async with aclosing(await Database.open(f"{url}?search_path=desk")):
        assert await postgres.execute("SELECT name FROM desk.users", url) == []
