"""Whatever a model is called for, the call counts against its user and shows to the admin."""

import asyncio

from factdesk.agents.llm.client import LlmRouter, Prompt
from factdesk.agents.runtime.job import LeasedJob
from factdesk.contracts.maps.model import Recipe
from factdesk.gateway.cli import check
from factdesk.gateway.services.maps.maps import Maps
from factdesk.gateway.services.second_reader import second_reader_for
from factdesk.gateway.services.usage import usage_over
from factdesk.store import allowances, removal
from tests.agents.roles.writer.prose.endpoint import stand_in
from tests.agents.runtime.scripted import FILES
from tests.fleet.crew import eventually
from tests.gateway.services.maps.test_papers import BIBTEX
from tests.gateway.services.story.analyst import NO_NOTES, analyst
from tests.postgres import on_both


async def ask(chat):
    await chat.ask(lambda _room: Prompt("Say something.", "{}"), lambda text, _last: text)


async def spent(me):
    async with me.desk.db.read() as connection:
        return (await allowances.spent(connection, me.user.id)).tokens


@on_both
async def test_every_call_is_counted_once_and_outlives_its_record(tmp_path):
    async with (
        stand_in(lambda _: NO_NOTES) as model,
        analyst(tmp_path, paper_services=(), **model.settings) as me,
    ):
        desk, library_id = me.desk, await me.bench.library(FILES)

        async def in_a_run_that_is_then_deleted():  # as the run of a one-off question is
            record = await me.bench.begin("How long is the bridge?", library_ids=(library_id,))
            [message] = await me.bench.due()
            item = await me.bench.transitions.take(message.run_id, message.work_id)
            await ask(LlmRouter(desk.settings, "writer").chat(None, LeasedJob(desk.db, item)))
            async with desk.db.write() as connection:
                await removal.remove_record(connection, record.id)

        async def for_a_map():
            await Maps(desk).create(me.user, "Rakes", None, Recipe(papers=(BIBTEX,)))

        async def for_a_draft():
            await ask((await second_reader_for(desk, me.user, library_id))._chat)

        async def for_the_check_command():
            async with check._second_reader(desk.settings) as second:
                await ask(second._chat)

        uses = (in_a_run_that_is_then_deleted, for_a_map, for_a_draft, for_the_check_command)
        for use in (*uses, me.review):
            calls, tokens = len(model.calls), await spent(me)
            await use()
            shown = (await usage_over(desk.db, me.user, 1)).users[me.user.name]
            assert shown.calls == len(model.calls) > calls, use.__name__
            assert shown.prompt_tokens + shown.completion_tokens == await spent(me) > tokens


async def test_a_call_under_way_counts_with_all_that_it_may_use(tmp_path):
    answer = asyncio.Event()

    async def slowly(_call):
        await answer.wait()
        return NO_NOTES

    async with stand_in(slowly) as model, analyst(tmp_path, **model.settings) as me:
        await me.bench.library(FILES)
        reviewing = asyncio.create_task(me.review())
        await eventually(lambda: model.calls)
        reserved = await spent(me)
        answer.set()
        used = (await reviewing).result.model_tokens
        assert reserved > model.calls[0].body["max_tokens"]
        assert 0 < used == await spent(me) < reserved
