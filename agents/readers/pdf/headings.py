"""Which paragraphs are headings, and their rank, from their type."""

import re
from collections import Counter

from factdesk.agents.readers import markers
from factdesk.agents.readers.official import MASTHEAD
from factdesk.agents.readers.pdf.paragraphs import Paragraph
from factdesk.agents.readers.pieces import TITLE
from factdesk.agents.readers.table_units import is_unit
from factdesk.agents.readers.wrapping import columns

CAPTION = re.compile(r"(?:Table|Figure|Fig\.|TABLE|FIGURE) ?\d+[.:—]|[图表] ?\d")
NUMBERED = re.compile(r"[A-Z][A-Za-z]+ (?:\d{1,2}[A-Z]?(?:[.:]| [-–—])|[IVX]{1,4}\b)")  # Item 7A.
_FIGURE = re.compile(r"[$€£¥] ?\d|\d[%％]")
_DEEPEST_LEVEL = 9
_Rank = tuple[int, bool, bool, bool, bool]


def is_heading(paragraph: Paragraph, body: float) -> bool:
    text = " ".join(line.run.text for line in paragraph[:5])
    if (
        len(paragraph) > 4
        or columns(text) > 180
        or not re.search(r"[^\W\d_]{2}|[\u3400-\u9fff]", text)
    ):
        return False
    size = paragraph[0].run.size
    is_named = NUMBERED.match(text) or text.isupper()
    if (
        (text[-1] in ".。，,;；" and not (is_named and text[-1] == "." and len(text) < 130))
        or text[0].islower()
        or markers.BULLET.match(text)
        or (text[0] in "(（" and text[-1] in ")）")
        or is_unit(text)
        or CAPTION.match(text)
        or MASTHEAD.fullmatch(text)
        or (_FIGURE.search(text) and size < 1.4 * body)  # a heading is never evidence
    ):
        return False
    if any(
        mark.match(text)
        for mark in (markers.DIVISION, markers.FIRST_RANK, markers.SECOND_RANK, markers.ARTICLE)
    ):
        return False  # its numbering gives its rank better than its type does
    is_bold = all(line.run.bold for line in paragraph) and not re.search(r"：\S|[。，]", text)
    first = paragraph[0]
    is_italic = len(paragraph) == 1 and first.run.italic and first.indent < 4 and len(text) < 90
    is_italic = is_italic and not re.search(r"[,=@]|\d\d", text)
    return size > 1.15 * body or (size > 0.88 * body and (is_bold or is_italic))


def is_one_heading(upper: Paragraph, lower: Paragraph, body: float) -> bool:
    """Lines of one type with no space between them: a company, its statement and the period."""
    above, below = upper[-1].run, lower[0].run
    return (
        0 < below.base - above.base < 1.25 * above.size
        and _rank(upper)[:4] == _rank(lower)[:4]
        and not NUMBERED.match(below.text)
        and not markers.opens_block(below.text)
        and all(is_heading(each, body) for each in (upper, lower, upper + lower))
    )


def heading_levels(paragraphs: list[Paragraph], body: float) -> dict[int, int]:
    """By the id of each heading. The largest is the title if it stands alone on the first page."""
    headings = [each for each in paragraphs if is_heading(each, body)]
    ranks = {id(each): _rank(each) for each in headings}
    # A cover page has more kinds of type than there are levels, and uses each once.
    usual = [rank for rank, _ in Counter(ranks.values()).most_common(_DEEPEST_LEVEL - 1)]
    levels = {key: 1 + sum(other > rank for other in usual) for key, rank in ranks.items()}
    size = max((rank[0] for rank in ranks.values()), default=0)
    largest = [each for each in headings if ranks[id(each)][0] == size]
    if len(largest) == 1:
        first = largest[0][0]
        if first.page.number == 1 and first.run.base < 0.6 * first.page.height:
            levels[id(largest[0])] = TITLE
    return levels


def _rank(heading: Paragraph) -> _Rank:
    """Larger type is outer; in one size, numbered, bold, upright and capitals are."""
    run = heading[0].run
    is_numbered = bool(NUMBERED.match(run.text))
    is_capital = run.text.isupper() and len(run.text) > 8 and not is_numbered
    return round(run.size * 2), is_numbered, run.bold, not run.italic, is_capital
