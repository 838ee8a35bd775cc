"""A table becomes pieces, with what it takes from the text above it and from the page before."""

import re
from dataclasses import dataclass

from factdesk.agents.readers import markers
from factdesk.agents.readers.cells import Cell
from factdesk.agents.readers.pdf.figures import overlap
from factdesk.agents.readers.pdf.geometry import Page, Statement, Table
from factdesk.agents.readers.pdf.headings import NUMBERED
from factdesk.agents.readers.pieces import Piece, clean
from factdesk.agents.readers.table_context import CAPTION, LONGEST_CAPTION
from factdesk.agents.readers.table_rows import headed_rows
from factdesk.agents.readers.table_units import is_unit, unit_in
from factdesk.agents.readers.tables import table_pieces
from factdesk.agents.readers.wrapping import columns
from factdesk.agents.text.sentences import sentence_spans

_LONGEST_TITLE = 130
_LONGEST_PERIOD = 4  # a year alone names no table
_LONGEST_HEAD = 60
_TITLE_LINES = 3
_SIGN = re.compile("[$€£¥￥%]")
_AMOUNT = re.compile(r"[$€£¥￥]|\d+[.,]\d")
_ROUND_SUM = re.compile(r"[$€£¥￥]\(?[\d,]+(?:\.\d)?\)?$")  # not a price, which has cents
Part = tuple[Page, Table]


def carries_on(part: Part, rest: Part) -> bool:
    (page, table), (next_page, more) = part, rest
    is_alike = len(table.rows[0]) == len(more.rows[0]) and (
        abs(table.left - more.left) < 10  # the margins of facing pages differ
        or abs(table.right - table.left - more.right + more.left) < 3
    )
    has_no_heads = any(_AMOUNT.match(cell.text) for cell in more.rows[0][1:])
    is_close = next_page is page and 0 < more.top - table.bottom < 25 and has_no_heads
    return is_alike and (is_close or next_page.number == page.number + 1)


def grid_pieces(parts: list[Part]) -> list[Piece]:
    """`parts` are those of one table, a page each."""
    rows: list[list[Cell]] = []
    pages: list[Page] = []
    for page, table in parts:
        rows += _with_merged_cells(rows, table.rows)
        pages += [page] * len(table.rows)
    if _is_definitions(rows):
        for term, _ in rows:
            term.is_head = True
    pieces = table_pieces(rows) if rows else []
    row = 1
    for piece in pieces:
        row = piece.row or row
        piece.page, piece.ocr = pages[row - 1].number, pages[row - 1].ocr
    return pieces


def _is_definitions(rows: list[list[Cell]]) -> bool:
    """Two columns whose first row is in plain type and too long for heads."""
    are_pairs = bool(rows) and all(len(row) == 2 and row[0].text for row in rows)
    return are_pairs and not rows[0][1].is_bold and columns(rows[0][1].text) > _LONGEST_HEAD


def _with_merged_cells(above: list[list[Cell]], rows: list[list[Cell]]) -> list[list[Cell]]:
    """A cell that is merged down over a page's end is empty on the next page."""
    heads = [[cell.text for cell in row] for row in above[:4]]
    first = next((row for row in rows if [cell.text for cell in row] not in heads), None)
    if len(above) < 2 or first is None or not any(cell.text for cell in first):
        return rows
    start = rows.index(first)
    for at in range(next(at for at, cell in enumerate(first) if cell.text)):
        for row in rows[start:]:
            if row[at].text:
                break
            row[at] = above[-1][at]
    return rows


@dataclass(slots=True)
class _Shown:
    statement: Statement
    page: int
    caption: str
    unit: str
    end: int  # how many pieces there were after it


@dataclass(slots=True)
class _Standing:
    unit: str
    level: int  # of the heading that it stood under
    series: str = ""  # "Note", if the part goes on with Note 1, Note 2

    def ends_at(self, heading: Piece) -> bool:
        if NUMBERED.match(heading.text):
            word = heading.text.split()[0].lower()
            self.series = self.series or word
            return word != self.series
        return not self.series and heading.level < self.level


