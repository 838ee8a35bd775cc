"""Which columns each line of a statement's heads stands over."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from factdesk.agents.readers.pdf.figures import (
    Column,
    Entry,
    TableLine,
    entries_of,
    nearest,
    overlap,
)
from factdesk.agents.readers.pdf.geometry import Rule
from factdesk.agents.readers.wrapping import join_lines

_HEAD_GAP = 0.5  # ems; heads fill their columns more than figures do


@dataclass(slots=True)
class _Head:
    entry: Entry
    line: TableLine
    span: range


def heads_of(lines: list[TableLine], columns: list[Column], rules: Sequence[Rule]) -> list[str]:
    """The head of the labels, and then each column's, its lines joined from the top down."""
    stub: list[str] = []
    stacks: list[list[_Head]] = [[] for _ in columns]  # from the bottom up
    for line in reversed(lines):
        entries = entries_of(line.runs, _HEAD_GAP)
        over = [each for each in entries if not _is_stub(each, line, columns)]
        stub[:0] = [each.text for each in entries if each not in over]
        under = [rule for rule in rules if 0 < rule.at - line.base < 1.1 * line.size]
        over = [part for each in over for part in _parted(each, line, under, columns)]
        for entry, span in zip(over, _spans(over, line, under, columns, stacks), strict=True):
            for at in span:
                stacks[at].append(_Head(entry, line, span))
    return [join_lines(stub), *(_text(stack) for stack in stacks)]


def _text(stack: list[_Head]) -> str:
    text = ""
    for head in reversed(stack):
        is_broken = text.endswith("-") and text[-2:-1].isalpha()
        text = join_lines([text, head.entry.text]) if is_broken else f"{text} {head.entry.text}"
    return re.sub(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff（])", "", text.strip())


def _is_stub(entry: Entry, line: TableLine, columns: list[Column]) -> bool:
    edge = columns[0][0]
    return entry.right < edge - 2.5 * line.size or entry.middle < edge - 6 * line.size


def _parted(entry: Entry, line: TableLine, rules: list[Rule], columns: list[Column]) -> list[Entry]:
    """Heads that nearly touch are told apart by the rule that each has under it."""
    own = [rule for rule in rules if overlap((rule.start, rule.end), entry.place) > 6]
    if len(own) < 2:
        return [entry]
    places = [(rule.start, rule.end) for rule in own]
    words = [
        word
        for run in line.runs
        for word in run.words or [run]
        if entry.left <= word.middle <= entry.right
    ]
    groups = [
        [word for word in words if nearest((word.left, word.right), places) == at]
        for at in range(len(places))
    ]
    is_apart = all(
        left - 2 <= word.left and word.right <= right + 2
        for group, (left, right) in zip(groups, places, strict=True)
        for word in group
    )
    if not is_apart or len(own) > len(columns):
        return [entry]
    return [
        Entry(" ".join(word.text for word in group), group[0].left, group[-1].right)
        for group in groups
        if group
    ]


def _spans(
    entries: list[Entry],
    line: TableLine,
    rules: list[Rule],
    columns: list[Column],
    stacks: list[list[_Head]],
) -> list[range]:
    homes = [nearest(each.place, columns) for each in entries]
    spans = []
    for at, entry in enumerate(entries):
        rule = next((each for each in rules if each.start <= entry.middle <= each.end), None)
        fellows = [each for each in entries if not rule or rule.start <= each.middle <= rule.end]
        ruled = [
            place
            for place, (left, right) in enumerate(columns)
            if not rule or rule.start - 2 <= (left + right) / 2 <= rule.end + 2
        ]
        first = max([*ruled[:1], spans[-1].stop if spans and fellows[0] is not entry else 0])
        last = min([*ruled[-1:], *(home - 1 for home in homes[at + 1 : at + 2]), len(columns) - 1])
        below = stacks[homes[at]][-1] if stacks[homes[at]] else None
        span: range | None
        if not ruled:
            span = range(0) if rule else None  # over a column that has no figures
        elif rule and len(fellows) == 1 and (below or rule.start > columns[0][0] - 8 * line.size):
            span = range(ruled[0], ruled[-1] + 1)
            if below and _is_off_centre(entry, line, rule):
                inner = _centred(entry, line, homes[at], span, columns, is_upper=True)
                span = inner if len(inner) > 1 else span
        else:
            span = _repeated(entry, fellows, ruled, columns, stacks)
        if span is None and not rule and below and _is_stacked(entry, line, below):
            span = below.span
        if span is None:
            span = _centred(entry, line, homes[at], range(first, last + 1), columns, bool(below))
        spans.append(span)
    return spans


def _is_off_centre(entry: Entry, line: TableLine, rule: Rule) -> bool:
    before, after = entry.left - rule.start, rule.end - entry.right
    return min(before, after, abs(before - after) / 2) > 3 * line.size


def _repeated(
    entry: Entry,
    fellows: list[Entry],
    places: list[int],
    columns: list[Column],
    stacks: list[list[_Head]],
) -> range | None:
    """Where the heads below repeat, as 2023 2022 2023 2022 do, each round has one head above."""
    width, rest = divmod(len(places), len(fellows))
    if rest or width < 2 or len({each.text for each in fellows}) < 2:
        return None
    texts = [stacks[at][0].entry.text if stacks[at] else "" for at in places]
    first = places[fellows.index(entry) * width]
    is_over = columns[first][0] - 20 < entry.middle < columns[first + width - 1][1]
    return range(first, first + width) if is_over and texts[width:] == texts[:-width] else None


def _is_stacked(entry: Entry, line: TableLine, below: _Head) -> bool:
    """Whether it is the upper line of the head under it."""
    under = below.entry
    is_aligned = (
        min(
            abs(entry.middle - under.middle),
            abs(entry.right - under.right),
            abs(entry.left - under.left),
        )
        < 0.6 * line.size
    )
    # "Year ended December 31," is centred on the middle one of three years too.
    is_shared = (
        len(line.entries) < len(below.line.entries) - 1
        and under.is_figure
        and sum(each.is_figure for each in below.line.entries) > 2 * len(line.entries)
    )
    return is_aligned and not is_shared and below.line.step_from(line) < 1.7


def _centred(
    entry: Entry, line: TableLine, home: int, free: range, columns: list[Column], is_upper: bool
) -> range:
    """The widest run of free columns that it is centred on; else those that it stands over."""
    over = [at for at in free if overlap(entry.place, columns[at]) > line.size]
    plain = range(min([home, *over]), max([home, *over]) + 1)
    is_off = overlap(entry.place, columns[home]) < 0.5 * min(
        entry.right - entry.left, columns[home][1] - columns[home][0]
    )
    if not is_upper and not is_off:
        return plain
    runs = [
        range(first, last + 1)
        for first in free
        for last in free
        if first <= plain.start
        and plain.stop - 1 <= last
        and abs((columns[first][0] + columns[last][1]) / 2 - entry.middle) < 2 * line.size
    ]
    return (max if is_upper else min)(runs, key=len, default=plain)
