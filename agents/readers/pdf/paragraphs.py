"""The lines of a region become paragraphs, told apart by type, spacing, indents and short lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from factdesk.agents.readers import markers
from factdesk.agents.readers.pdf.aligned import FIGURE, aligned_rows
from factdesk.agents.readers.pdf.columns import PROSE_WIDTH, Item
from factdesk.agents.readers.pdf.geometry import Page, Run, Table, joined, rows_of
from factdesk.agents.readers.wrapping import FIELD, WIDE


@dataclass(slots=True)
class Line:
    run: Run
    page: Page
    indent: float  # in ems, from the region's left edge
    room: float  # in ems, to its right edge


Paragraph = list[Line]


def paragraphs_of(
    items: list[Item], page: Page, pitches: dict[float, float]
) -> Iterator[Paragraph | Table]:
    """`pitches` is the document's usual distance between lines, for each size of type."""
    rows = rows_of(item for item in items if isinstance(item, Run))
    flow: list[Item] = [item for item in items if isinstance(item, Table)]
    for is_columned, group in groupby(rows, key=_has_columns):
        lines = list(group)
        table = _table(lines) if is_columned else None
        flow += [table] if table else map(joined, lines)
    runs = [item for item in flow if isinstance(item, Run)]
    left = min((run.left for run in runs), default=0)
    rights = sorted(run.right for run in runs)
    right = rights[-1 - len(rights) // 12] if rights else 0
    if len(items) == len(page.runs) + len(page.tables):  # one column, perhaps of short lines only
        right = max(right, 0.6 * page.width)
    paragraph: Paragraph = []
    for item in sorted(flow, key=lambda item: item.bottom):
        line = None
        if isinstance(item, Run):
            line = Line(
                item, page, (item.left - left) / item.size, (right - item.right) / item.size
            )
        if paragraph and not (
            line and _is_close(paragraph[-1].run, line.run, pitches) and goes_on(paragraph, line)
        ):
            yield paragraph
            paragraph = []
        if line:
            paragraph.append(line)
        elif isinstance(item, Table):
            yield item
    if paragraph:
        yield paragraph


def _has_columns(row: list[Run]) -> bool:
    short = sum(run.right - run.left < PROSE_WIDTH * run.size for run in row)
    return len(row) > 1 and short >= len(row) - 1 and not markers.opens_block(row[0].text + " ")


def _table(rows: list[list[Run]]) -> Table | None:
    """With no lines drawn, it takes a row of heads and rows of figures to show a table."""
    if len(rows) < 3 or sum(
        any(FIGURE.fullmatch(run.text) for run in row[1:]) for row in rows[1:]
    ) < 0.6 * (len(rows) - 1):
        return None
    if re.fullmatch(r"\d{1,3}|[ivx]+", rows[0][-1].text):  # a table of contents
        return None
    runs = [run for row in rows for run in row]
    cells = aligned_rows(runs)
    left, right = min(run.left for run in runs), max(run.right for run in runs)
    return Table(cells, left, right, runs[0].top, runs[-1].bottom) if cells else None


def _is_close(above: Run, below: Run, pitches: dict[float, float]) -> bool:
    usual = pitches.get(above.size, 1.5 * above.size)
    is_mid_sentence = below.text[:1].islower() and not markers.ends_sentence(above.text)
    return below.base - above.base < (1.8 if is_mid_sentence else 1.25) * usual


def _is_full(line: Line, following: str, slack: float) -> bool:
    """Whether the next word would not have fitted, give or take `slack` ems."""
    word = len(re.split(r"[^!-~‘“]", following, maxsplit=1)[0])
    width = (line.run.right - line.run.left) / line.run.size
    return line.room < 0.55 * word + max(slack, 2) and width > max(0.8 * PROSE_WIDTH, line.indent)


def goes_on(paragraph: Paragraph, line: Line) -> bool:
    last = paragraph[-1]
    above, text = last.run.text, line.run.text
    if abs(last.run.size - line.run.size) > 0.07 * last.run.size or markers.LEADER.search(
        above[-20:]
    ):
        return False
    ended = markers.ends_sentence(above)
    if not ended and (above[-1] in "-,，、" or text[0].islower()) and not markers.is_item(text):
        return last.run.right - last.run.left > 5 * last.run.size
    is_full = _is_full(last, text, slack=1.5 if ended else 3.5)
    if markers.BULLET.match(text) or (
        markers.opens_block(text) and (ended or not is_full or line.indent > last.indent + 0.5)
    ):
        return False
    if last.run.bold != line.run.bold and (len(paragraph) < 3 if last.run.bold else ended):
        return False
    if not is_full:
        is_centred = (
            abs(last.run.middle - line.run.middle) < last.run.size
            and abs(last.indent - line.indent) > 0.3
        )
        return not ended and is_centred and last.indent + last.room < 12
    if not ended:
        return not (FIELD.match(text) and FIELD.match(above))
    if len(paragraph) == 1 and markers.is_item(above) and above.isascii():
        return line.indent > last.indent + 0.5  # a hanging indent
    if len(paragraph) == 1 and min(last.indent, line.indent) > 1.5 and WIDE.match(above[-1]):
        return False  # each has the two-character indent of a first line
    shift = line.indent - last.indent
    return shift < 0.5 and (len(paragraph) == 1 or shift > -0.5) and not FIELD.match(text)