class StatementFlow:
    """Takes a document's statements in order, since each may lean on what came before."""

    def __init__(self) -> None:
        self._last: _Shown | None = None
        self._standing: _Standing | None = None

    def pieces(self, page: Page, statement: Statement, before: list[Piece]) -> list[Piece]:
        last = self._last
        between = before[last.end if last else 0 :]
        self._note_standing_unit(between)
        corner, unit = _corner(statement.heads[0])
        titles = _titles(between, page.number)
        lead = titles or _lead_in(between, page.number)
        caption = " ".join(lead)
        if corner != statement.heads[0] or len(corner.split()) > 3 or corner.endswith(","):
            caption, statement.heads[0] = " ".join([*lead, corner]).strip(" ,"), ""
        unit = unit or _unit_above(between)
        is_next = last and len(between) <= 3 and page.number - last.page <= 1
        is_subtitled = len(between) == len(titles) == 1 and len(titles[0]) < 20
        if last and is_next and not any(statement.heads) and _aligns(last.statement, statement):
            if not any(markers.ends_sentence(piece.text) for piece in between):
                statement.heads = last.statement.heads
                caption, unit = caption or last.caption, unit or last.unit
                _carry_group(last.statement, statement)
        elif last and is_next and (not between or (last.page == page.number and is_subtitled)):
            # The next part of one table, with heads of its own.
            is_alike = _aligns(last.statement, statement)
            if _has_currency(statement) or (
                is_alike and _signs(statement) == _signs(last.statement)
            ):
                unit = unit or last.unit
            caption = caption or (last.caption if is_alike else "")
        rows = [(row.cells, row.group) for row in statement.rows]
        pieces = headed_rows(statement.heads, rows, caption, unit)
        if self._standing and not unit and not any(map(unit_in, statement.heads)):
            # Rows above the first sum of money count something else, such as shares.
            sums = (at for at, row in enumerate(rows) if any(map(_ROUND_SUM.search, row[0][1:])))
            if (first := next(sums, None)) is not None:
                unit = self._standing.unit
                pieces[first:] = headed_rows(statement.heads, rows, caption, unit)[first:]
        for piece, row in zip(pieces, statement.rows, strict=True):
            piece.page, piece.ocr = page.number, page.ocr
            if not any(row.cells[1:]):
                piece.text, piece.kind, piece.cells = row.cells[0], "paragraph", None
        filled = [row.cells for row in statement.rows if any(row.cells[1:])]
        unused = (h for at, h in enumerate(statement.heads) if not any(row[at] for row in filled))
        if text := "; ".join(filter(None, unused)):  # they stay in the text, but assert nothing
            pieces.append(Piece(text, "contents", page=page.number, ocr=page.ocr))
        self._last = _Shown(statement, page.number, caption, unit, len(before) + len(pieces))
        return pieces

    def _note_standing_unit(self, pieces: list[Piece]) -> None:
        """A unit under a heading and over prose is that of the whole part, as of all the notes."""
        for at, piece in enumerate(pieces):
            is_far = any(len(below.text) > _LONGEST_TITLE for below in pieces[at + 1 : at + 5])
            if is_far and at and pieces[at - 1].kind == "heading" and is_unit(piece.text):
                self._standing = _Standing(unit_in(piece.text), pieces[at - 1].level)
            elif self._standing and piece.kind == "heading" and self._standing.ends_at(piece):
                self._standing = None


def _corner(text: str) -> tuple[str, str]:
    """What stands over the labels, less the unit; and the unit."""
    unit = unit_in(text)
    if not unit:
        return text, ""
    rest = re.sub(rf"[(（]?(?:单位[:：] ?)?{re.escape(unit)}[)）]?", " ", text, count=1)
    return clean(rest), unit


def _titles(above: list[Piece], page: int) -> list[str]:
    """The short lines straight above a table, up to its heading. Assembly adds "Table 2: …"."""
    titles: list[str] = []
    for piece in reversed(above[-_TITLE_LINES:]):
        text = piece.text
        if is_unit(text):
            continue
        is_title = len(text) < _LONGEST_TITLE and not markers.ends_sentence(text)
        if not is_title or piece.page != page or piece.cells or CAPTION.match(text):
            break
        titles.insert(0, _corner(text)[0])
        if piece.kind == "heading" and len(text) > _LONGEST_PERIOD:
            break
    return titles


def _lead_in(above: list[Piece], page: int) -> list[str]:
    """Only "Revenues of the engine division were as follows:" may say whose the figures are."""
    near = [piece.text for piece in above[-2:] if piece.page == page and not is_unit(piece.text)]
    text = near[-1] if near else ""
    if not text.endswith((":", "：")):
        return []
    *_, (start, _) = sentence_spans(text)
    last = _corner(text[start:])[0].rstrip(" :：")
    return [f"{last}:"] if len(last) < LONGEST_CAPTION and not CAPTION.match(last) else []


def _unit_above(above: list[Piece]) -> str:
    for at, piece in enumerate(reversed(above[-4:])):
        is_prose = len(piece.text) > _LONGEST_TITLE or piece.text.endswith((".", "。"))
        if (not is_prose or at == 0 or piece.text.endswith(":")) and (unit := unit_in(piece.text)):
            return unit
        if is_prose:
            break
    return ""


def _aligns(one: Statement, other: Statement) -> bool:
    return len(one.columns) == len(other.columns) and all(
        overlap(mine, theirs) > -5 for mine, theirs in zip(one.columns, other.columns, strict=True)
    )


def _signs(statement: Statement) -> set[str]:
    return {sign for row in statement.rows for sign in _SIGN.findall("".join(row.cells[1:]))}


def _has_currency(statement: Statement) -> bool:
    return bool(_signs(statement) - {"%"})


def _carry_group(one: Statement, rest: Statement) -> None:
    """A group goes on over the end of a page for as long as the rows keep its indent."""
    last = one.rows[-1]
    for row in rest.rows:
        if row.group or abs(row.left - last.left) > 2 or not last.is_indented:
            break
        row.group = last.group
