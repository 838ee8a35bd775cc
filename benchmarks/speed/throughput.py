"""Runs a minute with four replicas of the roles that call a slow model, against one.

A replica takes one item at a time here. At the default of six, two cores would be the limit
long before four replicas were.
"""

import asyncio
import time

from benchmarks.driving import in_lanes
from benchmarks.speed.serving import cpu_seconds, indexed, listed, serving
from benchmarks.towns import Scribe, Town
from tests.agents.roles.writer.prose.endpoint import stand_in

MODEL_SECONDS = 3
RUNS_A_REPLICA = 10
ROLES = ("planner", "writer")


async def measure() -> None:
    async with (
        stand_in(Scribe(MODEL_SECONDS)) as model,
        serving(items_at_once=1, **model.settings) as (server, driver),
    ):
        await driver.research(Town(0))  # loads the models
        rates = {}
        for replicas in (1, 4):
            await _scale(driver, replicas)
            towns = [Town(replicas * 100 + n) for n in range(replicas * RUNS_A_REPLICA)]
            libraries = {town: (await driver.library(town.files()))[0] for town in towns}
            await indexed(driver, libraries[towns[-1]])

            async def run(town, libraries=libraries):
                await driver.finish(*await driver.begin(libraries[town], town.question))

            calls, spent, started = len(model.calls), cpu_seconds(server), time.monotonic()
            await in_lanes(len(towns), run, towns)
            rates[replicas] = len(towns) / (time.monotonic() - started) * 60
            spent = cpu_seconds(server) - spent
            print(
                f"{replicas} replica(s): {len(towns)} runs, {rates[replicas]:.1f} a minute; a run "
                f"made {(len(model.calls) - calls) / len(towns):.1f} calls of {MODEL_SECONDS} s "
                f"and took {spent.total() / len(towns):.2f} CPU s (in all: {listed(spent, '.0f')})"
            )
    print(f"{rates[4] / rates[1]:.2f} times")


async def _scale(driver, replicas: int) -> None:
    await driver.call("PATCH", "/fleet", json={"replicas": dict.fromkeys(ROLES, replicas)})
    async with asyncio.timeout(300):
        while True:
            pools = (await driver.call("GET", "/fleet"))["roles"]
            if all(pool["ready"] == replicas for pool in pools if pool["role"] in ROLES):
                return
            await asyncio.sleep(0.5)
