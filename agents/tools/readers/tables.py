"""A table becomes rows that can be quoted alone: each value stands beside its column head."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from factdesk.agents.tools.readers.guide_labels import field_of
from factdesk.agents.tools.readers.limits import check_cells
from factdesk.agents.tools.readers.pieces import Piece, clean
from factdesk.agents.tools.readers.wrapping import columns, join_lines
from factdesk.contracts.language import language_of

_FIGURE = re.compile(
    r"[-+−(<>≤≥$€£¥￥ ]*\d[\d\s.,:/%‰()~～–—-]*(?:[a-zA-Z€]{1,3}|[万亿元个人天日]{1,2})?"
)
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-/–]\d{1,4})?")
# "Table 2 shows…" and "表2显示…" are sentences.
CAPTION = re.compile(
    r"(?:Table|TABLE|Tab\.) ?[A-Z]?\d+(?:[.-]\d+)*+(?! [a-z])"
    r"|[续附]?表 ?[A-Z]?[\d一二三四五六七八九十]++(?:[.-]\d+)*+(?! ?(?:[中所是为的]|显示|列出|给出))"
)
_LONGEST_HEAD = 120  # columns; more is prose
_LONGEST_CAPTION = 200
_MOST_HEAD_ROWS = 4


@dataclass(slots=True, eq=False)
class Cell:
    """A merged cell is the same object at each place that it covers."""

    content: Sequence[Piece]
    text: str
    is_head: bool = False

    @staticmethod
    def of(*lines: str, is_head: bool = False) -> "Cell":
        return Cell.holding([Piece(line) for line in lines], is_head=is_head)

    @staticmethod
    def holding(pieces: Sequence[Piece], *, is_head: bool = False) -> "Cell":
        for piece in pieces:
            piece.text = clean(piece.text)
        content = [piece for piece in pieces if piece.text]
        return Cell(content, " ".join(piece.text for piece in content), is_head)


EMPTY = Cell((), "")
Row = Sequence[Cell]


def spread(rows: Sequence[Sequence[tuple[Cell, int, int]]]) -> list[list[Cell]]:
    """The grid of cells that come with the number of columns and rows that they cover."""
    grid: list[dict[int, Cell]] = [{} for _ in rows]
    cells = 0
    for top, row in enumerate(rows):
        left = 0
        for cell, across, down in row:
            while left in grid[top]:
                left += 1
            covered = grid[top : top + down]
            cells += across * len(covered)
            check_cells(cells)
            for places in covered:
                places.update(dict.fromkeys(range(left, left + across), cell))
    return [[row.get(at, EMPTY) for at in range(max(row, default=-1) + 1)] for row in grid]


def table_pieces(rows: Sequence[Row], caption: str = "") -> list[Piece]:
    """Each piece's `row` counts from 1 in `rows`, empty ones included."""
    filled = [(number, row) for number, row in enumerate(rows, 1) if _values(row)]
    if _is_form([row for _, row in filled]):
        return [piece for number, row in filled for piece in _form_row(row, number)]
    if _is_layout([row for _, row in filled]):
        return [piece for _, row in filled for cell in _values(row) for piece in cell.content]
    return list(_data_rows(filled, caption))


def sheet_pieces(rows: Sequence[Row]) -> list[Piece]:
    """As `table_pieces`, for a sheet, which can hold several tables with empty rows between."""
    starts = [0]
    last: Row = ()
    for at, row in enumerate(rows):
        if not any(cell.text for cell in row):
            continue
        if (
            last
            and not any(cell.text for cell in rows[at - 1])
            and _opens_table(rows[at : at + 4], last)
        ):
            starts.append(at)
        last = row
    pieces = []
    for start, end in pairwise([*starts, len(rows)]):
        for piece in table_pieces(rows[start:end]):
            pieces.append(replace(piece, row=piece.row and piece.row + start))
    return pieces


def _opens_table(rows: Sequence[Row], last: Row) -> bool:
    """Words where the table above had figures, and figures again under them."""
    wide = [row for row in rows if len(_values(row)) > 1]
    if len(wide) < 2 or len(_values(last)) < 2 or not _can_be_heads(wide[0]):
        return False
    amounts = [at for at, cell in enumerate(last) if _is_amount(cell)]
    worded = all(at >= len(wide[0]) or wide[0][at].text for at in amounts)
    return bool(amounts) and worded and any(map(_is_figure, wide[1]))


