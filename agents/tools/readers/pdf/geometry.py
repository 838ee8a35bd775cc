"""Text and lines on a page, in points from the top left, with the text upright."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from factdesk.agents.tools.readers.cells import Cell
from factdesk.agents.tools.readers.pieces import raised

_WIDE = re.compile("[\u2e80-\u9fff\uff00-\uff60]")


@dataclass(slots=True, eq=False)
class Run:
    """A word, a stretch of a line, or a whole line."""

    text: str
    left: float
    right: float
    base: float  # the baseline
    size: float  # to a tenth
    bold: bool = False
    spaced: bool = True  # a space stands before it
    words: Sequence["Run"] = ()

    @property
    def top(self) -> float:
        return self.base - 0.7 * self.size

    @property
    def bottom(self) -> float:
        return self.base + 0.1 * self.size

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


@dataclass(slots=True, eq=False)
class Table:
    rows: list[list[Cell]]
    left: float
    right: float
    top: float
    bottom: float


@dataclass(slots=True)
class Rule:
    """A horizontal line at height `at`, or a vertical one that far from the left."""

    at: float
    start: float
    end: float


@dataclass(slots=True)
class Page:
    number: int
    width: float
    height: float
    runs: list[Run]  # in the order in which the file draws them
    across: list[Rule] = field(default_factory=list)
    down: list[Rule] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    ocr: bool = False


def commonest_size(runs: Iterable[Run]) -> float:
    sizes: Counter[float] = Counter()
    for run in runs:
        sizes[run.size] += len(run.text)
    return max(sizes, key=sizes.__getitem__, default=10.0)


def joined(runs: Sequence[Run]) -> Run:
    """Runs of one line, from left to right, as one."""
    if len(runs) == 1:
        return runs[0]
    usual = commonest_size(runs)
    # Small capitals can outnumber the ordinary letters of a line.
    size = max([usual, *(run.size for run in runs if len(run.text) > 1 and run.size < 1.3 * usual)])
    base = next(run.base for run in runs if run.size == size)
    text = ""
    for at, run in enumerate(runs):
        gap = run.left - runs[at - 1].right if at else 0
        if run.size < 0.85 * size and run.base < base - 0.2 * size:
            text += raised(text[-8:], run.text) if text else f"[{run.text}] "
            continue
        # Justified Chinese is spread out, and a PDF library takes that for spaces.
        is_spread = gap < 0.4 * size and (_WIDE.match(text[-1:]) or _WIDE.match(run.text))
        is_spaced = text and not is_spread and (run.spaced or gap > 0.25 * size)
        text += " " + run.text if is_spaced else run.text
    bold = any(run.bold for run in runs) and all(run.bold or len(run.text) < 3 for run in runs)
    words = [word for run in runs for word in run.words or [run]]
    right = max(run.right for run in runs)
    return Run(
        unicodedata.normalize("NFC", text), runs[0].left, right, base, size, bold, words=words
    )


def stretches(words: Iterable[Run], gap: float) -> list[Run]:
    """Words that follow one another on a line, up to a gap of that many ems."""
    groups: list[list[Run]] = []
    for word in words:
        last = groups[-1][-1] if groups else None
        em = max(word.size, last.size) if last else 0
        if (
            last
            and abs(word.base - last.base) < 0.6 * em
            and -em < word.left - last.right < gap * em
        ):
            groups[-1].append(word)
        else:
            groups.append([word])
    return [joined(group) for group in groups]


def rows_of(runs: Iterable[Run]) -> list[list[Run]]:
    """Runs by line, from the top down and then from the left."""
    rows: list[list[Run]] = []
    anchor: Run | None = None
    for run in sorted(runs, key=lambda run: run.base):
        larger, smaller = sorted((run.size, (anchor or run).size), reverse=True)
        reach = (0.6 if smaller < 0.85 * larger else 0.4) * larger  # a superscript stands higher
        if anchor and run.base - anchor.base < reach:
            rows[-1].append(run)
            anchor = run if run.size > anchor.size else anchor
        else:
            rows.append([run])
            anchor = run
    return [sorted(row, key=lambda run: run.left) for row in rows]
