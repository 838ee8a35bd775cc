"""How well plan → search → verify → select notices that sources disagree, in one process.

    python -m benchmarks.conflicts [SET ...] [--show] [--limit N] [--keep FOLDER] [--time] [--folds]

The sets of `conflicts/` get the shared scorer's measures. The question sets hold no planted
conflict, so each gets the share of its reports that would be sent to a person.
"""

import argparse
import asyncio
import json
import sys
import tempfile
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from statistics import mean, median
from typing import Any
from unittest.mock import patch

from benchmarks.remembering import RememberingEngine
from factdesk.agents.models.client import Models
from factdesk.agents.models.engine import LocalEngine
from factdesk.agents.ports import SourceLoader
from factdesk.agents.roles.planner.plan import plan
from factdesk.agents.roles.planner.selection import select
from factdesk.agents.roles.searcher.search import search
from factdesk.agents.roles.supervisor.evidence import share_of
from factdesk.agents.roles.verifier import disputes
from factdesk.agents.roles.verifier.verify import verify
from factdesk.agents.settings import Settings
from factdesk.contracts.claims import Conflict
from factdesk.contracts.task import Task
from factdesk.contracts.work import PlanRequest, SearchRequest, VerifyRequest
from tests.agents.reading.library import Library
from tests.shared_data import DATA

sys.path.append(str(DATA.parent / "scoring"))
from text import recall

Case = dict[str, Any]

FITTED_SETS = ("qacc", "ramdocs")
CONFLICT_SETS = (*FITTED_SETS, "rgb_zh")  # RGB is for measuring only
QUESTION_SETS = (
    "ramdocs_multi",
    "hotpotqa",
    "musique",
    "policy_zh",
    "xquad_en",
    "xquad_zh",
    "cmrc2018",
)
FOLDS = 5
THRESHOLDS = ((1.0, 3.0, 5.0), (-5.0, -2.0, 0.0))  # SURE and POSSIBLE
MOST_FALSE_ALARMS = 0.25


@dataclass
class Run:
    case: Case
    request: VerifyRequest
    loader: SourceLoader


Results = list[tuple[Run, list[Conflict]]]