def with_captions(pieces: list[Piece]) -> list[Piece]:
    """A line such as "Table 2: Fees" just above or below a table goes before each of its rows."""
    caption = ""  # waiting for the table under it
    bare: list[Piece] = []  # rows that had none above them
    for piece in pieces:
        if piece.kind == "table_row" and not piece.in_form:
            if not caption:
                bare.append(piece)
            elif not piece.text.startswith(caption):
                piece.text = _captioned(caption, piece.text)
        elif _is_unit_note(piece.text):
            caption = f"{caption} {piece.text}".strip()
        else:
            caption = _caption_in(piece.text)
            if caption and bare and piece.text.isascii():  # Chinese captions stand above
                for row in bare:
                    row.text = _captioned(caption, row.text)
                caption = ""
            bare = []
    return pieces


def _caption_in(text: str) -> str:
    label = CAPTION.match(text)
    if not label:
        return ""
    end = re.compile(r"。|\. [A-Z]|$").search(text, label.end() + 2)
    return text[: end.start()] if end and end.start() <= _LONGEST_CAPTION else ""


def _is_unit_note(text: str) -> bool:
    return len(text) < 40 and bool(
        re.match(
            r"[（(]?(?:(?:金额)?[单單]位[:：] ?[万亿千百元人个%％吨]|Units?:|[Ii]n (?:thou|mill|bill))",
            text,
        )
    )


def _captioned(caption: str, row: str) -> str:
    return f"{caption.rstrip('.。:：')} — {row}" if caption else row


def _distinct(row: Row) -> list[Cell]:
    return [cell for cell, _ in groupby(row)]


def _values(row: Row) -> list[Cell]:
    return [cell for cell in _distinct(row) if cell.text]


def _is_figure(cell: Cell) -> bool:
    return len(cell.text) < 40 and bool(_FIGURE.fullmatch(cell.text))


def _is_amount(cell: Cell) -> bool:
    return _is_figure(cell) and not _YEAR.fullmatch(cell.text)


def _is_layout(rows: list[Row]) -> bool:
    """One column, or a frame that holds headings or other tables side by side."""
    if all(len(_values(row)) == 1 for row in rows):
        return True
    if any(cell.is_head for row in rows[:2] for cell in row):
        return False
    cells = [cell for row in rows for cell in _values(row)]
    return any(piece.kind == "heading" for cell in cells for piece in cell.content[1:]) or any(
        len(cell.content) > 3 and len(cell.text) > 500 for cell in cells[:4]
    )


def _is_form(rows: list[Row]) -> bool:
    """Labels with their values to the right, one or more pairs a row."""
    pairs = [cells for row in rows[:200] if len(cells := _distinct(row)) > 1]
    if not pairs:
        return False
    labelled = sum(
        bool(field_of(label.text)) and not field_of(value.text)
        for cells in pairs[1:] or pairs
        for label, value in zip(cells[::2], cells[1::2], strict=False)
    )
    first = pairs[0]
    if len(first) == 2 and field_of(first[0].text) and not field_of(first[1].text):
        labelled += len(pairs) > 1
    marked = all(
        len(cells) % 2 == 0
        and all(label.is_head or label.text.endswith((":", "：")) for label in cells[::2])
        and not any(value.is_head for value in cells[1::2])
        for cells in pairs
    )
    return marked or labelled >= min(2, len(pairs))


def _form_row(row: Row, number: int) -> Iterator[Piece]:
    cells = _distinct(row)
    if len(_values(row)) == 1 and cells[0].text:
        yield from cells[0].content
        return
    if len(cells) % 2 and field_of(cells[1].text):  # a group's name to the left of its pairs
        cells = cells[1:]
    elif len(cells) % 2:
        rest = [piece for cell in cells[-2:] for piece in cell.content]
        cells = [*cells[:-2], Cell.of(" ".join(piece.text for piece in rest))]
    for label, value in zip(cells[::2], cells[1::2], strict=True):
        if not label.text:
            yield from (replace(piece, in_form="more") for piece in value.content)
        elif value.text:
            name = join_lines([piece.text for piece in label.content])
            yield from form_field(name, value.content, number)


def form_field(label: str, value: Sequence[Piece], row: int | None = None) -> Iterator[Piece]:
    """One line of "label: value", or the label and then each line of a longer value."""
    label = label.rstrip(":： ") + ("：" if language_of(label) == "zh" else ": ")
    is_single = len(value) == 1 and value[0].kind not in ("table_row", "code")
    yield Piece(label + (value[0].text if is_single else ""), "table_row", row=row, in_form="label")
    for line in () if is_single else value:
        kind = line.kind if line.kind in ("table_row", "code") else "list_item"
        yield Piece(line.text, kind, row=row, in_form="more")


