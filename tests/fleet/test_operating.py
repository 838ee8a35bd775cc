"""What an operator sees and does: status, scaling, dead letters and metrics."""

import asyncio
import json

import pytest
from click.testing import CliRunner
from prometheus_client.parser import text_string_to_metric_families

from factdesk.contracts.errors import SetupNeeded, WrongState
from factdesk.gateway.cli import retry, scale, status
from factdesk.gateway.services.fleet import Fleet
from factdesk.store.fleet import tallies
from tests.agents.runtime.scripted import FILES, finished, scripted_bench, stated
from tests.fleet.api import api_of
from tests.postgres import on_postgres


async def failed_at_the_writer(desk):
    async def refuse(request, job):
        raise SetupNeeded("the model's key was refused")

    writer, desk.handlers["writer"] = desk.handlers["writer"], refuse
    record = await finished(desk)
    desk.handlers["writer"] = writer
    assert record.status == "failed"
    return record


async def figures(api):
    reply = (await api.get("/metrics")).raise_for_status()
    return {
        (sample.name, *(sample.labels[name] for name in sorted(sample.labels))): sample.value
        for family in text_string_to_metric_families(reply.text)
        for sample in family.samples
    }


@on_postgres
async def test_a_dead_letter_is_shown_and_goes_on_from_its_finished_steps(tmp_path, database_kind):
    async with scripted_bench(tmp_path) as desk, api_of(desk) as api:
        record = await failed_at_the_writer(desk)
        before = await figures(api)
        assert all(name.startswith("factdesk_") for name, *_ in before)
        assert before["factdesk_dead_letters", "writer"] >= 1
        assert before["factdesk_runs_ended_total", "research", "failed"] == 1
        assert before["factdesk_steps_total", "done", "searcher"] == 2

        letter = (await api.get("/api/v1/fleet/dead-letters")).json()["items"][0]
        assert (letter["record_id"], letter["role"]) == (record.id, "writer")
        assert letter["retryable"] and "key was refused" in letter["error"]
        desk.handlers["searcher"] = desk.handlers["verifier"] = None  # their work is kept
        again = f"/api/v1/fleet/dead-letters/{letter['id']}/retry"
        replies = await asyncio.gather(api.post(again), api.post(again))
        assert sorted(reply.status_code for reply in replies) == [202, 409]
        waiting = await figures(api)
        assert waiting["factdesk_queue_depth", "supervisor"] == 1
        assert waiting["factdesk_runs", "queued"] == 1
        await desk.drain()
        assert (await desk.record(record.id)).status == "completed"
        assert await stated(desk, record) == list(FILES.values())

        async with desk.db.write() as connection:
            await tallies.fold(connection)
        after = await figures(api)
        assert after["factdesk_dead_letters", "writer"] == 0
        assert after["factdesk_steps_total", "done", "searcher"] == 2  # kept, so not counted again
        assert after["factdesk_run_seconds_bucket", "research", "+Inf"] == 1


async def test_a_dead_letter_of_a_record_that_ran_again_is_not_retried(tmp_path):
    async with scripted_bench(tmp_path) as desk:
        record, fleet = await failed_at_the_writer(desk), Fleet(desk.desk)
        await desk.desk.runs.start(desk.user, record.id)
        with pytest.raises(WrongState, match="has been run again since"):
            await fleet.retry(desk.user, record.latest_run.id)
        assert await fleet.retry_all(desk.user) == []


async def test_scaling_is_all_or_nothing_and_all_of_this_is_for_admins(tmp_path):
    async with (
        scripted_bench(tmp_path, autoscale={"writer": {"min": 2, "max": 3}}) as desk,
        api_of(desk) as api,
    ):
        for wrong in ({"writer": 4}, {"gate": 0}, {"gate": 65}, {"gate": 1.5}, {"juggler": 1}):
            reply = await api.patch("/api/v1/fleet", json={"replicas": {"planner": 2} | wrong})
            assert reply.status_code == 400, wrong
        reply = await api.patch("/api/v1/fleet", json={"replicas": {"searcher": 4, "inference": 2}})
        more = {
            role["role"]: role["wanted"] for role in reply.json()["roles"] if role["wanted"] > 1
        }
        assert more == {"searcher": 4, "inference": 2, "writer": 2}

        editor = {"Authorization": f"Bearer {await desk.desk.accounts.add('ed', 'editor')}"}
        for method, path in (
            ("GET", "/metrics"),
            ("GET", "/api/v1/fleet"),
            ("PATCH", "/api/v1/fleet"),
            ("GET", "/api/v1/fleet/dead-letters"),
            ("POST", "/api/v1/fleet/dead-letters/retry"),
            ("POST", "/api/v1/fleet/dead-letters/wrk_1/retry"),
        ):
            reply = await api.request(method, path, json={"replicas": {}}, headers=editor)
            assert reply.status_code == 403, path
        assert (await api.get("/metrics", headers={"Authorization": ""})).status_code == 401


async def test_the_commands(tmp_path):
    async def run(module, *arguments):
        runner = CliRunner(env={"FACTDESK_HOME": str(tmp_path)})
        return await asyncio.to_thread(runner.invoke, module.command, arguments)

    async with scripted_bench(tmp_path) as desk:
        record = await failed_at_the_writer(desk)
        scaled = await run(scale, "searcher=4", "fact-checker=2")
        assert scaled.stdout == "searcher: 4 wanted, 0 ready\nfact_checker: 2 wanted, 0 ready\n"
        assert (await run(scale, "searcher")).exit_code == (await run(retry)).exit_code == 2
        shown = (await run(status)).stdout
        assert "No gateway is running" in shown and "0/4" in shown
        assert f"{record.id}  writer: the model's key was refused" in shown
        assert (await run(retry, "--all")).stdout.startswith(record.id)
        fleet = json.loads((await run(status, "--json")).stdout)
        [supervisor] = [role for role in fleet["roles"] if role["role"] == "supervisor"]
        assert (fleet["dead_letters"], supervisor["queued"]) == (0, 1)
        assert supervisor["oldest_seconds"] >= 0
