import pytest
from sqlalchemy import select

from factdesk.contracts.errors import TooMany
from factdesk.store.tables import records
from tests.agents.runtime.scripted import finished, scripted_bench, started


async def test_a_question_that_is_refused_a_run_leaves_nothing_behind(tmp_path):
    async with scripted_bench(tmp_path, max_runs_per_user=1) as bench:
        report, running = await finished(bench), await started(bench)
        with pytest.raises(TooMany):
            await bench.desk.conversation.say(bench.user, report.id, "How long is it?")
        async with bench.db.read() as connection:
            assert set(await connection.scalars(select(records.c.id))) == {report.id, running.id}
