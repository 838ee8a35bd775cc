"""One tree's figures, taken from outside: through its command line and its HTTP API."""

import json
import subprocess
import tempfile
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, zip_longest
from pathlib import Path
from statistics import median

from benchmarks.against.trees import python_of
from benchmarks.speed.overhead import hotpot
from benchmarks.speed.serving import cpu_seconds, listed, memory
from benchmarks.stack import timed
from tests.paths import EXAMPLES
from tests.shared_data import DATA
from tests.stack.served import Served

FILINGS = DATA / "tasks" / "filings"
SMALL_FILE = EXAMPLES / "gazette-electric-ferry.html"
SMALL_QUESTION = "When did the electric ferry Kittiwake enter service?"
FILES_AN_UPLOAD = 100
SETTLE_SECONDS = 3


@contextmanager
def new_folder(tree: Path) -> Iterator[Served]:
    with tempfile.TemporaryDirectory() as folder:
        server = Served(Path(folder), FACTDESK_LEASE_SECONDS="15")
        server.command = [python_of(tree), "-P", "-m", "factdesk.gateway.cli"]
        try:
            yield server
        finally:
            server.stop()


def fetch(tree: Path) -> None:
    """Beforehand: what is measured may contact nothing."""
    command = [python_of(tree), "-P", "-m", "factdesk.gateway.cli", "fetch"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def cold_command(tree: Path) -> float:
    """From an empty data folder, until the command and the server that it started have ended."""
    with new_folder(tree) as server:
        seconds, done = timed(lambda: server.cli("research", SMALL_QUESTION, "--docs", SMALL_FILE))
    assert done.returncode == 0 and "6 May 2024" in done.stdout, done.stderr
    return seconds


def served_library(tree: Path, options: Namespace) -> dict[str, float]:
    paragraphs, asked = hotpot(options.paragraphs, options.runs + 1)
    tasks = map(json.loads, (FILINGS / "tasks.jsonl").read_text("utf-8").strip().split("\n"))
    of_filing = [task for task in tasks if task["files"] == [options.filing]]
    in_turn = filter(None, chain.from_iterable(zip_longest(asked, of_filing)))
    questions = [row["question"] for row in in_turn][: options.runs + 1]
    filing = {options.filing: (FILINGS / "files" / options.filing).read_bytes()}
    with new_folder(tree) as server:
        started, _ = timed(server.start)
        print(f"  ready in {started:.1f} s, with {memory(server).total():,.0f} MB")
        indexing, library = timed(lambda: _indexed(server.admin, filing, paragraphs))
        print(f"  nothing pending after {indexing:.1f} s")
        first, *later = (_run(server.admin, library, question) for question in questions)
        print(f"  first run {first:.1f} s; later ones", *(f"{each:.2f}" for each in later))
        sizes = memory(server)
        print(f"  MB: {listed(sizes, ',.0f')}")
        time.sleep(SETTLE_SECONDS)
        before = cpu_seconds(server)
        time.sleep(options.idle_seconds)
        idle = cpu_seconds(server) - before
        print(f"  CPU seconds in {options.idle_seconds:g} idle seconds: {listed(idle, '.2f')}")
    return {
        "indexing": indexing,
        "run": median(later),
        "memory": sizes.total(),
        "idle": idle.total() * 60 / options.idle_seconds,
    }


def _indexed(client, filing: dict[str, bytes], paragraphs: dict[str, bytes]) -> str:
    library, files = client.library(filing), list(paragraphs.items())
    for at in range(0, len(files), FILES_AN_UPLOAD):
        items = client.upload(library, dict(files[at : at + FILES_AN_UPLOAD]))
        assert not any(item["error"] for item in items), items
    while client.call("GET", f"/libraries/{library}")["pending"]:
        time.sleep(0.25)
    return library


def _run(client, library: str, question: str) -> float:
    return timed(lambda: client.finish(*client.begin(library, question)))[0]
