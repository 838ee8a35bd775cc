import asyncio
from contextlib import aclosing

import pytest

from factdesk.store.changes import Changes
from factdesk.store.database import Database


async def test_only_a_commit_that_is_not_quiet_wakes(tmp_path):
    async with aclosing(Database(tmp_path / "a.db")) as db:
        watch = db.changes.watch("here")
        async with db.read():
            pass
        async with db.write(quietly=True):
            pass
        with pytest.raises(ZeroDivisionError):
            async with db.write():
                raise ZeroDivisionError
        assert not await watch.wait(0)
        waiting = asyncio.create_task(watch.wait(None))
        async with db.write():
            assert not waiting.done()
        assert await waiting


async def test_word_that_came_while_nobody_waited_is_kept_once_for_each_who_asked_for_it():
    changes = Changes()
    both, outside = changes.watch("actor", "outside"), changes.watch("outside")
    changes.note("actor")
    changes.note("actor")
    assert [await both.wait(None), await both.wait(0), await outside.wait(0)] == [
        True,
        False,
        False,
    ]
