"""Recall, focus and silence of plan → search → verify → select, in one process.

    python -m benchmarks.finding [SET ...] [--show wrong|all] [--limit N] [--keep FOLDER]

The measures are those of the shared scorer. Model outputs are remembered on disk, so the cost is
given as the tokens that a run would send to the models with nothing remembered.
"""

import argparse
import asyncio
import json
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import mean, median
from typing import Any

from benchmarks.remembering import RememberingEngine
from factdesk.agents.models.client import Models, Pair, Scores
from factdesk.agents.reading import embed_next
from factdesk.agents.roles.planner.plan import plan
from factdesk.agents.roles.planner.selection import select
from factdesk.agents.roles.searcher.search import search
from factdesk.agents.roles.supervisor.evidence import share_of
from factdesk.agents.roles.verifier.verify import verify
from factdesk.agents.settings import Settings
from factdesk.contracts.claims import Claim, Side
from factdesk.contracts.language import count_words
from factdesk.contracts.task import SubQuestion, Task
from factdesk.contracts.work import PlanRequest, SearchRequest, VerifyRequest
from tests.agents.reading.library import Library
from tests.shared_data import DATA

sys.path.append(str(DATA.parent / "scoring"))

Case = dict[str, Any]

OWN_QUESTIONS = Path(__file__).with_name("questions")
# Each set: its questions, its library, and the words that a report may spend.
SCORED = ("cmrc2018", "hotpotqa", "musique", "policy_zh", "ramdocs_multi", "xquad_en", "xquad_zh")
SETS = {
    **{name: (name, name, 300 if name == "policy_zh" else 150) for name in SCORED},
    **{path.stem: (path.stem, "policy_zh", 300) for path in OWN_QUESTIONS.glob("*.jsonl")},
    "zh_to_en": ("xquad_zh", "xquad_en", 150),
    "en_to_zh": ("xquad_en", "xquad_zh", 150),
    "offtopic_en": ("hotpotqa", "xquad_en", 600),
    "offtopic_zh": ("cmrc2018", "xquad_zh", 600),
    "offtopic_across": ("cmrc2018", "xquad_en", 600),
    "offtopic_en_2": ("xquad_en", "hotpotqa", 600),
    "offtopic_zh_2": ("xquad_zh", "cmrc2018", 600),
}
TOKENS_A_WORD = 1.4


class CountingEngine(RememberingEngine):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.asked: set[tuple[str, Pair]] = set()

    async def infer(self, use: str, pairs: Sequence[Pair]) -> Scores:
        self.asked.update((use, pair) for pair in pairs)
        return await super().infer(use, pairs)

    def tokens(self) -> Counter[str]:
        total: Counter[str] = Counter()
        for use, pair in self.asked:
            total[use] += round(TOKENS_A_WORD * count_words(" ".join(pair)))
        return total


def rows(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def files_of(corpus: str) -> dict[str, bytes]:
    if corpus == "policy_zh":
        return {p.name: p.read_bytes() for p in sorted((DATA / "documents" / "policy").iterdir())}
    documents = rows(DATA / "questions" / corpus / "corpus.jsonl")
    return {f"{d['id']}.md": f"# {d['title']}\n\n{d['text']}\n".encode() for d in documents}


def cases_of(name: str) -> list[Case]:
    asked, corpus, _ = SETS[name]
    own = OWN_QUESTIONS / f"{asked}.jsonl"
    cases = rows(own if own.exists() else DATA / "questions" / asked / "questions.jsonl")
    if "_to_" in name:  # the same questions in both languages, so the answers are the library's
        theirs = rows(DATA / "questions" / corpus / "questions.jsonl")
        return [t | {"question": c["question"]} for c, t in zip(cases, theirs, strict=True)]
    return cases


async def stated_by(
    task: Task, library: Library, models: Models
) -> tuple[tuple[SubQuestion, ...], list[Claim | Side]]:
    """The plan's needs, and what a report would state of them."""
    planned = (await plan(PlanRequest(task), library.index)).plan
    needs = planned.sub_questions
    found = []
    for need in needs:
        request = SearchRequest(task, need, parts=len(needs), words=share_of(need, planned, task))
        found.append(await search(request, library.index, library.loader, models))
    cards = {card.id: card for each in found for card in each.sources}
    candidates = tuple(candidate for each in found for candidate in each.candidates)
    told = tuple(coverage for each in found for coverage in each.coverage)
    request = VerifyRequest(task, planned, candidates, tuple(cards.values()), told)
    verified = await verify(request, library.loader, models)
    chosen = select(task, planned, verified)
    claims = {claim.id: claim for claim in verified.claims}
    sides = [s for c in verified.conflicts if c.id in chosen.conflict_ids for s in c.sides]
    items = [*(claims[id_] for id_ in chosen.claim_ids), *sides]
    return needs, list({item.text: item for item in items}.values())


async def report(task: Task, library: Library, models: Models) -> list[tuple[str, set[str]]]:
    """Each statement of the report, with the names of the files that it cites."""
    stated = []
    for item in (await stated_by(task, library, models))[1]:
        sources = [await library.loader.source(cited.source_id) for cited in item.citations]
        stated.append((item.text, {source.card.name.removesuffix(".md") for source in sources}))
    return stated


async def measure(name: str, folder: Path, engine: CountingEngine, options: Any) -> None:
    from text import recall  # the shared scorer's, which tests that import this file may lack

    _, corpus, budget = SETS[name]
    models = Models(engine)
    async with Library.open(folder / f"{corpus}.db") as library:
        await library.add(files_of(corpus))
        while not options.no_vectors and await embed_next(library.db, models):
            pass
        marks, costs = [], []
        for case in cases_of(name)[: options.limit]:
            engine.asked.clear()
            task = Task(case["question"], options.mode, max_words=budget, library_ids=(library.id,))
            stated = await report(task, library, models)
            gold = {each.removesuffix(".md") for each in case["gold_docs"]}
            mark = {
                "recall": recall(case["answers"], [text for text, _ in stated]) if gold else 0,
                "focus": mean([bool(names & gold) for _, names in stated] or [0]),
                "silent": not stated,
                "words": sum(count_words(text) for text, _ in stated),
            }
            marks.append(mark)
            costs.append(engine.tokens())
            right = mark["silent"] if "offtopic" in name else mark["recall"] == 1
            if options.show == "all" or (options.show and not right):
                print(f"\n{case['question']} {case['answers']} recall {mark['recall']:.2f}")
                for text, names in stated:
                    print(f"  {'+' if names & gold else '-'} {min(names)[:12]}: {text}")
    figures = [f"{key} {mean(mark[key] for mark in marks):.3f}" for key in marks[0]]
    tokens = [f"{use} {median(c[use] for c in costs):.0f}" for use in sorted(sum(costs, Counter()))]
    shown = figures[2:] if "offtopic" in name else figures
    print(f"{name:16} {'  '.join(shown)}  median tokens: {', '.join(tokens)}", flush=True)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(SETS))
    parser.add_argument("--show", choices=["wrong", "all"], help="print those reports")
    parser.add_argument("--limit", type=int, help="questions of each set")
    parser.add_argument("--mode", choices=["quick", "deep"], default="quick")
    parser.add_argument("--keep", type=Path, help="keep the libraries here for the next time")
    parser.add_argument("--no-vectors", action="store_true", help="as just after an upload")
    options = parser.parse_args()
    engine = CountingEngine(Settings())
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name in options.sets or SETS:
            await measure(name, folder, engine, options)
    print(f"{time.process_time():.0f} CPU seconds")


if __name__ == "__main__":
    asyncio.run(main())
