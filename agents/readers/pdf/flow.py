"""Pages become pieces: paragraphs run on across columns and pages, and type shows the headings."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, pairwise
from statistics import median_low

from factdesk.agents.readers import markers
from factdesk.agents.readers.pdf.columns import regions
from factdesk.agents.readers.pdf.geometry import Page, Statement, Table, commonest_size
from factdesk.agents.readers.pdf.headings import CAPTION, heading_levels, is_heading, is_one_heading
from factdesk.agents.readers.pdf.margins import drop_margins
from factdesk.agents.readers.pdf.paragraphs import Paragraph, goes_on, paragraphs_of
from factdesk.agents.readers.pdf.table_flow import Part, StatementFlow, carries_on, grid_pieces
from factdesk.agents.readers.pieces import Piece, clean
from factdesk.agents.readers.wrapping import join_lines, vocabulary
from factdesk.agents.text.sentences import sentence_spans

_NOTE = re.compile(r"\[.{1,3}\] |\d{1,3} ?[^\d.、]|[*∗†‡①-⑳]")
_Placed = tuple[Page, Paragraph | Table | Statement]


def pieces_of(pages: list[Page]) -> list[Piece]:
    body = commonest_size(run for page in pages for run in page.runs)
    drop_margins(pages, body)
    pitches = _pitches(pages)
    # The halves of a word broken at a line's end are not words.
    texts = "\n".join(clean(run.text) for page in pages for run in page.runs)
    words = vocabulary(re.sub(r"(?<!\w)\w{1,40}-\n\w+", " ", texts))
    flow = _run_on(pages, body, pitches)
    flow = _with_whole_headings(flow, body)
    levels = heading_levels([each for _, each in flow if isinstance(each, list)], body)
    pieces: list[Piece] = []
    grid: list[Part] = []  # the parts of one table, a page each
    statements = StatementFlow()
    for page, each in flow:
        if grid and not (isinstance(each, Table) and carries_on(grid[-1], (page, each))):
            pieces += grid_pieces(grid)
            grid = []
        if isinstance(each, Table):
            grid.append((page, each))
        elif isinstance(each, Statement):
            pieces += statements.pieces(page, each, pieces)
        else:
            for piece in _by_page(each, words):
                if id(each) in levels:
                    piece.kind, piece.level = "heading", levels[id(each)]
                elif _is_note(each, body):
                    piece.kind = "footnote"
                pieces.append(piece)
    return pieces + grid_pieces(grid)


def _pitches(pages: list[Page]) -> dict[float, float]:
    steps = defaultdict(list)
    for page in pages:
        for above, below in pairwise(page.runs):
            step = below.base - above.base
            if above.size == below.size and 0.8 * above.size < step < 3 * above.size:
                steps[above.size].append(step)
    return {size: median_low(found) for size, found in steps.items()}


def _run_on(pages: list[Page], body: float, pitches: dict[float, float]) -> list[_Placed]:
    """A paragraph takes up its rest from beyond the notes, tables and figures that interrupt it."""
    flow: list[_Placed] = []
    main: Paragraph = []  # the latest paragraph that was no such interruption
    note: Paragraph = []
    for page in pages:
        for region in regions(page):
            parted = False  # from `main`, within this region and so for a reason
            for each in paragraphs_of(region, page, pitches):
                if not isinstance(each, list):
                    flow.append((page, each))
                    parted = False
                    main = main if len(main) > 1 else []  # a lone line above is its title
                    continue
                first = each[0]
                is_caption = bool(CAPTION.match(first.run.text))
                is_open = _is_cut(main) or (bool(main) and flow[-1][1] is main)
                if is_open and not parted and not is_caption and goes_on(main, first):
                    main += each
                    parted = True
                elif _is_cut(note) and first.run.text[0].islower() and goes_on(note, first):
                    note += each
                else:
                    flow.append((page, each))
                    note = each if _is_note(each, body) else note
                    is_waiting = _is_cut(main) and not is_heading(main, body)
                    is_small = is_waiting and first.run.size < 0.93 * min(main[0].run.size, body)
                    parted = not (is_small or note is each or (is_waiting and is_caption))
                    main = each if parted else main
    return flow


def _with_whole_headings(flow: list[_Placed], body: float) -> list[_Placed]:
    whole: list[_Placed] = []
    for page, each in flow:
        last = whole[-1][1] if whole and whole[-1][0] is page else None
        if isinstance(last, list) and isinstance(each, list) and is_one_heading(last, each, body):
            last += each
        else:
            whole.append((page, each))
    return whole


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


def _is_note(paragraph: Paragraph, body: float) -> bool:
    first = paragraph[0]
    is_low = first.run.base > (0.2 if first.run.text[0] == "[" else 0.7) * first.page.height
    return (
        is_low
        and first.run.size < 0.9 * body
        and len(first.run.text) > 12
        and bool(_NOTE.match(first.run.text))
    )
