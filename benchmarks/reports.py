"""Whole reports, by the shared scorer's measures, with plan, search and selection in one process.

    python -m benchmarks.reports [SET ...] [--show] [--only N ...] [--keep FOLDER]

Model outputs are remembered on disk. Nothing is written or checked, so the scorer itself, which
goes through the server, has the last word.
"""

import argparse
import asyncio
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.finding import rows, stated_by
from benchmarks.remembering import RememberingEngine
from factdesk.agents.models.client import Models
from factdesk.agents.reading import embed_next
from factdesk.agents.settings import Settings
from factdesk.contracts.task import Task
from tests.agents.reading.library import Library
from tests.shared_data import DATA

sys.path.append(str(DATA.parent / "scoring"))
from text import gist, quotes_from, recall, within, words

OWN_TASKS = Path(__file__).with_name("tasks")  # fictional, and model-written


def marks_of(case: dict[str, Any], stated: list[Any]) -> dict[str, float]:
    if "answerable" in case:
        right = bool(stated) == case["answerable"]
        return {"right": right, "answered" if case["answerable"] else "silent": right}
    texts = within(1.05 * case["max_words"], [each.text for each in stated])
    quotes = [citation.quote for each in stated[: len(texts)] for citation in each.citations]
    marks = {"words": sum(map(words, texts))}
    if "facts" in case:
        marks["found"] = recall(case["facts"], texts)
    elif "passages" in case:
        marks["found"] = mean(any(quotes_from(q, p) for q in quotes) for p in case["passages"])
    if "answer" in case:
        marks["gist"] = gist(case["answer"], texts)
    if "result" in case:
        marks["computed"] = recall([case["result"]], texts)
    if case.get("avoid"):
        marks["clean"] = not recall([case["avoid"]], texts)
    return marks


async def measure(name: str, folder: Path, models: Models, options: Any) -> None:
    tasks = OWN_TASKS / name if (OWN_TASKS / name).is_dir() else DATA / "tasks" / name
    home = tasks / "files"
    home = home if home.is_dir() else DATA / "documents" / "policy"
    marks = []
    async with Library.open(folder / f"{name}.db") as first:
        for number, case in enumerate(rows(tasks / "tasks.jsonl")):
            if options.only and number not in options.only:
                continue
            library = await Library.named(first.db, " ".join(case["files"])[-180:])
            await library.add({each: (home / each).read_bytes() for each in case["files"]})
            while not options.no_vectors and await embed_next(library.db, models):
                pass
            given = {key: case[key] for key in ("mode", "template", "max_words") if key in case}
            task = Task(case["question"], library_ids=(library.id,), **given)
            needs, stated = await stated_by(task, library, models)
            marks.append(marks_of(case, stated))
            if options.show:
                print(f"\n{number} {task.question} {marks[-1]}")
                print("  ", [(need.way, need.text) for need in needs])
                texts = [each.text for each in stated]
                print("   lacks", [f[0] for f in case.get("facts", ()) if not recall([f], texts)])
                print(*(f"   - {text}" for text in texts), sep="\n")
    keys = dict.fromkeys(key for each in marks for key in each)
    figures = (f"{key} {mean(each[key] for each in marks if key in each):.3f}" for key in keys)
    print(f"{name:16}", *figures, sep="  ", flush=True)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sets", nargs="*", metavar="SET")
    parser.add_argument("--show", action="store_true", help="print the reports")
    parser.add_argument("--only", type=int, nargs="+", help="these cases of each set")
    parser.add_argument("--keep", type=Path, help="keep the libraries here for the next time")
    parser.add_argument("--no-vectors", action="store_true", help="as just after an upload")
    options = parser.parse_args()
    models = Models(RememberingEngine(Settings()))
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        every = [path.name for home in (DATA / "tasks", OWN_TASKS) for path in home.iterdir()]
        for name in options.sets or sorted(every):
            await measure(name, folder, models, options)
    print(f"{time.process_time():.0f} CPU seconds")


if __name__ == "__main__":
    asyncio.run(main())
