import asyncio
import threading
from contextlib import aclosing

import pytest
from sqlalchemy import text

from factdesk.store.database import Database


async def test_a_statement_leaves_the_loop_free_and_its_cancellation_undoes_the_write(tmp_path):
    loop, begun, go = asyncio.get_running_loop(), asyncio.Event(), threading.Event()

    def slowly():
        loop.call_soon_threadsafe(begun.set)
        return go.wait(60)

    async def write(db):
        async with db.write() as connection:
            raw = (await connection.get_raw_connection()).driver_connection
            await raw.create_function("slowly", 0, slowly)
            await connection.execute(text("INSERT INTO kept VALUES (1)"))
            await connection.execute(text("INSERT INTO kept VALUES (slowly())"))

    async with aclosing(Database(tmp_path / "a.db")) as db:
        async with db.write() as connection:
            await connection.execute(text("CREATE TABLE kept (n)"))
        writing = asyncio.create_task(write(db))
        await begun.wait()
        writing.cancel()
        assert not (await asyncio.wait([writing], timeout=0.1))[0]  # the thread is still at it
        go.set()
        with pytest.raises(asyncio.CancelledError):
            await writing
        async with db.write() as connection:
            await connection.execute(text("INSERT INTO kept VALUES (3)"))
        async with db.read() as connection:
            assert list(await connection.scalars(text("SELECT n FROM kept"))) == [3]