def _data_rows(rows: list[tuple[int, Row]], caption: str) -> Iterator[Piece]:
    above = _rows_above_table([row for _, row in rows])
    titles = [" ".join(cell.text for cell in _values(row)) for _, row in rows[:above]]
    for (number, _), title in zip(rows, titles, strict=False):
        yield Piece(title, row=number)
    if titles and not caption and len(titles[0]) <= _LONGEST_CAPTION:
        caption = " ".join([titles[0], *filter(_is_unit_note, titles[1:])])
    rows = rows[above:]
    depth = _head_depth([row for _, row in rows[: _MOST_HEAD_ROWS + 20]])
    head_rows = [row for _, row in rows[:depth]]
    heads = _heads(head_rows)
    head_texts = [[cell.text for cell in row] for row in head_rows]
    chinese = language_of(" ".join(heads) or " ".join(cell.text for cell in rows[0][1])) == "zh"
    colon, semicolon = ("：", "；") if chinese else (": ", "; ")
    used: set[int] = set()
    for number, row in rows[depth:]:
        if [cell.text for cell in row] in head_texts:  # repeated at the top of a page
            continue
        if len(values := _values(row)) == 1 and row[0].text and len(heads) > 1:
            yield Piece(values[0].text, row=number)  # a note, or the name of a group of rows
            continue
        parts = []
        for cell, group in groupby(enumerate(row), key=lambda placed: placed[1]):
            places = [at for at, _ in group if at < len(heads)]
            if cell.text:
                used.update(places)
                head = " / ".join(dict.fromkeys(filter(None, (heads[at] for at in places))))
                parts.append(head + colon + cell.text if head else cell.text)
        yield Piece(_captioned(caption, semicolon.join(parts)), "table_row", row=number)
    if unused := [head for at, head in enumerate(heads) if head and at not in used]:
        yield Piece(semicolon.join(dict.fromkeys(unused)), "heading", level=99, row=rows[0][0])


def _rows_above_table(rows: list[Row]) -> int:
    """A title, a date, a unit: leading rows that are much emptier than the table under them."""
    sample = rows[:50]
    width = max(len(_values(row)) for row in sample)
    for at, row in enumerate(sample):
        values = _values(row)
        notes = all(re.search("[:：]", cell.text) for cell in values[:1]) and len(values) < width
        if not (notes or (len(values) == 1 and (row[0].text or width > 2))):
            return at
    return 0


def _head_depth(rows: list[Row]) -> int:
    if len(rows) < 2:
        return 0
    marked = 0
    while marked < len(rows) - 1 and all(cell.is_head for cell in _values(rows[marked])):
        marked += 1
    if not marked and not _can_be_heads(rows[0]):
        return 0
    depth = max(marked, 1)
    while depth < min(_MOST_HEAD_ROWS, len(rows) - 1) and _refines(rows[depth - 1], rows[depth]):
        depth += 1
    return depth


def _can_be_heads(row: Row) -> bool:
    cells = _values(row)
    return not any(_is_amount(cell) or columns(cell.text) > _LONGEST_HEAD for cell in cells)


def _refines(upper: Row, lower: Row) -> bool:
    """Whether `lower` divides a head of `upper` that covers several columns."""
    divided = any(
        (upper[at] is upper[at - 1] or (at >= len(upper) or not upper[at].text))
        and lower[at].text
        and lower[at - 1].text
        and lower[at] is not lower[at - 1]
        for at in range(1, min(len(upper), len(lower)))
    )
    if not divided:
        return False
    shares_stub = lower[0] is upper[0] or not lower[0].text
    merged = any(upper[at] is upper[at - 1] and upper[at].text for at in range(1, len(upper)))
    return (shares_stub and merged) or ((shares_stub or merged) and _can_be_heads(lower))


def _heads(rows: list[Row]) -> list[str]:
    width = max(map(len, rows), default=0)
    stacks: list[list[str]] = [[] for _ in range(width)]
    for depth, row in enumerate(rows, 1):
        carried = ""
        for at, cell in enumerate([*row, *[EMPTY] * (width - len(row))]):
            # In a CSV file, a head over several columns is followed by empty cells.
            text = join_lines([piece.text for piece in cell.content])
            carried = text or (carried if depth < len(rows) else "")
            stacks[at].append(carried.rstrip(":："))
    return [" ".join(dict.fromkeys(filter(None, stack))) for stack in stacks]
