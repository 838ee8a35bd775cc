"""Which columns each line of a statement's heads stands over."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from factdesk.agents.readers.pdf.figures import (
    Column,
    Entry,
    TableLine,
    entries_of,
    merged,
    nearest,
    overlap,
)
from factdesk.agents.readers.pdf.geometry import Rule, Run, joined
from factdesk.agents.readers.table_units import is_unit
from factdesk.agents.readers.wrapping import join_lines

_HEAD_GAP = 0.4  # ems; heads fill their columns more than figures do


@dataclass(slots=True)
class _Head:
    entry: Entry
    line: TableLine
    span: range


def headed_columns(lines: list[TableLine], columns: list[Column]) -> list[Column]:
    """A head with no figures under it must not be taken for part of its neighbour."""
    over = [
        [each for each in entries_of(line.runs, _HEAD_GAP) if not _is_stub(each, line, columns)]
        for line in lines
    ]
    fullest = max(reversed(over), key=len, default=[])
    if widened := _widened(columns, fullest):
        return widened
    empty: list[Column] = []
    for at, column in enumerate(columns):
        own = [each.place for each in fullest if nearest(each.place, columns) == at]
        if len(own) > 1:
            del own[nearest(column, own)]
            empty += [each for each in own if overlap(each, column) < 0]
    return _widened(sorted(columns + empty), fullest) or sorted(columns + empty)


def _widened(columns: list[Column], heads: list[Entry]) -> list[Column]:
    """With one head to each column, a column is as wide as its head and its figures together."""
    places = [
        (min(left, head.left), max(right, head.right))
        for (left, right), head in zip(columns, heads, strict=False)
    ]
    return places if len(merged(places)) == len(columns) == len(heads) > 1 else []


def heads_of(lines: list[TableLine], columns: list[Column], rules: Sequence[Rule]) -> list[str]:
    """The head of the labels, and then each column's, its lines joined from the top down."""
    stub: list[str] = []
    stacks: list[list[_Head]] = [[] for _ in columns]  # from the bottom up
    for line in reversed(lines):
        entries = entries_of(line.runs, _HEAD_GAP)
        over = [each for each in entries if not _is_stub(each, line, columns)]
        stub[:0] = [each.text for each in entries if each not in over]
        under = [rule for rule in rules if 0 < rule.at - line.base < 1.1 * line.size]
        if line is lines[-1]:
            over = [part for each in over for part in _parted(each, line, under, columns)]
        for entry, span in zip(over, _spans(over, line, under, columns, stacks), strict=True):
            for at in span:
                stacks[at].append(_Head(entry, line, span))
    return [join_lines(stub), *(_text(stack) for stack in stacks)]


def _words(entry: Entry, line: TableLine) -> list[Run]:
    words = (word for run in line.runs for word in run.words or [run])
    return [word for word in words if entry.left <= word.middle <= entry.right]


def _entry(words: list[Run]) -> Entry:
    return Entry(joined(words).text, words[0].left, words[-1].right)


def _text(stack: list[_Head]) -> str:
    text = ""
    for head in reversed(stack):
        is_broken = text.endswith("-") and text[-2:-1].isalpha()
        text = join_lines([text, head.entry.text]) if is_broken else f"{text} {head.entry.text}"
    return re.sub(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff（])", "", text.strip())


def _is_stub(entry: Entry, line: TableLine, columns: list[Column]) -> bool:
    edge = columns[0][0]
    if sum(overlap(entry.place, each) > 0 for each in columns) > 1 and is_unit(entry.text):
        return len(line.entries) == 1  # centred under the heads, it is the whole table's
    return entry.right < edge - 2.5 * line.size or entry.middle < edge - 6 * line.size


def _parted(entry: Entry, line: TableLine, rules: list[Rule], columns: list[Column]) -> list[Entry]:
    """Heads that nearly touch are told apart by the rule that each has under it."""
    own = [rule for rule in rules if overlap((rule.start, rule.end), entry.place) > 6]
    if len(own) < 2:
        return [entry]
    places = [(rule.start, rule.end) for rule in own]
    words = _words(entry, line)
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
    return [_entry(group) for group in groups if group]


def _spans(
    entries: list[Entry],
    line: TableLine,
    rules: list[Rule],
    columns: list[Column],
    stacks: list[list[_Head]],
) -> list[range]:
    homes = [nearest(each.place, columns) for each in entries]
    if rounds := _rounds(entries, range(len(columns)), columns, stacks):
        return rounds
    spans: list[range] = []
    for at, entry in enumerate(entries):
        below = stacks[homes[at]][-1] if stacks[homes[at]] else None
        rule = next((each for each in rules if each.start <= entry.middle <= each.end), None)
        ruled = _over(rule, columns) if rule else range(0)
        fellows = [each for each in entries if rule and rule.start <= each.middle <= rule.end]
        is_shared = below and _is_shared(entries, below)
        has_rule = rule and len(fellows) == 1 and _is_on(entry, line, rule, columns)
        if has_rule and len(ruled) > (1 if is_shared else 0):
            spans.append(ruled)
        elif rounds := _rounds(fellows, ruled, columns, stacks):
            spans.append(rounds[fellows.index(entry)])
        elif below and not is_shared and not rule and _is_stacked(entry, line, below):
            spans.append(below.span)
        else:
            free = range(spans[-1].stop if spans else 0, [*homes, len(columns)][at + 1])
            spans.append(_centred(entry, line, homes[at], free, columns, bool(below)))
    return spans


def _over(rule: Rule, columns: list[Column]) -> range:
    places = [
        at
        for at, (left, right) in enumerate(columns)
        if rule.start - 2 <= (left + right) / 2 <= rule.end + 2
    ]
    return range(places[0], places[-1] + 1) if places else range(0)


def _is_on(entry: Entry, line: TableLine, rule: Rule, columns: list[Column]) -> bool:
    """Whether the rule is this head's own, and not a piece of one that crosses the table."""
    before, after = entry.left - rule.start, rule.end - entry.right
    if rule.start < columns[0][0] - 12 * line.size:
        return abs(before - after) < 3 * line.size
    return min(before, after) > -2 and min(before, after, abs(before - after) / 2) < 1.5 * line.size


def _rounds(
    entries: list[Entry], places: range, columns: list[Column], stacks: list[list[_Head]]
) -> list[range]:
    """Where the heads below repeat, as 2023 2022 2023 2022 do, each round has one head above."""
    if len({each.text for each in entries}) < 2 or len(places) % len(entries):
        return []
    width = len(places) // len(entries)
    texts = [_text(stacks[at]) for at in places]
    if width < 2 or not all(texts) or texts[width:] != texts[:-width]:
        return []
    rounds = [places[first : first + width] for first in range(0, len(places), width)]
    are_over = all(
        columns[span[0]][0] - 30 < entry.middle < columns[span[-1]][1]
        for entry, span in zip(entries, rounds, strict=True)
    )
    return rounds if are_over else []


def _is_shared(entries: list[Entry], below: _Head) -> bool:
    """ "Pension" over the middle one of three years stands over all of them."""
    years = sum(each.is_figure for each in below.line.entries)
    return below.entry.is_figure and years >= 2 * len(entries)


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
    return is_aligned and below.line.step_from(line) < 1.7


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
