"""Reading speed: short documents through a worker, and each file named on the command line.

python -m benchmarks.reading [FILE]...
"""

import asyncio
import contextlib
import sys
import time
from pathlib import Path

import psutil

from factdesk.agents.readers.formats import read_document
from factdesk.agents.readers.isolated import IsolatedReader

DOCUMENTS = 10_000
SENTENCE = "Berth {0} of the north quay handled {0} ships in 2023, most of them laden with grain. "


def cpu_seconds() -> float:
    """Of this process and its workers."""
    family = [psutil.Process(), *psutil.Process().children()]
    return sum(sum(process.cpu_times()[:2]) for process in family)


async def short_documents() -> None:
    async with contextlib.aclosing(IsolatedReader()) as reader:
        await reader.read("first.md", b"Starts the worker.")
        wall, cpu = time.perf_counter(), cpu_seconds()
        for number in range(DOCUMENTS):
            await reader.read("a.md", f"# Berth {number}\n\n{SENTENCE.format(number) * 7}".encode())
        wall, cpu = time.perf_counter() - wall, cpu_seconds() - cpu
    print(f"{DOCUMENTS:,} documents of 110 words: {wall:.1f} s, {cpu:.1f} s of CPU")


def one_file(path: Path) -> None:
    data = path.read_bytes()
    read_document(path.name, data)  # loads the format's libraries
    start = time.process_time()
    document = read_document(path.name, data)
    pages = document.blocks[-1].locator.page or "no"
    print(f"{path.name}: {pages} pages, {time.process_time() - start:.2f} s of CPU")


if __name__ == "__main__":
    asyncio.run(short_documents())
    for name in sys.argv[1:]:
        one_file(Path(name))
