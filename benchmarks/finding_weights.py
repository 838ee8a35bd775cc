"""Fits the Searcher's weights on some question sets, and cross-validates the fit.

    python -m benchmarks.finding_weights DIRECT policy_zh policy_more xquad_en
    python -m benchmarks.finding_weights CHAINED hotpotqa musique

A statement is right if it holds an answer and comes from a document known to answer. The fit
makes the right statements likely under a softmax over all that one search ranks.
"""

import argparse
import asyncio
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from benchmarks.finding import SETS, cases_of, files_of, recall
from benchmarks.remembering import RememberingEngine
from factdesk.agents.models.client import Models
from factdesk.agents.reading import embed_next
from factdesk.agents.roles.planner.plan import plan
from factdesk.agents.roles.searcher import weights
from factdesk.agents.roles.searcher.chains import chained_hits
from factdesk.agents.roles.searcher.direct import direct_hits
from factdesk.agents.roles.searcher.effort import QUICK
from factdesk.agents.roles.searcher.query import prepare
from factdesk.agents.settings import Settings
from factdesk.contracts.task import Task
from factdesk.contracts.work import PlanRequest
from tests.finding.library import Library

Search = tuple[int, NDArray[np.float64], NDArray[np.bool_]]  # question, signals, which are right

FOLDS = 5
SHRINKAGE = 0.02


async def searches_of(name: str, table: str, folder: Path, models: Models) -> list[Search]:
    corpus, searches = SETS[name][1], []
    async with Library.open(folder / f"{corpus}.db") as library:
        files = {o.id: o.name.removesuffix(".md") for o in await library.add(files_of(corpus))}
        while await embed_next(library.db, models):
            pass
        for number, case in enumerate(cases_of(name)):
            gold = {each.removesuffix(".md") for each in case["gold_docs"]}
            for part in (await plan(PlanRequest(Task(case["question"])))).plan.sub_questions:
                async with library.index.open([library.id]) as collection:
                    query = await prepare(part.text, case["question"], collection, models)
                    hits = await direct_hits(query, QUICK.width)
                    if table == "CHAINED":
                        hits += await chained_hits(query, hits, QUICK.chains)
                signals = [[hit.signals.get(s, 0) for s in getattr(weights, table)] for hit in hits]
                right = [
                    any(
                        files[spot.source_id] in gold
                        and recall(case["answers"], [spot.statement.in_full]) > 0
                        for spot in (hit.spot, *hit.through)
                    )
                    for hit in hits
                ]
                searches.append((number, np.array(signals, float), np.array(right)))
    return searches


def fit(searches: list[Search]) -> NDArray[np.float64]:
    useful = [(signals, right) for _, signals, right in searches if right.any()]
    spread = np.vstack([signals for signals, _ in useful]).std(0) + 1e-6
    found, speed = np.zeros(len(spread)), np.zeros(len(spread))
    for _ in range(250):
        slope = np.zeros(len(spread))
        for signals, right in useful:
            odds = np.exp(signals / spread @ found)
            slope += (odds * right / (odds @ right) - odds / odds.sum()) @ (signals / spread)
        speed = 0.8 * speed + 0.15 * (slope / len(useful) - SHRINKAGE * found)
        found += speed
    return found / spread


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("table", choices=["SHORTLIST", "DIRECT", "CHAINED"])
    parser.add_argument("sets", nargs="+", choices=SETS, metavar="SET")
    parser.add_argument("--keep", type=Path, help="keep the libraries here for the next time")
    options = parser.parse_args()
    models = Models(RememberingEngine(Settings()))
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        sets = {
            name: await searches_of(name, options.table, folder, models) for name in options.sets
        }
    every = [search for searches in sets.values() for search in searches]
    for signal, weight in zip(getattr(weights, options.table), fit(every), strict=True):
        print(f"{signal:16} {weight:6.2f}")
    without = [fit([s for s in every if s[0] % FOLDS != fold]) for fold in range(FOLDS)]
    for name, searches in sets.items():
        orders = [
            right[np.argsort(-signals @ without[n % FOLDS])] for n, signals, right in searches
        ]
        shares = (f"{k}: {np.mean([order[:k].any() for order in orders]):.2f}" for k in (1, 3, 5))
        print(f"{name}, cross-validated, right within the first {', '.join(shares)}")


if __name__ == "__main__":
    asyncio.run(main())
