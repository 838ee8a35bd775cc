"""The lines of a region become paragraphs, told apart by type, spacing, indents and short lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from factdesk.agents.readers import markers
from factdesk.agents.readers.pdf.columns import PROSE_WIDTH, Item
from factdesk.agents.readers.pdf.geometry import Page, Run, Statement, Table, joined, rows_of
from factdesk.agents.readers.table_units import is_unit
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
) -> Iterator[Paragraph | Table | Statement]:
    """`pitches` is the document's usual distance between lines, for each size of type."""
    rows = rows_of(item for item in items if isinstance(item, Run))
    flow: list[Item] = [*(item for item in items if not isinstance(item, Run)), *map(joined, rows)]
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
        elif not isinstance(item, Run):
            yield item
    if paragraph:
        yield paragraph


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
    if (is_unit(text) and not markers.ends_sentence(text)) or (
        len(paragraph) == 1 and is_unit(above)
    ):
        return False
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
    if len(paragraph) == 1 and last.run.italic and not line.run.italic and not is_full:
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
