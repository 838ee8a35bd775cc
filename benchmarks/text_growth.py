"""Finds text code whose time grows faster than its input.

    python -m benchmarks.text_growth [NAME_PART]

Every function of `agents.text` that takes one text, and each way that a file or a question is
worked through, is given rows of one repeated piece, short and four times as long. Linear code then
takes 4 times the CPU time and quadratic code 16 times. Exits with 1 if any took more than 10 times.
"""

import asyncio
import gc
import importlib
import inspect
import pkgutil
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from factdesk.agents import text as text_package
from factdesk.agents.maps.builder import MapBuilder
from factdesk.agents.maps.survey import survey
from factdesk.agents.readers.formats import read_document
from factdesk.agents.reading import passages_of
from factdesk.agents.story.statements import events_in
from factdesk.contracts.errors import BadInput
from factdesk.contracts.sources import Source, SourceCard
from factdesk.contracts.task import MAX_QUESTION_CHARACTERS, Task
from factdesk.gateway.exports.markdown import escape
from factdesk.gateway.render.text import unwrap
from factdesk.gateway.services.planning import plan_by_rules
from factdesk.store.purge.words import Words

LONG = 16_000
MOST_GROWTH = 10
NOTICEABLE_SECONDS = 0.1  # below which a ratio is noise
PATIENCE_SECONDS = 3
PIECES = (
    *".。 \n1一aA的(（[“*_-,，<|#$…",
    *(". ", "1,", "1.", "1 ", "a ", "A ", "a-", "A. ", "第一", "1年", "of the ", "\n- a", "《"),
)

Work = Callable[[str], object]


class TooSlow(BaseException):
    pass


def _text_functions() -> Iterator[tuple[str, Work]]:
    for found in pkgutil.walk_packages(text_package.__path__, f"{text_package.__name__}."):
        module = importlib.import_module(found.name)
        for name, value in vars(module).items():
            function = inspect.unwrap(value) if callable(value) else None  # past any cache
            if not inspect.isfunction(function) or function.__module__ != found.name:
                continue
            needed = [
                p for p in inspect.signature(function).parameters.values() if p.default is p.empty
            ]
            if not name.startswith("_") and [p.annotation for p in needed] == [str]:
                yield f"{found.name.rpartition('.')[2]}.{name}", function


def _indexed(name: str) -> Work:
    return lambda text: passages_of(name, read_document(name, text.encode()))


def _mapped(text: str) -> object:
    source = Source(SourceCard("src", "a.md", "", ""), read_document("a.md", text.encode()))
    return survey(MapBuilder("Map", "en"), [source])


def _planned(text: str) -> object:
    """Scaled to the longest question that is admitted."""
    return asyncio.run(plan_by_rules(Task(text[: len(text) * MAX_QUESTION_CHARACTERS // LONG])))


def subjects() -> dict[str, Work]:
    return {
        **dict(_text_functions()),
        **{f"index {name}": _indexed(name) for name in ("a.md", "a.txt", "a.html", "a.csv")},
        "map": _mapped,
        "story": events_in,
        "plan": _planned,
        "export": lambda text: escape(unwrap(text)),
        "purge": lambda text: Words([text], set()),
    }


def _too_slow(*_: object) -> None:
    raise TooSlow


def seconds(work: Work, piece: str, length: int) -> float:
    text, started = f"Fees {piece * (length // len(piece))} rose", time.process_time()
    signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE_SECONDS)
    try:
        with suppress(BadInput, KeyError, ValueError):  # some take only a numeral or a unit
            if isinstance(result := work(text), Iterator):
                list(result)
    except TooSlow:
        return float("inf")
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return time.process_time() - started


def main(wanted: str = "") -> int:
    signal.signal(signal.SIGVTALRM, _too_slow)
    gc.disable()  # one full collection takes as long as a short subject does
    chosen = {name: work for name, work in subjects().items() if wanted in name}
    faults = 0
    for name, work in chosen.items():
        seconds(work, "a ", 100)  # whatever it loads at its first use
        for piece in PIECES:
            if (long := seconds(work, piece, LONG)) < NOTICEABLE_SECONDS:
                continue
            short = seconds(work, piece, LONG // 4)
            if long >= MOST_GROWTH * short:
                faults += 1
                print(f"{name} on {piece!r}: {short:.3f} s, then {long:.3f} s", flush=True)
    print(f"{len(chosen)} subjects, {len(PIECES)} pieces: {faults} grew too fast")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
