"""Runs go in waves, and a fault strikes each wave while it is under way.

The seed fixes the faults, their order and what each run does. It cannot fix the timing.
"""

import asyncio
import os
import random
import time
from collections import Counter
from collections.abc import Sequence
from contextlib import aclosing
from dataclasses import dataclass
from pathlib import Path

from benchmarks.driving import Driver
from benchmarks.faults.harm import FAULTS, Meddler
from benchmarks.faults.invariants import Stored, Violation, Witness, violations
from benchmarks.towns import Scribe, Town
from factdesk.agents.settings import Settings
from factdesk.store.database import Database
from tests.agents.roles.writer.prose.endpoint import stand_in
from tests.fleet.topology import Topology

MODEL_SECONDS = 0.5
TOKEN_BUDGETS = (1500, 2500, 50_000)  # the first two run out
CHANGED_SHARE = 0.3
STALL_SECONDS = 60  # with no event in any run; then the checker is asked why


@dataclass
class Outcome:
    violations: list[Violation]
    counts: Counter[str]
    struck: list[tuple[str, int]]  # each fault, and the runs that were live when it came


class Ordeal:
    def __init__(self, cluster: Topology, seed: int, say) -> None:
        self._cluster, self._seed, self._say = cluster, seed, say
        self._draw = random.Random(seed)
        self.witness, self.struck = Witness(), []
        self.budgets: dict[str, tuple[Town, int]] = {}
        self._live: set[str] = set()
        self._heard_at = time.monotonic()

    async def go(self, runs: int, faults: Sequence[str]) -> None:
        urls = [gateway.url for gateway in self._cluster.gateways]
        tokens = [await asyncio.to_thread(self._cluster.user, name) for name in ("one", "two")]
        async with (
            Driver(lambda: urls, tokens[0]) as one,
            Driver(lambda: urls, tokens[1]) as two,
            asyncio.TaskGroup() as group,
        ):
            clients = []
            for number, fault in enumerate(faults):
                wave = range(runs * number // len(faults), runs * (number + 1) // len(faults))
                clients += [group.create_task(self._run((one, two)[n % 2], Town(n))) for n in wave]
                await self._until(lambda wave=wave: len(self.witness.accepted) >= wave.stop)
                await asyncio.sleep(self._draw.uniform(0, 1))
                self.struck.append((fault, len(self._live)))
                self._say(f"{fault}: {len(self._live)} runs are live")
                await asyncio.to_thread(FAULTS[fault], self._cluster, self._draw)
                self._heard_at = time.monotonic()
                if not await self._until(lambda wave=wave: len(self._live) <= len(wave)):
                    break
            await self._until(lambda: not self._live)
            for client in clients:
                client.cancel()

    async def _until(self, condition) -> bool:
        """False if the runs have stalled."""
        while not condition() and time.monotonic() - self._heard_at < STALL_SECONDS:
            await asyncio.sleep(0.05)
        return condition()

    async def _run(self, driver: Driver, town: Town) -> None:
        draw = random.Random(f"{self._seed}/{town.number}")
        budget = draw.choice(TOKEN_BUDGETS)
        task = {"max_tokens": budget} if draw.random() < 0.5 else {"model": "none"}
        change_at = draw.randrange(4, 30) if draw.random() < CHANGED_SHARE else None
        library_id, sources = await driver.library(town.files())
        record_id, run_id = await driver.begin(library_id, town.question, **task)
        self.witness.accepted[run_id] = record_id
        self.budgets[run_id] = (town, task.get("max_tokens", 0))
        self._live.add(run_id)
        received = self.witness.streams[run_id] = []
        async for number, _, _ in driver.events(record_id, run_id):
            self._heard_at = time.monotonic()
            received.append(number)
            if number == change_at:
                name = draw.choice(("bridge.md", "tunnel.md"))
                await driver.upload(library_id, {name: town.files(edition=1)[name]})
                self.witness.replaced[sources[name]] = time.time()
        self._live.remove(run_id)


async def endure(
    folder: Path, runs: int, faults: Sequence[str], seed: int, *, without="", say=print, **options
) -> Outcome:
    scribe = Scribe(MODEL_SECONDS)
    async with stand_in(scribe) as model:
        settings = {f"FACTDESK_{name.upper()}": value for name, value in model.settings.items()}
        wired = any(fault.endswith("cut off") for fault in faults)
        cluster = Topology(folder, wired=wired, **options, **settings)
        if without:
            path = [str(Path(__file__).with_name("site")), cluster.env["PYTHONPATH"]]
            cluster.env |= {"SABOTAGE": without, "PYTHONPATH": os.pathsep.join(path)}
        await asyncio.to_thread(cluster.__enter__)
        try:
            ordeal, meddler = Ordeal(cluster, seed, say), Meddler(cluster, seed)
            async with asyncio.TaskGroup() as group:
                meddling = group.create_task(meddler.meddle())
                await ordeal.go(runs, faults)
                meddling.cancel()
            async with aclosing(Database(cluster.database_url)) as db:
                stored = await Stored.load(db)
            assert cluster.refused_contacts() == []
        finally:
            (folder / "actors.log").write_text(cluster.actor_logs())
            await asyncio.to_thread(cluster.__exit__)
    witness = ordeal.witness
    for run_id, (town, budget) in ordeal.budgets.items():
        witness.tokens[run_id] = (scribe.tokens[town.name], budget)
    counts = _counts(stored, witness) + meddler.done + Counter({"model calls": len(model.calls)})
    return Outcome(violations(stored, witness, Settings()), counts, ordeal.struck)


def _counts(stored: Stored, witness: Witness) -> Counter[str]:
    """Enough to tell that the faults met real work."""
    work = stored.work.values()
    searched = {(item.run_id, item.subject) for item in work if item.role == "searcher"}
    return Counter(
        {
            "runs accepted": len(witness.accepted),
            **Counter(f"runs {run.status}" for run in stored.runs.values()),
            **Counter(f"records {record.review_state}" for record in stored.rows["records"]),
            "work items": len(work),
            "work items taken again": sum(item.attempts > 1 for item in work),
            "sources replaced": len(witness.replaced),
            "searches redone": sum(item.role == "searcher" for item in work) - len(searched),
            "results dropped as stale": sum(item.status == "stale_input" for item in work),
            "events": len(stored.rows["events"]),
        }
    )
