"""PowerPoint: titles, text, tables, chart data and the speaker's notes."""

import io
from collections.abc import Iterator
from typing import Any

import pptx
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from factdesk.agents.readers.cells import Cell, spread
from factdesk.agents.readers.drawings import chart_pieces, diagram_pieces, is_large, text_lines
from factdesk.agents.readers.limits import check_nesting, check_pages
from factdesk.agents.readers.marks import Marks
from factdesk.agents.readers.packages import link_id, parse_xml
from factdesk.agents.readers.pieces import TITLE, Extract, Piece
from factdesk.agents.readers.slide_covers import covered_shapes
from factdesk.agents.readers.tables import table_pieces
from factdesk.contracts.documents import BlockKind
from factdesk.contracts.failures import failure

_MARGINAL = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE)
_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)


def extract(data: bytes) -> Extract:
    deck = pptx.Presentation(io.BytesIO(data))
    check_pages(len(deck.slides))
    result, marks = Extract([]), Marks()
    for number, slide in enumerate(deck.slides, 1):
        if slide.element.get("show") in ("0", "false"):
            result.skipped.append(failure("file.part.hidden_slide", number=number))
            continue
        _take_newest_forms(slide.element)
        for covered in covered_shapes(slide):
            marks.left_out["hidden_text"] += _has_text(covered)
            covered.element.getparent().remove(covered.element)
        title = slide.shapes.title
        heading = " ".join(text_lines(title.element, marks)) if title is not None else ""
        shapes = [shape for shape in slide.shapes if shape != title]
        seen = [shape for shape in shapes if _is_on_slide(shape, deck)]
        marks.left_out["hidden_text"] += sum(_has_text(s) for s in shapes if s not in seen)
        pieces = list(_shapes(seen, marks, 0))
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder) is not None:
            pieces += [Piece(line, "footnote") for line in text_lines(notes.element, marks)]
        if heading.strip():
            # A title is often the slide's whole claim, and a heading is never evidence.
            kind: BlockKind = "heading" if pieces or number == 1 else "paragraph"
            pieces.insert(0, Piece(heading, kind, TITLE if number == 1 else 1))
        for piece in pieces:
            piece.page = number
        if pieces and pieces[0].kind != "heading":
            pieces[0].opens_part = True
        result.pieces += pieces
    result.skipped += marks.skipped()
    return result


def _take_newest_forms(slide: Any) -> None:
    """python-pptx passes over a shape that is saved in two forms, as one with an equation is."""
    for forms in slide.findall(".//{*}spTree//{*}AlternateContent"):
        for shape in forms.findall("{*}Choice/{*}sp") + forms.findall("{*}Choice/{*}graphicFrame"):
            forms.addprevious(shape)


def _is_on_slide(shape: Any, deck: Any) -> bool:
    if None in (shape.left, shape.top, shape.width, shape.height, deck.slide_width):
        return True
    is_across = shape.left < deck.slide_width and shape.left + shape.width >= 0
    return bool(is_across and shape.top < deck.slide_height and shape.top + shape.height >= 0)


def _has_text(shape: Any) -> bool:
    return shape.element.find(".//{*}t") is not None


def _shapes(shapes: list[Any], marks: Marks, depth: int) -> Iterator[Piece]:
    check_nesting(depth)
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        role = shape.placeholder_format.type if shape.is_placeholder else None
        element = shape.element
        if element.find("*/{*}cNvPr[@hidden='1']") is not None:
            marks.left_out["hidden_text"] += _has_text(shape)
        elif isinstance(shape, GroupShape):
            yield from _shapes(list(shape.shapes), marks, depth + 1)
        elif shape.has_text_frame:
            kind: BlockKind = "list_item" if role in _BULLETED else "paragraph"
            lines = [] if role in _MARGINAL else text_lines(element, marks)
            yield from (Piece(line, kind) for line in lines)
        elif getattr(shape, "has_table", False):
            yield from _table(shape.table, marks)
        elif (chart := element.find(".//{*}chart")) is not None:
            yield from chart_pieces(parse_xml(shape.part.related_part(link_id(chart)).blob), marks)
        elif (diagram := element.find(".//{*}relIds")) is not None:
            part = shape.part.related_part(link_id(diagram, "dm"))
            yield from diagram_pieces(parse_xml(part.blob), marks)
        elif element.find(".//{*}oleObj") is not None:
            marks.left_out["embedded_objects"] += 1
        elif element.find("{*}blipFill") is not None:
            marks.left_out["pictures"] += is_large(shape.width or 0, shape.height or 0)


def _table(table: Any, marks: Marks) -> list[Piece]:
    rows = [
        [
            (Cell.of(*text_lines(cell._tc, marks)), cell.span_width, cell.span_height)
            for cell in row.cells
            if not cell.is_spanned
        ]
        for row in table.rows
    ]
    return table_pieces(spread(rows))
