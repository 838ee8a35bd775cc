"""List and detail calls while 50 runs are going and 200 event streams are open.

Each run that ends is replaced, and the local models keep the cores busy all the while.
"""

import asyncio
import itertools
import random
import time
from statistics import median, quantiles

from benchmarks.speed.serving import cpu_seconds, listed, serving
from benchmarks.towns import Town

RUNS, STREAMS, SECONDS = 50, 200, 60
CALLS_A_SECOND = 10


async def measure() -> None:
    # One client stands for all users, so it needs the allowance of all.
    async with serving(requests_per_second=1000) as (server, driver):
        await driver.research(Town(0))  # loads the models
        towns, records, following = map(Town, itertools.count(1)), [], set()

        async def follow(run):
            following.add(me := asyncio.current_task())
            await driver.finish(*run)
            following.remove(me)

        async def keep_one_going():
            for town in towns:
                library_id, _ = await driver.library(town.files())
                run = await driver.begin(library_id, town.question)
                records.append(run[0])
                await asyncio.gather(*(follow(run) for _ in range(STREAMS // RUNS)))

        took, open_streams, draw = {"list": [], "detail": []}, [], random.Random(1)

        async def ask(kind, path):
            started = time.monotonic()
            assert await driver.attempt("GET", path), f"{path} was refused"
            took[kind].append((time.monotonic() - started) * 1000)
            open_streams.append(len(following))

        async with asyncio.TaskGroup() as group:
            load = [group.create_task(keep_one_going()) for _ in range(RUNS)]
            async with asyncio.timeout(300):
                while len(records) < RUNS:
                    await asyncio.sleep(0.1)
            spent, begun = cpu_seconds(server), len(records)
            # On a clock, so that a slow answer does not hold back the calls that would show it.
            for _ in range(SECONDS * CALLS_A_SECOND // 2):
                for call in (("list", "/records"), ("detail", f"/records/{draw.choice(records)}")):
                    group.create_task(ask(*call))
                    await asyncio.sleep(1 / CALLS_A_SECOND)
            spent, ended = cpu_seconds(server) - spent, len(records) - begun
            for task in load:
                task.cancel()
    print(f"streams open: median {median(open_streams):.0f}; runs ended meanwhile: {ended}")
    print(f"CPU seconds: {listed(spent, '.0f')}")
    for kind, times in took.items():
        p95 = quantiles(times, n=20)[-1]
        print(f"{kind}: {len(times)} calls, median {median(times):.0f} ms, p95 {p95:.0f} ms")
