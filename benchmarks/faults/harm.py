"""The faults. Each kills, freezes or cuts off something; all but the Ray node come back."""

import asyncio
import random
import time
from collections import Counter
from contextlib import suppress

import psutil

from factdesk.bus.client import Bus, BusDown
from factdesk.bus.messages import Handoff
from factdesk.contracts.fleet import POOLS
from factdesk.contracts.roles import RUN_ROLES
from tests.fleet.topology import Gateway, Topology

OUTAGE_SECONDS = (1, 3)
FROZEN_SECONDS = 25  # longer than a lease, and than a leader may be silent
NOTICED_SECONDS = 5  # until a gateway's own checks have met the cut
HELD_SECONDS = (0.1, 1.5)
LATEST_WORK = (
    "SELECT id, run_id, input_digest, role FROM work_items ORDER BY created_at DESC LIMIT 40"
)


def _restart(server, draw: random.Random, **how) -> None:
    server.kill()
    time.sleep(draw.uniform(*OUTAGE_SECONDS))
    server.start(**how)


def _kill_actors(cluster: Topology, draw: random.Random) -> None:
    for role in draw.sample(POOLS, 3):
        cluster.kill_actor(role, draw.choice)


def _kill_node(cluster: Topology, draw: random.Random) -> None:
    assert any(p.name().startswith("ray::") for p in cluster.node.processes()), "it has no actor"
    cluster.node.kill()


def _kill_head(cluster: Topology, draw: random.Random) -> None:
    """And then does what the operator's page says."""
    _restart(cluster.head, draw)
    for gateway in cluster.gateways:
        assert cluster.http.get(f"{gateway.url}/readyz").status_code == 503
    if cluster.node.is_launched:
        cluster.node.start()
    for gateway in cluster.gateways:
        gateway.launch()
    cluster.wait_until_ready()


def _leader(cluster: Topology, draw: random.Random) -> Gateway:
    leaders = {gateway["pid"] for gateway in cluster.status()["gateways"] if gateway["leader"]}
    leading = [g for g in cluster.gateways if leaders & {p.pid for p in g.processes()}]
    return draw.choice(leading or cluster.gateways)


def _freeze(processes: list[psutil.Process]) -> None:
    """They wake up believing that they still hold what has since been given to others."""
    for process in processes:
        process.suspend()
    time.sleep(FROZEN_SECONDS)
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.resume()


def _freeze_actors(cluster: Topology, draw: random.Random) -> None:
    _freeze([actor for role in draw.sample(POOLS, 3) for actor in cluster.actors(role)])


def _cut(cluster: Topology, draw: random.Random, way: str) -> None:
    cluster.wires[way].cut()
    time.sleep(draw.uniform(*OUTAGE_SECONDS))
    cluster.wires[way].mend()
    time.sleep(NOTICED_SECONDS)
    for gateway in cluster.gateways:
        gateway.wait_until(gateway.is_ready)


FAULTS = {
    "actors": _kill_actors,
    "ray node": _kill_node,
    "nats": lambda cluster, draw: _restart(cluster.nats, draw),
    "nats, wiped": lambda cluster, draw: _restart(cluster.nats, draw, wipe=True),
    "leading gateway": lambda cluster, draw: _restart(_leader(cluster, draw), draw),
    "any gateway": lambda cluster, draw: _restart(draw.choice(cluster.gateways), draw),
    "database": lambda cluster, draw: _restart(cluster.postgres, draw),
    "ray head": _kill_head,
    "actors, frozen": _freeze_actors,
    "leading gateway, frozen": lambda cluster, draw: _freeze(_leader(cluster, draw).processes()),
    "nats, cut off": lambda cluster, draw: _cut(cluster, draw, "nats"),
    "database, cut off": lambda cluster, draw: _cut(cluster, draw, "postgres"),
}


class Meddler:
    """Sits on the bus. It repeats messages, and holds others back so that later ones overtake."""

    def __init__(self, cluster: Topology, seed: int) -> None:
        self._cluster, self._draw = cluster, random.Random(seed)
        self._bus = Bus(cluster.nats.url)
        self.done: Counter[str] = Counter()

    async def meddle(self) -> None:
        """Until it is cancelled."""
        try:
            async with asyncio.TaskGroup() as group:
                group.create_task(self._bus.stay_connected())
                for act in (self._repeat, self._hold_back, self._hold_back, self._hold_back):
                    group.create_task(self._again_and_again(act))
        finally:
            await self._bus.close()

    async def _again_and_again(self, act) -> None:
        while True:
            await asyncio.sleep(self._draw.uniform(0.2, 0.8))
            with suppress(BusDown):
                await act()

    async def _repeat(self) -> None:
        try:
            latest = await self._cluster.postgres.execute(LATEST_WORK, self._cluster.database_url)
        except Exception:  # noqa: BLE001  # a killed database fails in many ways
            return
        for *handoff, role in self._draw.sample(latest, min(len(latest), 4)):
            await self._bus.publish(role, Handoff(*handoff))
            self.done["messages repeated"] += 1

    async def _hold_back(self) -> None:
        role = self._draw.choice(RUN_ROLES)
        if delivery := await self._bus.receive(role):
            await delivery.acknowledge()
            await asyncio.sleep(self._draw.uniform(*HELD_SECONDS))
            await self._bus.publish(role, delivery.handoff)
            self.done["messages held back"] += 1
