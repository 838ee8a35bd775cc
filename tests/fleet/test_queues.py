"""Turns between users, and the limits on what may wait."""

from collections import defaultdict, deque

import pytest

from factdesk.bus.relay import SHARE, relay
from factdesk.contracts.errors import TooMany
from factdesk.store.fleet import queues
from tests.agents.runtime.scripted import planned, scripted_bench, started
from tests.fleet.api import api_of
from tests.postgres import on_both, on_postgres


class Queues:
    """First come, first served for each role, as on NATS."""

    is_up = True

    def __init__(self):
        self.of_role = defaultdict(deque)

    async def publish(self, role, handoff):
        self.of_role[role].append(handoff)


async def become(desk, name):
    accounts = desk.desk.accounts
    desk.user = await accounts.authenticate(await accounts.add(name, "researcher"))


@on_postgres
async def test_one_users_hundred_runs_do_not_starve_anothers_one(tmp_path, database_kind):
    async with scripted_bench(tmp_path) as desk:
        task, bus = (await started(desk)).task, Queues()
        for _ in range(99):
            record = await desk.desk.records.create(desk.user, task)
            await desk.desk.runs.start(desk.user, record.id)
        await relay(desk.db, bus)
        await become(desk, "latecomer")
        late, ahead = await started(desk), []
        while (await desk.record(late.id)).status == "running":
            await relay(desk.db, bus)
            for queue in filter(None, bus.of_role.values()):  # one replica, one item at a time
                waiting = [message.run_id for message in queue]
                if late.latest_run.id in waiting:
                    ahead.append(waiting.index(late.latest_run.id))
                await desk.deliver(queue.popleft())
        assert (await desk.record(late.id)).status == "completed"
        assert max(ahead) == SHARE
        async with desk.db.read() as connection:
            live = await queues.live_runs(connection)
        # The hundred went on meanwhile, a few at a time, and most have yet to begin.
        assert 80 < live["queued"] <= 100 - SHARE


@on_both
async def test_past_a_queue_limit_the_answer_is_429_until_there_is_room(tmp_path, database_kind):
    async with (
        scripted_bench(tmp_path, max_runs_per_user=2, max_runs=3) as desk,
        api_of(desk) as api,
    ):
        first, _, third = await started(desk), await started(desk), await planned(desk)
        refused = await api.post(f"/api/v1/records/{third.id}/run", json={})
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "10")
        assert refused.json()["code"] == "queue_full" and "limit is 2" in refused.json()["detail"]
        assert (await desk.record(third.id)).status == "planned"

        await become(desk, "other")
        await started(desk)
        with pytest.raises(TooMany, match="this server has 3 runs"):
            await started(desk)

        (await api.post(f"/api/v1/records/{first.id}/cancel")).raise_for_status()
        assert (await api.post(f"/api/v1/records/{third.id}/run", json={})).status_code == 202