def rows(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def as_files(documents: list[Case]) -> dict[str, bytes]:
    return {f"{d['id']}.md": f"# {d['title']}\n\n{d['text']}\n".encode() for d in documents}


async def searched(case: Case, words: int, library: Library, models: Models) -> Run:
    task = Task(case["question"], max_words=words, library_ids=(library.id,))
    planned = (await plan(PlanRequest(task), library.index)).plan
    needs, found = planned.sub_questions, []
    for need in needs:
        asking = SearchRequest(task, need, parts=len(needs), words=share_of(need, planned, task))
        found.append(await search(asking, library.index, library.loader, models))
    cards = {card.id: card for each in found for card in each.sources}
    candidates = tuple(candidate for each in found for candidate in each.candidates)
    told = tuple(coverage for each in found for coverage in each.coverage)
    request = VerifyRequest(task, planned, candidates, tuple(cards.values()), told)
    return Run(case, request, library.loader)


async def runs(name: str, folder: Path, models: Models, limit: int | None) -> AsyncIterator[Run]:
    if name in CONFLICT_SETS:
        for case in rows(DATA / "conflicts" / f"{name}.jsonl")[:limit]:
            async with Library.open(folder / f"{case['id']}.db") as library:
                await library.add(as_files(case["documents"]))
                yield await searched(case, 300, library, models)
        return
    async with Library.open(folder / f"{name}.db") as library:
        if name == "policy_zh":
            paths = sorted((DATA / "documents" / "policy").iterdir())
            await library.add({path.name: path.read_bytes() for path in paths})
        else:
            await library.add(as_files(rows(DATA / "questions" / name / "corpus.jsonl")))
        for case in rows(DATA / "questions" / name / "questions.jsonl")[:limit]:
            yield await searched(case, 300 if name == "policy_zh" else 150, library, models)


async def shown(run: Run, models: Models) -> list[Conflict]:
    """The conflicts that reach the report."""
    verified = await verify(run.request, run.loader, models)
    chosen = select(run.request.task, run.request.plan, verified).conflict_ids
    return [conflict for conflict in verified.conflicts if conflict.id in chosen]


def both_sides(case: Case, texts: list[str]) -> bool:
    return sum(recall([aliases], texts) for aliases in case["sides"]) >= 2


def figures(results: Results) -> dict[str, float]:
    if "conflict" not in results[0][0].case:
        return {"to_a_person": mean(any(c.needs_person for c in found) for _, found in results)}
    real = [(run, found) for run, found in results if run.case["conflict"]]
    hit = mean([bool(found) for _, found in real] or [0])
    false = mean([bool(found) for run, found in results if not run.case["conflict"]] or [0])
    both = [both_sides(r.case, [s.text for c in found for s in c.sides]) for r, found in real]
    # No Verifier can show a side that the Searcher did not bring.
    brought = [both_sides(r.case, [c.text for c in r.request.candidates]) for r, _ in real]
    return {
        "accuracy": (hit + 1 - false) / 2,
        "false_alarm": false,
        "both_sides": mean(both or [0]),
        "both_found": mean(brought or [0]),
    }


async def cross_validated(sets: list[list[Run]], models: Models) -> dict[str, float]:
    """Each fold is judged with the thresholds that do best on the other folds."""
    tried = []
    for sure, possible in product(*THRESHOLDS):
        with patch.multiple(disputes, SURE=sure, POSSIBLE=possible):
            tried.append([[(run, await shown(run, models)) for run in each] for each in sets])

    def merit(results: list[Results], held_out: int) -> tuple[bool, float]:
        marks = _means(
            [[r for at, r in enumerate(each) if at % FOLDS != held_out] for each in results]
        )
        return marks["false_alarm"] <= MOST_FALSE_ALARMS, marks["accuracy"]

    judged: list[Results] = [[] for _ in sets]
    for fold in range(FOLDS):
        best = max(tried, key=lambda results, fold=fold: merit(results, fold))
        for kept, results in zip(judged, best, strict=True):
            kept += results[fold::FOLDS]
    return _means(judged)


def _means(sets: list[Results]) -> dict[str, float]:
    marks = [figures(results) for results in sets]
    return {key: mean(mark[key] for mark in marks) for key in marks[0]}


def show_if_wrong(run: Run, found: list[Conflict]) -> None:
    if bool(found) != run.case.get("conflict", False):
        print(f"\n{run.case['question']} {run.case.get('sides', '')}")
        for conflict in found:
            print(f"  {conflict.reason}", *(side.text for side in conflict.sides), sep="\n    ")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sets", nargs="*", metavar="SET", default=CONFLICT_SETS + QUESTION_SETS)
    parser.add_argument("--show", action="store_true", help="print misses and false alarms")
    parser.add_argument("--limit", type=int, help="cases of each set")
    parser.add_argument("--keep", type=Path, help="keep the libraries here for the next time")
    parser.add_argument("--time", action="store_true", help="give the Verifier no stored results")
    parser.add_argument("--folds", action="store_true", help="cross-validate the two thresholds")
    options = parser.parse_args()
    remembering = Models(RememberingEngine(Settings()))
    models = Models(LocalEngine(Settings())) if options.time else remembering
    labelled: list[list[Run]] = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name in options.sets:
            results, seconds = [], []
            async for run in runs(name, folder, remembering, options.limit):
                start = time.process_time()
                results.append((run, await shown(run, models)))
                seconds.append(time.process_time() - start)
                if options.show:
                    show_if_wrong(*results[-1])
            marks = figures(results) | ({"cpu_seconds": median(seconds)} if options.time else {})
            print(f"{name:16}", *(f"{k} {v:.3f}" for k, v in marks.items()), sep="  ", flush=True)
            if name in FITTED_SETS:
                labelled.append([run for run, _ in results])
        if options.folds and labelled:
            marks = await cross_validated(labelled, remembering)
            print(f"{'held out, mean':16}", *(f"{k} {v:.3f}" for k, v in marks.items()), sep="  ")


if __name__ == "__main__":
    asyncio.run(main())
