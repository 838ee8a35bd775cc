"""SQLite beside PostgreSQL, and what their copies cost, in CPU seconds with the server's included.

    python -m benchmarks.databases [DOCUMENTS]

The documents are made up, with words as unevenly common as a language's, and a stand-in that takes
no time replaces the models.
"""

import asyncio
import random
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import aclosing, contextmanager, suppress
from itertools import accumulate
from pathlib import Path

import numpy as np
import psutil

from factdesk.agents.models.client import Models, Pair, Scores
from factdesk.agents.reading import embed_next
from factdesk.agents.roles.searcher.search import search
from factdesk.contracts.task import SubQuestion, Task
from factdesk.contracts.work import SearchRequest
from factdesk.store import schema
from factdesk.store.copying import backups
from factdesk.store.database import Database
from tests.agents.reading.library import Library
from tests.postgres import Postgres

DOCUMENTS = 1_000
QUESTIONS = 20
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


def cpu_seconds() -> float:
    spent = time.process_time()
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):  # it has just ended, and counts with its parent
            spent += sum(child.cpu_times()[:4])
    return spent


@contextmanager
def timed(what: str) -> Iterator[None]:
    start = cpu_seconds()
    yield
    print(f"{what:50} {cpu_seconds() - start:6.1f} s", flush=True)


async def found(library: Library, question: str) -> list[str]:
    request = SearchRequest(Task(question, library_ids=(library.id,)), SubQuestion("q1", question))
    result = await search(request, library.index, library.loader, Models(InstantEngine()))
    return [candidate.text for candidate in result.candidates]


async def measure(
    where: str | Path, files: dict[str, str], questions: list[str], folder: Path
) -> list[list[str]]:
    async with Library.open(where) as library:
        db = library.db
        kind = "SQLite" if db.file else "PostgreSQL"
        with timed(f"{kind}: read, store and index {len(files):,} documents"):
            await library.add(files)
        while await embed_next(db, Models(InstantEngine())):
            pass
        with timed(f"{kind}: {len(questions)} searches"):
            results = [await found(library, question) for question in questions]
        async with db.read() as connection:
            print(f"{kind}: {await schema.size_of(connection) / 1e6:.0f} MB")
        with timed(f"{kind}: back up"):
            await backups.back_up(db, folder / f"{kind}.db")
        with timed(f"{kind}: restore in place"):
            await backups.replace(folder / f"{kind}.db", db, folder / f"{kind}-replaced.db")
    return results


async def main(size: int) -> None:
    files = {f"{number}.md": document(number, size) for number in range(size)}
    questions = [
        f"What is the {words(3)} of the place where {name(number)} was {words(2)}?"
        for number in range(QUESTIONS)
    ]
    with tempfile.TemporaryDirectory() as scratch, Postgres(shared_buffers="128MB") as server:
        folder = Path(scratch)
        embedded = await measure(folder / "factdesk.db", files, questions, folder)
        served = await measure(await server.database(), files, questions, folder)
        async with aclosing(Database(await server.database(migrated=False))) as empty:
            with timed("move"):
                await backups.load(folder / "factdesk.db", empty, folder)
    same = sum(bool(one) and one == other for one, other in zip(embedded, served, strict=True))
    print(f"{same} of {QUESTIONS} searches found something, and the same in the same order")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else DOCUMENTS))
