"""Reading order: a page is cut at its gutters into regions that are read from top to bottom."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from factdesk.agents.readers.pdf.geometry import Page, Run, Statement, Table

Item = Run | Table | Statement
PROSE_WIDTH = 9  # ems; a column of shorter lines is a table's


def regions(page: Page, full_lines: int = 0) -> Iterator[list[Item]]:
    """A gutter needs `full_lines` of prose that run up to it; a table's figures make none."""
    waiting: list[list[Item]] = [[*page.runs, *page.tables]]
    while waiting:
        items = waiting.pop()
        if parts := _cut(items, page, full_lines):
            waiting += [part for part in reversed(parts) if part]
        elif items:
            yield items


def _is_prose(item: Item) -> bool:
    return isinstance(item, Run) and item.right - item.left >= PROSE_WIDTH * item.size


def _cut(items: list[Item], page: Page, full_lines: int) -> list[list[Item]]:
    """What lies above, left of, right of and below the longest gutter."""
    starts = Counter(round(item.left) for item in items if _is_prose(item))
    best: tuple[int, float, float, float] | None = None
    for left, _ in starts.most_common(10):
        x = left - 5.0  # punctuation may hang out into the gutter
        walls = [(item.top, item.bottom) for item in items if item.left < x and item.right > x - 1]
        walls += [
            (rule.at, rule.at) for rule in page.across if rule.start < x - 30 and rule.end > x + 30
        ]
        for top, bottom in _openings(walls, page.height):
            band = [item for item in items if top <= (item.top + item.bottom) / 2 < bottom]
            sides = (
                [item for item in band if item.left < x],
                [item for item in band if item.left >= x],
            )
            full = sum(_is_prose(item) and item.right > x - 40 for item in sides[0])
            if (
                (best is None or len(band) > best[0])
                and full >= full_lines
                and _are_columns(*sides)
            ):
                best = len(band), x, top, bottom
    if best is None:
        return []
    _, x, top, bottom = best
    parts: list[list[Item]] = [[], [], [], []]
    for item in items:
        y = (item.top + item.bottom) / 2
        parts[0 if y < top else 3 if y >= bottom else 1 if item.left < x else 2].append(item)
    return parts


def _openings(walls: list[tuple[float, float]], height: float) -> Iterator[tuple[float, float]]:
    reached = -height
    for (_, bottom), (top, _) in pairwise(
        [(-height, -height), *sorted(walls), (2 * height, 2 * height)]
    ):
        reached = max(reached, bottom)
        if top - reached > 15:
            yield reached, top


def _are_columns(left: list[Item], right: list[Item]) -> bool:
    counts = [sum(map(_is_prose, side)) for side in (left, right)]
    if min(counts) < 1 or sum(counts) < 4:
        return False
    for side in (left, right):
        runs = [item for item in side if isinstance(item, Run)]
        if (
            sum(len(run.text) for run in runs if _is_prose(run))
            < sum(len(run.text) for run in runs) / 2
        ):
            return False
    # A signature at the lower right stands beside nothing.
    return any(
        one.top < other.bottom + 6 and other.top < one.bottom + 6
        for one in right
        if _is_prose(one)
        for other in left
    )
