"""PowerPoint: titles, text, tables, chart data and the speaker's notes."""

import io
from collections.abc import Iterator
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from factdesk.agents.readers.cells import EMPTY, Cell, spread
from factdesk.agents.readers.limits import check_nesting, check_pages
from factdesk.agents.readers.pieces import TITLE, Extract, Piece
from factdesk.agents.readers.tables import table_pieces
from factdesk.agents.readers.wrapping import join_lines
from factdesk.contracts.documents import BlockKind

_MARGINAL = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE)
_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)


def extract(data: bytes) -> Extract:
    slides = pptx.Presentation(io.BytesIO(data)).slides
    check_pages(len(slides))
    result = Extract([])
    for number, slide in enumerate(slides, 1):
        if slide.element.get("show") in ("0", "false"):
            result.skipped.append(f"the hidden slide {number}")
            continue
        title = slide.shapes.title
        heading = " ".join(_lines(title.text_frame)) if title is not None else ""
        pieces = list(_shapes([shape for shape in slide.shapes if shape != title], 0))
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame) is not None:
            pieces += [Piece(line, "footnote") for line in _lines(notes)]
        if heading.strip():
            # A title is often the slide's whole claim, and a heading is never evidence.
            kind: BlockKind = "heading" if pieces or number == 1 else "paragraph"
            pieces.insert(0, Piece(heading, kind, TITLE if number == 1 else 1))
        for piece in pieces:
            piece.page = number
        if pieces and pieces[0].kind != "heading":
            pieces[0].opens_part = True
        result.pieces += pieces
    return result


def _lines(frame: Any) -> list[str]:
    lines = (join_lines(paragraph.text.split("\v")) for paragraph in frame.paragraphs)
    return [line for line in lines if line.strip()]


def _shapes(shapes: list[Any], depth: int) -> Iterator[Piece]:
    check_nesting(depth)
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        role = shape.placeholder_format.type if shape.is_placeholder else None
        if isinstance(shape, GroupShape):
            yield from _shapes(list(shape.shapes), depth + 1)
        elif shape.has_text_frame and role not in _MARGINAL:
            kind: BlockKind = "list_item" if role in _BULLETED else "paragraph"
            yield from (Piece(line, kind) for line in _lines(shape.text_frame))
        elif getattr(shape, "has_table", False):
            yield from _table(shape.table)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart)


def _table(table: Any) -> list[Piece]:
    rows = [
        [
            (Cell.of(*_lines(cell.text_frame)), cell.span_width, cell.span_height)
            for cell in row.cells
            if not cell.is_spanned
        ]
        for row in table.rows
    ]
    return table_pieces(spread(rows))


def _chart(chart: Any) -> Iterator[Piece]:
    title = " ".join(_lines(chart.chart_title.text_frame)) if chart.has_title else ""
    try:
        plots = [(list(plot.categories), list(plot.series)) for plot in chart.plots]
    except (NotImplementedError, ValueError):  # python-pptx reads no 3-D or stock chart
        plots = []
    if not any(categories for categories, _ in plots):
        yield Piece(title)
    for categories, series in plots:
        rows = [[EMPTY, *(Cell.of(each.name, is_head=True) for each in series)]]
        values = [each.values for each in series]
        for category, *figures in zip(categories, *values, strict=False):
            cells = (EMPTY if figure is None else Cell.of(f"{figure:.15g}") for figure in figures)
            rows.append([Cell.of(category), *cells])
        yield from table_pieces(rows, title) if len(rows) > 1 else ()
