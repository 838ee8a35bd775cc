"""How indexing and searching grow with the library, in CPU seconds and without the models.

    python -m benchmarks.search_scale

The documents are made up, with words as unevenly common as a language's. The models read a fixed
number of statements whatever the library's size, so a stand-in that takes no time replaces them.
"""

import asyncio
import random
import tempfile
import time
import zlib
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from statistics import median

import numpy as np

from factdesk.agents.models.client import Models, Pair, Scores
from factdesk.agents.reading import embed_next
from factdesk.agents.roles.searcher.search import search
from factdesk.contracts.task import SubQuestion, Task
from factdesk.contracts.work import SearchRequest
from tests.agents.reading.library import Library

SIZES = (1_000, 10_000)
QUESTIONS = 15
DIMENSIONS = 384

RANDOM = random.Random(1)
WORDS = ["".join(RANDOM.choices("bcdfgklmnprstvaeiou", k=7)) for _ in range(30_000)]
COMMONNESS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))


class InstantEngine:
    def name_of(self, use: str) -> str:
        return use

    async def infer(self, use: str, pairs: Sequence[Pair]) -> Scores:
        if use != "embed":
            return np.full((len(pairs), 1), 5, np.float32)
        seed = zlib.crc32(pairs[0][0].encode())
        rows = np.random.default_rng(seed).standard_normal((len(pairs), DIMENSIONS), np.float32)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


def words(count: int) -> str:
    return " ".join(RANDOM.choices(WORDS, cum_weights=COMMONNESS, k=count))


def name(number: int) -> str:
    return WORDS[-1 - number].title()


def document(number: int, size: int) -> str:
    body = " ".join(f"The {words(16)} in {name(RANDOM.randrange(size))}." for _ in range(4))
    return f"# {name(number)}\n\n{body}\n"


async def measure(size: int, path: Path) -> None:
    models = Models(InstantEngine())
    files = {f"{number}.md": document(number, size) for number in range(size)}
    async with Library.open(path) as library:
        start = time.process_time()
        await library.add(files)
        indexing = time.process_time() - start
        while await embed_next(library.db, models):
            pass
        seconds = []
        for number in range(QUESTIONS):
            question = f"What is the {words(3)} of the place where {name(number)} was {words(2)}?"
            task = Task(question, library_ids=(library.id,))
            request = SearchRequest(task, SubQuestion("q1", question))
            start = time.process_time()
            await search(request, library.index, library.loader, models)
            seconds.append(time.process_time() - start)
    print(
        f"{size:6} documents: read, stored and indexed in {indexing:.1f} s; a search of several "
        f"steps takes {median(seconds):.2f} s (the first, {seconds[0]:.2f} s)",
        flush=True,
    )


async def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for size in SIZES:
            await measure(size, Path(folder) / f"{size}.db")


if __name__ == "__main__":
    asyncio.run(main())
