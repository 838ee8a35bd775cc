"""Text and lines on a page, in points from the top left, with the text upright."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from factdesk.agents.readers.cells import Cell
from factdesk.agents.readers.marks import Mark, raised
from factdesk.agents.readers.wrapping import WIDE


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
    italic: bool = False
    lightness: float = 0.0  # of a word, from black to white
    mark: Mark = Mark.NONE  # of a word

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
class StatementRow:
    cells: list[str]  # the label, and a value for each column
    group: str
    left: float
    is_indented: bool


@dataclass(slots=True, eq=False)
class Statement:
    """A table of figures whose heads and groups its layout has already shown."""

    heads: list[str]  # over the labels, and over each column
    rows: list[StatementRow]
    columns: list[tuple[float, float]]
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
    tables: list[Table | Statement] = field(default_factory=list)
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
    is_spread = len(runs) > 4 and len(runs) > sum(len(run.text) for run in runs) / 2  # justified
    text = ""
    for at, run in enumerate(runs):
        gap = run.left - runs[at - 1].right if at else 0
        if run.size < 0.85 * size and run.base < base - 0.2 * size:
            text += raised(text[-8:], run.text) if text else f"[{run.text}] "
            continue
        pair = text[-1:] + run.text[0]
        wide = len(WIDE.findall(pair))
        # Chinese is set with a gap around each figure or Latin word, which is no space.
        is_tight = wide == 1 or (wide == 2 and (is_spread or not pair.isalpha()))
        is_spaced = text and (gap > 0.45 * size if is_tight else run.spaced or gap > 0.2 * size)
        text += " " + run.text if is_spaced else run.text
    bold = any(run.bold for run in runs) and all(run.bold or len(run.text) < 3 for run in runs)
    words = [word for run in runs for word in run.words or [run]]
    right = max(run.right for run in runs)
    italic = any(run.italic for run in runs) and all(r.italic or len(r.text) < 3 for r in runs)
    text = unicodedata.normalize("NFC", text)
    return Run(text, runs[0].left, right, base, size, bold, words=words, italic=italic)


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


def untangled(runs: list[Run]) -> list[Run]:
    """What is drawn later into the gaps of a line, as marks from another font are, joins it."""
    guests: dict[Run, list[Run]] = {}
    for row in rows_of(runs):
        host = row[0]
        for run in row[1:]:
            is_level = abs(run.base - host.base) < 0.6 * max(run.size, host.size)
            if is_level and run.left < host.right - run.size / 2:
                guests.setdefault(host, []).append(run)
            else:
                host = run
    moved = {run for each in guests.values() for run in each}

    def with_guests(host: Run) -> Run:
        words = [word for run in (host, *guests[host]) for word in run.words or [run]]
        for word in words:
            word.spaced = False  # the gaps decide anew
        return joined(sorted(words, key=lambda word: word.left))

    return [with_guests(run) if run in guests else run for run in runs if run not in moved]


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
