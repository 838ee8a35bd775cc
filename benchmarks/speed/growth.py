"""The whole stack's memory after 500 runs against after 50, each on documents of its own."""

import time

from benchmarks.driving import in_lanes
from benchmarks.speed.serving import MEGABYTE, cpu_seconds, listed, memory, serving
from benchmarks.towns import Town

MARKS, AT_ONCE = (50, 500), 6


async def measure() -> None:
    sizes, done = [], 0
    async with serving() as (server, driver):
        for mark in MARKS:
            started, spent = time.monotonic(), cpu_seconds(server)
            await in_lanes(AT_ONCE, driver.research, [Town(n) for n in range(done, mark)])
            runs, done, spent = mark - done, mark, cpu_seconds(server) - spent
            sizes.append(size := memory(server))
            stored = sum(file.stat().st_size for file in server.home.glob("*.db")) / MEGABYTE
            print(f"after {mark} runs: {size.total():,.0f} MB ({listed(size, '.0f')})")
            print(
                f"  {runs / (time.monotonic() - started) * 60:.0f} runs a minute; database "
                f"{stored:.0f} MB; {spent.total() / runs:.2f} CPU s a run ({listed(spent, '.0f')})",
                flush=True,
            )
    print(f"{sizes[1].total() / sizes[0].total():.3f} times")
