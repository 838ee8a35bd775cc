"""`factdesk serve` in a folder of its own, for a benchmark that awaits."""

import asyncio
import tempfile
from collections import Counter
from contextlib import asynccontextmanager
from pathlib import Path

from benchmarks.driving import Driver
from tests.stack.served import Served, alive

MEGABYTE = 1024**2


@asynccontextmanager
async def serving(**settings):
    """The server, and an admin's client."""
    variables = {f"FACTDESK_{name.upper()}": str(value) for name, value in settings.items()}
    with tempfile.TemporaryDirectory() as folder:
        server = Served(Path(folder), FACTDESK_LEASE_SECONDS="15", **variables)
        try:
            await asyncio.to_thread(server.start)
            address = server.address()
            async with Driver(lambda: [address["url"]], address["token"]) as driver:
                yield server, driver
        finally:
            await asyncio.to_thread(server.stop)


async def indexed(driver: Driver, library_id: str) -> None:
    async with asyncio.timeout(1800):
        while (await driver.call("GET", f"/libraries/{library_id}"))["pending"]:
            await asyncio.sleep(0.5)


def memory(server: Served) -> Counter[str]:
    """Megabytes by kind of process. Proportional set size, so shared pages count once."""
    sizes: Counter[str] = Counter()
    for process in alive([server.process, *server.family()]):
        sizes[process.name().partition(".")[0]] += process.memory_full_info().pss / MEGABYTE
    return sizes


def cpu_seconds(server: Served) -> Counter[str]:
    spent: Counter[str] = Counter()
    for process in alive([server.process, *server.family()]):
        spent[process.name().partition(".")[0]] += sum(process.cpu_times()[:2])
    return spent


def listed(amounts: Counter[str], form: str) -> str:
    return ", ".join(f"{name} {amount:{form}}" for name, amount in amounts.most_common(6))
