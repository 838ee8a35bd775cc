"""A line as the cells of a table: a figure is one cell with its signs, however far off they are."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from factdesk.agents.readers.pdf.geometry import Run, stretches
from factdesk.agents.text.dates import RECENT_YEAR

CELL_GAP = 0.7  # ems
_BEFORE = r"(?:[A-Z]{0,2}[$€£¥￥]|[-+−(（<>~])"
_AFTER = r"(?:[%‰)）*x]|pts?|bps)"
_NOTHING = r"[-–—]{1,2}|\*{1,2}|N/?[AM]|None"
_ONE = rf"{_BEFORE}{{0,3}}(?:(?:[\d.][\d.,]*)?\d[BM]?|{_NOTHING}){_AFTER}{{0,3}}"
_NUMBER = re.compile(rf"{_ONE}(?: ?[–~～/±] ?{_ONE}| - {_ONE}){{0,2}}[⁰¹²³⁴-⁹]?")
_SIGN_BEFORE = re.compile(r"[A-Z]{0,2}[$€£¥￥]\(?|\(")
_SIGN_AFTER = re.compile(rf"{_AFTER}{{1,2}}")
_YEAR = re.compile(rf"{RECENT_YEAR}\*?")
_DIGIT = re.compile(r"\(\d\)|\d")
_DOT_LEADER = re.compile(r"(?: ?\.){3,}$")
Column = tuple[float, float]


@dataclass(slots=True, eq=False)
class Entry:
    """What one line has in one cell."""

    text: str
    left: float
    right: float
    is_figure: bool = False

    @property
    def place(self) -> Column:
        return self.left, self.right

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    @property
    def is_amount(self) -> bool:
        """A figure that is not a year, and so is no column's head."""
        return self.is_figure and not _YEAR.fullmatch(self.text)

    def is_label(self, edge: float) -> bool:
        """`edge` is where the columns of values begin."""
        return (self.right if self.is_figure else self.left + 1) < edge


class TableLine:
    def __init__(self, runs: list[Run]) -> None:
        self.runs = runs
        longest = max(runs, key=lambda run: len(run.text))
        self.base, self.size, self.bold = longest.base, longest.size, runs[0].bold
        self.left = runs[0].left
        self.entries = entries_of(runs)
        self.values = self.entries[1:]
        amounts = [each.text for each in self.values if each.is_amount]
        # Among heads, "(2)" is a note's mark, and "3" the end of "Level 3".
        is_stray = len(amounts) == 1 and len(self.values) > 2 and _DIGIT.fullmatch(amounts[0])
        self.has_figures = bool(amounts) and not is_stray

    @property
    def text(self) -> str:
        return " ".join(each.text for each in self.entries)

    def step_from(self, above: "TableLine") -> float:
        """In ems."""
        return (self.base - above.base) / max(self.size, above.size)

    def is_full(self, following: "TableLine", edge: float) -> bool:
        """Whether the first word of the following line would not have fitted before `edge`."""
        word = len(following.text.split()[0]) if following.text.isascii() else 2
        return self.entries[0].right + (0.55 * word + 2) * self.size > edge


def entries_of(line: Sequence[Run], gap: float = CELL_GAP) -> list[Entry]:
    words = [word for run in line for word in run.words or [run] if word.text.strip(".")]
    size = max(run.size for run in line)
    entries: list[Entry] = []
    sign: Run | None = None
    for part in (part for each in stretches(words, gap) for part in _parts(each)):
        text = _DOT_LEADER.sub("", part.text)
        if (
            entries
            and part.size < 0.8 * size
            and (_DIGIT.fullmatch(text) or _is_raised(part, line))
        ):
            continue  # a note's mark
        if _SIGN_BEFORE.fullmatch(text):
            sign = part
        elif entries and _closes(entries[-1], part):
            entries[-1].text += text if not text.isalpha() else f" {text}"
            entries[-1].right = part.right
        elif text:
            left, is_figure = (sign or part).left, bool(_NUMBER.fullmatch(text))
            entries.append(Entry(sign.text + text if sign else text, left, part.right, is_figure))
            sign = None
    if sign:
        entries.append(Entry(sign.text, sign.left, sign.right))
    return entries


def _is_raised(part: Run, line: Sequence[Run]) -> bool:
    return len(part.text) < 9 and part.base < line[0].base - 1


def _closes(entry: Entry, part: Run) -> bool:
    reach = (1 if part.text[0] == "*" else 3) * part.size
    return (
        entry.is_figure
        and part.left - entry.right < reach
        and bool(_SIGN_AFTER.fullmatch(part.text))
    )


def _parts(stretch: Run) -> Sequence[Run]:
    """Narrow columns leave no more than a space between figures, or before the next "$"."""
    words = stretch.words or [stretch]
    patterns = (_NUMBER, _SIGN_BEFORE, _SIGN_AFTER)
    figures = len(words)
    while figures and any(each.fullmatch(words[figures - 1].text) for each in patterns):
        figures -= 1
    if not figures:
        is_range = len(words) > 2 and _NUMBER.fullmatch(stretch.text)
        is_thousands = re.fullmatch(r"\d{1,3}(?: \d{3})+(?:,\d+)?", stretch.text)
        if not is_range and not is_thousands:
            return [part for each in _touching(words) for part in stretches(each, CELL_GAP)]
    elif figures < len(words) and _SIGN_BEFORE.fullmatch(words[-1].text):
        return [*stretches(words[:-1], CELL_GAP), words[-1]]
    return [stretch]


def _touching(words: Sequence[Run]) -> list[list[Run]]:
    """A change of type parts a figure from its bracket or its note's mark, with no gap."""
    groups = [[words[0]]]
    for word in words[1:]:
        last = groups[-1][-1]
        is_close = word.left - last.right < 0.1 * word.size and not word.spaced
        if (is_close and not _SIGN_BEFORE.match(word.text)) or word.size < 0.85 * last.size:
            groups[-1].append(word)
        else:
            groups.append([word])
    return groups


def overlap(one: Column, other: Column) -> float:
    return min(one[1], other[1]) - max(one[0], other[0])


def nearest(place: Column, columns: Sequence[Column]) -> int:
    return max(range(len(columns)), key=lambda at: overlap(place, columns[at]))


def merged(places: Sequence[Column]) -> list[Column]:
    columns: list[Column] = []
    for left, right in sorted(places):
        if columns and left < columns[-1][1]:
            columns[-1] = columns[-1][0], max(columns[-1][1], right)
        else:
            columns.append((left, right))
    return columns
