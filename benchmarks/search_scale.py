"""How a search grows from 1,000 documents to 10,000, which hold a million statements.

    python -m benchmarks.search_scale [--documents 1000 10000] [--postgres] [--keep FOLDER]

So that building takes minutes and not hours, the libraries are made up: sentences of words drawn
from the public MuSiQue paragraphs, written straight to the store, and random vectors. The searches
are the Searcher's own, with the real embedder and reranker. Times are CPU seconds, PostgreSQL's
included.
"""

import argparse
import asyncio
import re
import resource
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.databases import cpu_seconds, name
from benchmarks.finding import rows
from factdesk.agents.models.client import Models, Pair, Scores
from factdesk.agents.models.engine import LocalEngine
from factdesk.agents.roles.searcher.search import search
from factdesk.agents.settings import Settings
from factdesk.agents.text.terms import terms
from factdesk.contracts.documents import About, Block, Document
from factdesk.contracts.passages import Excerpt, Origin, Passage, Statement
from factdesk.contracts.task import SubQuestion, Task
from factdesk.contracts.work import SearchRequest
from factdesk.store import libraries, versions
from factdesk.store.search import backlog
from tests.agents.reading.library import Library
from tests.postgres import Postgres
from tests.shared_data import DATA

PASSAGES, STATEMENTS, WORDS = 25, 4, 16  # of each document, passage and statement
QUESTIONS = 15
DOCUMENTS_AT_ONCE = 200
VECTORS_AT_ONCE = 20_000


class TimedEngine(LocalEngine):
    seconds = 0.0

    async def infer(self, use: str, pairs: Sequence[Pair]) -> Scores:
        start = time.process_time()
        scores = await super().infer(use, pairs)
        self.seconds += time.process_time() - start
        return scores


class Language:
    def __init__(self) -> None:
        text = " ".join(d["text"] for d in rows(DATA / "questions" / "musique" / "corpus.jsonl"))
        self._words = np.array(re.findall(r"\b[a-z]+\b", text), object)
        own = {word: " ".join(terms(word)) for word in set(self._words)}
        self._terms = np.array([own[word] for word in self._words], object)

    def document(self, number: int) -> tuple[Document, list[Passage]]:
        """The same for one number, so the small library is part of the large."""
        random, title = np.random.default_rng(number), name(number)
        origin, text, blocks, passages = Origin(title, title, "en"), "", [], []
        for drawn in random.integers(len(self._words), size=(PASSAGES, STATEMENTS, WORDS)):
            statements = []
            for words in self._words[drawn].tolist():
                sentence = f"The {' '.join(words)}."
                statements.append(Statement(len(text), len(text) + len(sentence), sentence))
                text += f"{sentence} "
            blocks.append(Block(statements[0].start, statements[-1].end))
            own = " ".join(filter(None, self._terms[drawn].ravel().tolist()))
            passages.append(Passage(origin, Excerpt(tuple(statements)), terms(title)[0], own))
        return Document(text, tuple(blocks), About(title)), passages

    def question(self, number: int) -> str:
        """In the words of one statement. Every other one names its document."""
        words = self.document(number)[1][0].excerpt.statements[0].text.split()
        return f"What is the {' '.join(words[1:11])}{f' in {name(number)}' * (number % 2)}?"


async def build(library: Library, size: int, language: Language, models: Models) -> None:
    async with library.index.open([library.id]) as collection:
        held = len(collection.layout.origins)
    for at in range(held, size, DOCUMENTS_AT_ONCE):
        async with library.db.write() as connection:
            for number in range(at, min(at + DOCUMENTS_AT_ONCE, size)):
                file, (document, passages) = f"{number}.md", language.document(number)
                file_id = await libraries.note_file(connection, library.id, file, None, "", None)
                card = versions.next_card(file_id, file, document, None)
                await versions.publish(connection, library.id, card, document, passages, None)
    model, width = models.name_of("embed"), len((await models.embed("embed", ["a"]))[0])
    while True:
        async with library.db.write() as connection:
            if not (waiting := await backlog.backlogs(connection, model)):
                return
            ids = await backlog.next_passages(connection, waiting[0].key, model, VECTORS_AT_ONCE)
            vectors = np.random.default_rng(len(ids)).standard_normal((len(ids), width), np.float32)
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
            made = dict(zip(ids, vectors, strict=True))
            await backlog.put_vectors(connection, waiting[0].key, model, made)


async def measure(where: Path | str, size: int, language: Language) -> float:
    engine = TimedEngine(Settings())  # a new one remembers no results
    models, seconds, outside, found = Models(engine), [], [], 0
    await models.rerank("rerank_en", [("loads", "the model")])
    async with Library.open(where) as library:
        await build(library, size, language, models)
        for number in range(QUESTIONS + 1):
            question = language.question(number)
            task = Task(question, library_ids=(library.id,))
            request = SearchRequest(task, SubQuestion("q1", question))
            start, engine.seconds = cpu_seconds(), 0
            result = await search(request, library.index, library.loader, models)
            seconds.append(cpu_seconds() - start)
            outside.append(seconds[-1] - engine.seconds)
            found += any(card.name == f"{number}.md" for card in result.sources)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{size * PASSAGES * STATEMENTS:9,} statements: a search takes {median(seconds[1:]):.2f} s "
        f"({median(outside[1:]):.2f} s outside the models), and the first {seconds[0]:.2f} s; "
        f"{found} of {len(seconds)} found their document; peak memory {peak:,.0f} MB",
        flush=True,
    )
    return median(seconds[1:])


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--documents", type=int, nargs=2, default=(1_000, 10_000))
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--keep", type=Path, help="keep the SQLite files here for the next time")
    options, language, medians = parser.parse_args(), Language(), []
    with ExitStack() as stack:
        folder = options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.mkdir(parents=True, exist_ok=True)
        server = options.postgres and stack.enter_context(Postgres(shared_buffers="128MB"))
        for size in options.documents:
            where = await server.database() if server else folder / f"{size}.db"
            medians.append(await measure(where, size, language))
    print(f"{medians[1] / medians[0]:.2f} times")


if __name__ == "__main__":
    asyncio.run(main())
