"""A six-part deep run against a stand-in for the web whose every answer takes a second.

python -m benchmarks.gathering [--corpus xquad_en] [--runs 3] [--real-models]
"""

import argparse
import asyncio
import json
import tempfile
import time
from pathlib import Path

from factdesk.agents.settings import Settings
from tests.agents.sources.stand_ins import Web, fence
from tests.agents.sources.support import WordEngine, broken_citations, outside
from tests.shared_data import DATA

PARTS = 6
SITES = 9
DELAY_SECONDS = 1


def rows(path: Path) -> list[dict]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


async def run(pages, questions, engine, delay: float) -> dict[str, object]:
    with tempfile.TemporaryDirectory() as home:
        async with (
            Web(pages, sites=SITES, delay=delay) as web,
            outside(Path(home), web, engine) as desk,
        ):
            desk.plan(*(parts := [question["question"] for question in questions]))
            started, worked = time.monotonic(), time.process_time()
            record = await desk.research(" ".join(parts), web=True, mode="deep")
            seconds, cpu = time.monotonic() - started, time.process_time() - worked
            report = await desk.bench.report(record)
            broken = await broken_citations(desk, report)
    stated = [sentence for section in report.sections for sentence in section.sentences]
    stated += [side for conflict in report.conflicts for side in conflict.sides]
    quoted = " ".join(citation.quote for each in stated for citation in each.citations)
    waits = len(web.asked) * DELAY_SECONDS
    return {
        "searches": len(web.searches),
        "fetches": len(web.fetched),
        "waits_s": waits,
        "run_s": round(seconds, 1),
        "share_of_waits": round(seconds / waits, 2),
        "cpu_s": round(cpu, 1),
        "broken_citations": len(broken),
        "answered": sum(any(a in quoted for a in q["answers"][0]) for q in questions),
    }


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", default="xquad_en")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--real-models", action="store_true", help="instead of word overlap")
    options = parser.parse_args()
    folder = DATA / "questions" / options.corpus
    pages = [(row["title"], row["text"]) for row in rows(folder / "corpus.jsonl")]
    questions = [row for row in rows(folder / "questions.jsonl") if row["answers"]]
    engine = WordEngine()
    if options.real_models:
        from factdesk.agents.models.engine import LocalEngine

        engine = LocalEngine(Settings())
    with fence():  # so the models must have been downloaded before
        await run(pages, questions[-PARTS:], engine, 0)  # loads them, as a running server has
        for at in range(0, options.runs * PARTS, PARTS):
            figures = await run(pages, questions[at : at + PARTS], engine, DELAY_SECONDS)
            print(json.dumps(figures), flush=True)


if __name__ == "__main__":
    asyncio.run(main())
