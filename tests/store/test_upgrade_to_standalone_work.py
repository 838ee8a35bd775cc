"""Revision 0013 rebuilds two tables, with a run and a review under way."""

import time
from contextlib import aclosing

from sqlalchemy import text

from factdesk.gateway.services.listing import Listing
from factdesk.gateway.services.story.reviews import StoryReviews
from factdesk.gateway.services.usage import usage_over
from factdesk.store import allowances, schema
from factdesk.store.copying import rows
from factdesk.store.database import Database
from factdesk.store.story import schedule
from tests import postgres
from tests.agents.runtime.scripted import FILES, scripted_bench, stated
from tests.store.test_released_database import unpacked

EDITOR = "(SELECT id FROM users WHERE name = 'editor')"
UNDER_WAY = (
    "INSERT INTO memory_reviews (id, user_id, status, began_by, scope, period, lease, suggest,"
    " done, failed, batches, sources_read, takes, created_at, started_at, lease_until) VALUES"
    f" ('rev_old', {EDITOR}, 'running', 'reread', '{{}}', '{{}}', 'lease_old', true,"
    " 0, 0, 0, 0, 1, :now, :now, :now + 15)",
    "UPDATE runs SET created_at = :now WHERE status IN ('queued', 'running')",
    "INSERT INTO model_calls (run_id, call) SELECT id, :call FROM runs WHERE created_at = :now",
    f"INSERT INTO deleted_runs VALUES ('call_1', {EDITOR}, false, 20, :now)",
    f"INSERT INTO deleted_runs VALUES ('run_1', {EDITOR}, true, 3, :now)",
)
CALL = '{"role":"writer","model":"m","prompt_tokens":400,"completion_tokens":100}'


@postgres.on_both
async def test_work_goes_on_and_spent_tokens_still_count(tmp_path, database_kind, request):
    file, url, now = tmp_path / "factdesk.db", None, time.time()
    file.write_bytes(unpacked("database_0009.db"))
    async with aclosing(Database(file)) as db, db.write() as before:
        await schema.upgrade(before, "0012")
        for statement in UNDER_WAY:
            await before.execute(text(statement), {"now": now, "call": CALL})
        if database_kind == "postgresql":
            url = request.getfixturevalue("postgres").database_now(migrated=False)
            async with aclosing(Database(url)) as server, server.write(alone=True) as target:
                await schema.upgrade(target, "0012")
                await rows.copy(before, target)

    async with scripted_bench(tmp_path, database_url=url) as bench:
        admin, accounts = bench.user, bench.desk.accounts
        bench.user = editor = await accounts.authenticate(await accounts.replace_token("editor"))
        async with bench.db.read() as connection:
            assert await allowances.spent(connection, editor.id) == allowances.Spent(2, 523, 1)
        models = (await usage_over(bench.db, admin, 1)).models
        assert {name: each.prompt_tokens for name, each in models.items()} == {
            "m": 400,
            "unknown": 23,
        }

        await schedule.order_due(bench.db)
        await bench.drain()
        [running], _ = await Listing(bench.db).page(editor, 1)
        assert await stated(bench, running) == list(FILES.values())
        review = await StoryReviews(bench.desk).review(editor, "rev_old")
        assert (review.status, review.sources_read > 0) == ("completed", True)
