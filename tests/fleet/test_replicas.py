"""How many replicas there are, of which release, and which gateway sees to it. Ray is left out."""

import itertools
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st
from msgspec.structs import replace

from factdesk.agents.runtime import release
from factdesk.agents.runtime.actor_config import ActorConfig
from factdesk.agents.runtime.replica_manager import ReplicaManager
from factdesk.agents.settings import Settings
from factdesk.bus.access import Access
from factdesk.contracts import fleet
from factdesk.contracts.errors import SetupNeeded
from factdesk.contracts.fleet import POOLS, Replica, changes, scaled
from factdesk.gateway.services.fleet import Fleet
from factdesk.store.fleet import gateways
from tests.agents.runtime.scripted import scripted_bench, started

NATS = Access("nats://127.0.0.1")


class Actors:
    """What `Replicas` does, at once. A new one is `starting` until `settle`."""

    def __init__(self):
        self.all, self._numbers = {}, itertools.count()

    async def observe(self):
        return list(self.all.values())

    async def start(self, pool, release, config, *, detached):
        name = f"{pool}-{next(self._numbers)}"
        self.all[name] = Replica(name, pool, release, "starting")

    def drain(self, name):
        self.all[name] = replace(self.all[name], state="draining")

    async def remove_the_drained(self):
        return [self.all.pop(r.name).name for r in await self.observe() if r.state == "left"]

    def settle(self):
        then = {"starting": "ready", "draining": "left"}
        self.all = {n: replace(r, state=then.get(r.state, r.state)) for n, r in self.all.items()}

    def count(self, pool):
        return sum(replica.role == pool for replica in self.all.values())

    def releases(self):
        return {replica.release for replica in self.all.values()}


def replica_manager(desk, actors, **settings):
    config = ActorConfig(
        desk.desk.settings.model_copy(update=settings), NATS, release.build(), False
    )
    return ReplicaManager(desk.db, actors, config, "one ray")


async def rounds(actors, *stewards, times=6):
    """No role is ever without a ready replica, once it has had one."""
    for _ in range(times):
        covered = {replica.role for replica in actors.all.values() if replica.state == "ready"}
        for each in stewards:
            await each.attend(True)
        assert covered <= {r.role for r in actors.all.values() if r.state == "ready"}
        actors.settle()


async def test_gateways_share_one_set_and_another_takes_the_lead(tmp_path):
    async with scripted_bench(tmp_path) as desk:
        actors = Actors()
        first, second = replica_manager(desk, actors), replica_manager(desk, actors)
        await rounds(actors, first, second)
        assert Counter(replica.role for replica in actors.all.values()) == Counter(POOLS)
        assert (first.is_leader, second.is_leader) == (True, False)
        status, names = await Fleet(desk.desk).status(desk.user), set(actors.all)
        assert [gateway.leader for gateway in status.gateways] == [True, False]

        async with desk.db.write() as connection:  # it looks just so after a kill and a silence
            await gateways.leave(connection, status.gateways[0].id)
        await Fleet(desk.desk).scale(desk.user, {"searcher": 3})
        await rounds(actors, second)
        assert second.is_leader and actors.count("searcher") == 3 and names < set(actors.all)


async def test_a_later_version_replaces_the_actors_whatever_old_gateways_do(tmp_path, monkeypatch):
    async with scripted_bench(tmp_path) as desk:
        actors = Actors()
        old, restarted_old = replica_manager(desk, actors), replica_manager(desk, actors)
        await rounds(actors, old)
        earlier = actors.releases()
        monkeypatch.setattr(release, "version", lambda _: "99.0")
        new = replica_manager(desk, actors)
        await rounds(actors, old, new, restarted_old, times=8)
        assert len(actors.all) == len(POOLS) and actors.releases().isdisjoint(earlier)
        assert [each.is_leader for each in (old, new, restarted_old)] == [False, True, False]

        await new.retire()  # the upgrade is rolled back
        await rounds(actors, old, restarted_old, times=8)
        assert actors.releases() == earlier


async def test_replicas_follow_the_queue_within_their_bounds(tmp_path, monkeypatch):
    bounds = {"supervisor": {"min": 2, "max": 4}}
    async with scripted_bench(tmp_path, autoscale=bounds, items_at_once=1) as desk:
        actors, records, counts = Actors(), [], []
        leader = replica_manager(desk, actors)
        for _ in range(5):
            records.append(await started(desk))
            await rounds(actors, leader, times=1)
            counts.append(actors.count("supervisor"))
        assert counts == [2, 2, 3, 4, 4]
        for record in records:
            await desk.desk.runs.cancel(desk.user, record.id)
        await rounds(actors, leader)
        assert actors.count("supervisor") == 4  # a short lull changes nothing
        monkeypatch.setattr(fleet, "SHRINK_SECONDS", 0)
        await rounds(actors, leader)
        assert actors.count("supervisor") == 2


def test_a_release_that_cannot_start_stops_nothing():
    replicas = [Replica("a", "writer", "old", "ready"), Replica("b", "writer", "new", "failed")]
    assert changes({"writer": 1}, "new", replicas) == fleet.Changes((), ())


def test_the_holder_of_a_scarce_resource_makes_room_for_its_successor():
    old = [Replica(name, "inference", "old", "ready") for name in "ab"]
    step = changes({"inference": 2}, "new", old, scarce=["inference"])
    assert step == fleet.Changes(("inference", "inference"), ("b",))


def test_the_idle_and_the_unready_leave_first():
    replicas = [
        Replica("idle", "writer", "r", "ready"),
        Replica("working", "writer", "r", "ready", busy=2),
        Replica("unready", "writer", "r", "starting"),
    ]
    assert changes({"writer": 2}, "r", replicas).drain == ("unready",)
    assert changes({"writer": 1}, "r", replicas).drain == ("idle", "unready")


@examples(derandomize=True, max_examples=60)
@given(st.integers(1, 9), st.integers(0, 99), st.integers(1, 9), st.floats(0, 120))
def test_scaling_stays_in_bounds_and_shrinks_by_one_at_most(count, load, at_once, unchanged):
    after = scaled(count, load, at_once, 1, 9, unchanged)
    assert max(count - 1, 1) <= after <= 9
    assert after == 9 or after * at_once >= load


def test_only_what_an_actor_uses_makes_a_new_release(tmp_path):
    def of(**given):
        return release.release_of(Settings(database_url="postgresql://db/desk", **given), NATS)

    assert of() == of(home=tmp_path, max_runs=7, replicas={"writer": 2}, requests_per_second=5)
    assert len({of(), of(release="b"), of(judge_key="a"), of(judge_key="b")}) == 4


def test_an_actor_refuses_a_node_with_other_code():
    with pytest.raises(SetupNeeded, match=r"and the gateway 99\.0"):
        ActorConfig(Settings(), NATS, "99.0", False).take_up("writer")
