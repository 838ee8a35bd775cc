"""A quick run through Ray and NATS, against the same handlers called directly.

Both sides hold the same public paragraphs and take each question in turn, once, so neither is
helped by remembered results. The direct side has no bus, no HTTP and no polling between steps.
"""

import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.speed.serving import indexed, serving
from benchmarks.stack import rows
from factdesk.agents.models.client import Models
from factdesk.agents.models.engine import LocalEngine
from factdesk.agents.reading import embed_next
from factdesk.agents.settings import Settings
from tests.runtime_support import bench

DOCUMENTS, QUESTIONS, WARM_UP = 300, 12, 2


def hotpot(documents: int, questions: int) -> tuple[dict[str, bytes], list[dict]]:
    """Paragraphs as text files, with all that the questions need among them."""
    asked = rows("hotpotqa", "questions.jsonl")[:questions]
    needed = {id_ for question in asked for id_ in question["gold_docs"]}
    corpus = sorted(rows("hotpotqa", "corpus.jsonl"), key=lambda row: row["id"] not in needed)
    chosen = sorted(corpus[:documents], key=lambda row: row["id"])
    return {f"{d['id']}.txt": f"{d['title']}\n\n{d['text']}\n".encode() for d in chosen}, asked


async def measure() -> None:
    files, asked = hotpot(DOCUMENTS, QUESTIONS + WARM_UP)
    engine, took = LocalEngine(Settings()), {"direct": [], "stack": []}
    with tempfile.TemporaryDirectory() as home:
        async with serving() as (_, driver), bench(Path(home), engine) as direct:
            theirs, _ = await driver.library(files)
            await indexed(driver, theirs)
            ours = await direct.library(files)
            while await embed_next(direct.db, Models(engine)):
                pass

            async def through_the_stack(question):
                await driver.finish(*await driver.begin(theirs, question))

            async def directly(question):
                record = await direct.research(question, library_ids=(ours,))
                assert record.status == "completed", record

            sides = [("direct", directly), ("stack", through_the_stack)]
            for row in asked:
                sides.reverse()
                for side, run in sides:
                    started = time.monotonic()
                    await run(row["question"])
                    took[side].append(time.monotonic() - started)
    direct_seconds, stack_seconds = (median(took[side][WARM_UP:]) for side in ("direct", "stack"))
    print(f"median of {QUESTIONS} runs: direct {direct_seconds:.2f} s, stack {stack_seconds:.2f} s")
    print(f"{stack_seconds / direct_seconds:.2f} times, {stack_seconds - direct_seconds:+.2f} s")
