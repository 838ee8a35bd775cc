"""Pages become pieces: paragraphs run on across columns and pages, and type shows the headings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median_low

from factdesk.agents.readers import markers
from factdesk.agents.readers.official import MASTHEAD
from factdesk.agents.readers.pdf.columns import regions
from factdesk.agents.readers.pdf.geometry import Page, Table, commonest_size
from factdesk.agents.readers.pdf.margins import drop_margins
from factdesk.agents.readers.pdf.paragraphs import Paragraph, goes_on, paragraphs_of
from factdesk.agents.readers.pieces import TITLE, Piece, clean
from factdesk.agents.readers.tables import table_pieces
from factdesk.agents.readers.wrapping import columns, join_lines, vocabulary
from factdesk.agents.text.sentences import sentence_spans

_CAPTION = re.compile(r"(?:Table|Figure|Fig\.|TABLE|FIGURE) ?\d+[.:—]|[图表] ?\d")
_NOTE = re.compile(r"\[.{1,3}\] |\d{1,3} ?[^\d.、]|[*∗†‡①-⑳]")
_DEEPEST_LEVEL = 9


def pieces_of(pages: list[Page]) -> list[Piece]:
    body = commonest_size(run for page in pages for run in page.runs)
    drop_margins(pages, body)
    pitches = _pitches(pages)
    # The halves of a word broken at a line's end are not words.
    texts = "\n".join(clean(run.text) for page in pages for run in page.runs)
    words = vocabulary(re.sub(r"(?<!\w)\w{1,40}-\n\w+", " ", texts))
    flow = _run_on(pages, body, pitches)
    headings = [each for _, each in flow if isinstance(each, list) and _is_heading(each, body)]
    levels = _levels(headings)
    pieces: list[Piece] = []
    tables: list[tuple[Page, Table]] = []  # the parts of one, a page each
    for page, each in flow:
        if tables and not (isinstance(each, Table) and _carries_on(*tables[-1], page, each)):
            pieces += _table_pieces(tables)
            tables = []
        if isinstance(each, Table):
            tables.append((page, each))
            continue
        parts = list(_by_page(each, words))
        for piece in parts:
            if id(each) in levels:
                piece.kind, piece.level = "heading", levels[id(each)]
            elif _is_note(each, body):
                piece.kind = "footnote"
        pieces += parts
    return pieces + _table_pieces(tables)


def _carries_on(page: Page, table: Table, next_page: Page, rest: Table) -> bool:
    is_alike = len(table.rows[0]) == len(rest.rows[0]) and abs(table.left - rest.left) < 10
    return is_alike and next_page.number == page.number + 1


def _table_pieces(parts: list[tuple[Page, Table]]) -> list[Piece]:
    pages = [page for page, table in parts for _ in table.rows]
    pieces = table_pieces([row for _, table in parts for row in table.rows])
    row = 1
    for piece in pieces:
        row = piece.row or row
        piece.page, piece.ocr = pages[row - 1].number, pages[row - 1].ocr
    return pieces


def _pitches(pages: list[Page]) -> dict[float, float]:
    steps = defaultdict(list)
    for page in pages:
        for above, below in pairwise(page.runs):
            step = below.base - above.base
            if above.size == below.size and 0.8 * above.size < step < 3 * above.size:
                steps[above.size].append(step)
    return {size: median_low(found) for size, found in steps.items()}


def _run_on(
    pages: list[Page], body: float, pitches: dict[float, float]
) -> list[tuple[Page, Paragraph | Table]]:
    """A paragraph takes up its rest from beyond the notes, tables and figures that interrupt it."""
    flow: list[tuple[Page, Paragraph | Table]] = []
    main: Paragraph = []  # the latest paragraph that was no such interruption
    note: Paragraph = []
    for page in pages:
        for region in regions(page):
            parted = False  # from `main`, within this region and so for a reason
            for each in paragraphs_of(region, page, pitches):
                if isinstance(each, Table):
                    flow.append((page, each))
                    parted = False
                    continue
                first = each[0]
                is_caption = bool(_CAPTION.match(first.run.text))
                is_open = _is_cut(main) or (bool(main) and flow[-1][1] is main)
                if is_open and not parted and not is_caption and goes_on(main, first):
                    main += each
                    parted = True
                elif _is_cut(note) and first.run.text[0].islower() and goes_on(note, first):
                    note += each
                else:
                    flow.append((page, each))
                    note = each if _is_note(each, body) else note
                    is_waiting = _is_cut(main) and not _is_heading(main, body)
                    is_small = is_waiting and first.run.size < 0.93 * min(main[0].run.size, body)
                    parted = not (is_small or note is each or (is_waiting and is_caption))
                    main = each if parted else main
    return flow


def _is_cut(paragraph: Paragraph) -> bool:
    return bool(paragraph) and not markers.ends_sentence(paragraph[-1].run.text)


def _by_page(paragraph: Paragraph, words: set[str]) -> Iterator[Piece]:
    """Cut where a sentence first starts on a new page, so that each is cited by its own page."""
    texts = [clean(line.run.text) for line in paragraph]
    text = join_lines(texts, words)
    ocr = any(line.page.ocr for line in paragraph)
    start = lines = 0
    for number, group in groupby(paragraph, key=lambda line: line.page.number):
        lines += len(list(group))
        end = len(text)
        if lines < len(paragraph):
            turn = len(join_lines(texts[:lines], words))
            end = next((at for at, _ in sentence_spans(text, start) if at >= turn), end)
        if start < end:
            yield Piece(text[start:end], page=number, ocr=ocr)
        start = max(start, end)


def _is_heading(paragraph: Paragraph, body: float) -> bool:
    text = " ".join(line.run.text for line in paragraph[:5])
    if (
        len(paragraph) > 4
        or columns(text) > 180
        or not re.search(r"[^\W\d_]{2}|[\u3400-\u9fff]", text)
    ):
        return False
    if (
        text[-1] in ".。，,;；"
        or text[0].islower()
        or _CAPTION.match(text)
        or MASTHEAD.fullmatch(text)
    ):
        return False
    if any(
        mark.match(text)
        for mark in (markers.DIVISION, markers.FIRST_RANK, markers.SECOND_RANK, markers.ARTICLE)
    ):
        return False  # its numbering gives its rank better than its type does
    size = paragraph[0].run.size
    is_bold = all(line.run.bold for line in paragraph) and not re.search(r"：\S|[。，]", text)
    return size > 1.15 * body or (is_bold and size > 0.88 * body)


def _levels(headings: list[Paragraph]) -> dict[int, int]:
    """Larger type is outer. The largest is the title if it stands alone on the first page."""
    sizes = sorted({round(each[0].run.size * 2) for each in headings}, reverse=True)
    levels = {
        id(each): min(sizes.index(round(each[0].run.size * 2)) + 1, _DEEPEST_LEVEL)
        for each in headings
    }
    largest = [each for each in headings if levels[id(each)] == 1]
    if (
        len(largest) == 1
        and largest[0][0].page.number == 1
        and largest[0][0].run.base < 0.6 * largest[0][0].page.height
    ):
        levels[id(largest[0])] = TITLE
    return levels


def _is_note(paragraph: Paragraph, body: float) -> bool:
    first = paragraph[0]
    is_low = first.run.base > (0.2 if first.run.text[0] == "[" else 0.7) * first.page.height
    return (
        is_low
        and first.run.size < 0.9 * body
        and len(first.run.text) > 12
        and bool(_NOTE.match(first.run.text))
    )
