"""What PDFium finds on a page besides characters: lines, filled shapes and pictures, in order."""

import ctypes
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix, PdfPage

from factdesk.agents.readers.pdf import pdfium_calls

_MOST_OBJECTS = 60_000
_MOST_SEGMENTS = 20_000  # more is a map or a chart, with no table to find
_THIN = 3.0  # points; a filled shape so narrow shows as a line
_PALE = 0.88  # a narrow shape so light is shading between two cells
_ON_PAGE = PdfMatrix()
_Sides = ctypes.c_float * 4
Point = tuple[float, float]
Box = tuple[float, float, float, float]  # left, bottom, right, top, as PDF counts them


@dataclass(frozen=True, slots=True)
class Patch:
    box: Box
    order: int  # what is painted later lies on top
    lightness: float | None  # from 0 to 1; None for a picture


@dataclass(slots=True)
class Painted:
    segments: list[tuple[Point, Point]] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)
    # By its address, each text object's order and the matrix of the form that it is in.
    texts: dict[int, tuple[int, PdfMatrix]] = field(default_factory=dict)
    paths: int = 0

    def picture_area(self) -> float:
        boxes = (patch.box for patch in self.patches if patch.lightness is None)
        return sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)


def fill_of(item: Any) -> tuple[float, float]:
    """Lightness and opacity, each from 0 to 1."""
    red, green, blue, alpha = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint()
    if not pdfium.FPDFPageObj_GetFillColor(item, red, green, blue, alpha):
        return 0.0, 1.0
    return (0.3 * red.value + 0.59 * green.value + 0.11 * blue.value) / 255, alpha.value / 255


def bounds_of(address: int, outer: PdfMatrix) -> Box:
    sides, at = _Sides(), ctypes.byref
    pdfium_calls.get_bounds(
        ctypes.c_void_p(address), at(sides), at(sides, 4), at(sides, 8), at(sides, 12)
    )
    box = sides[0], sides[1], sides[2], sides[3]
    return box if outer is _ON_PAGE else outer.on_rect(*box)


def is_in_layer(address: int) -> bool:
    """Whether it is optional content, which may be switched off."""
    for at in range(pdfium_calls.count_marks(ctypes.c_void_p(address))):
        mark = pdfium.FPDFPageObj_GetMark(pdfium_calls.page_object(address), at)
        name, size = (ctypes.c_ushort * 3)(), ctypes.c_ulong()
        pdfium.FPDFPageObjMark_GetName(mark, name, 6, size)
        if bytes(name) == "OC\0".encode("utf-16-le"):
            return True
    return False


def painted_on(source: PdfPage) -> Painted:
    painted = Painted()
    count = min(pdfium.FPDFPage_CountObjects(source), _MOST_OBJECTS)
    page, pointer = pdfium_calls.pointer_to(source.raw), ctypes.c_void_p()
    waiting = [(pdfium_calls.get_page_object(page, at), _ON_PAGE) for at in reversed(range(count))]
    own = pdfium.FS_MATRIX()
    for order in range(_MOST_OBJECTS):
        if not waiting:
            break
        address, outer = waiting.pop()
        pointer.value = address
        kind = pdfium_calls.get_type(pointer)
        if kind == pdfium.FPDF_PAGEOBJ_TEXT:
            painted.texts[address] = order, outer
        elif pdfium.FPDFPageObj_GetMatrix(item := pdfium_calls.page_object(address), own):
            matrix = PdfMatrix.from_raw(own).multiply(outer)
            if kind == pdfium.FPDF_PAGEOBJ_FORM:
                inner = range(min(pdfium.FPDFFormObj_CountObjects(item), _MOST_OBJECTS))
                waiting += [
                    (pdfium_calls.get_form_object(pointer, ctypes.c_ulong(at)), matrix)
                    for at in reversed(inner)
                ]
            elif kind == pdfium.FPDF_PAGEOBJ_IMAGE:
                painted.patches.append(Patch(matrix.on_rect(0, 0, 1, 1), order, None))
            elif kind == pdfium.FPDF_PAGEOBJ_PATH and painted.paths < _MOST_SEGMENTS:
                _add_path(painted, item, matrix, order)
    return painted


def _add_path(painted: Painted, item: Any, matrix: PdfMatrix, order: int) -> None:
    x, y, fill, stroke = ctypes.c_float(), ctypes.c_float(), ctypes.c_int(), ctypes.c_int()
    painted.paths += 1
    pdfium.FPDFPath_GetDrawMode(item, fill, stroke)
    shapes: list[list[Point]] = []
    for at in range(min(pdfium.FPDFPath_CountSegments(item), _MOST_SEGMENTS)):
        segment = pdfium.FPDFPath_GetPathSegment(item, at)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        if not shapes or pdfium.FPDFPathSegment_GetType(segment) != pdfium.FPDF_SEGMENT_LINETO:
            shapes.append([])
        shapes[-1].append(matrix.on_point(x.value, y.value))
    lightness = fill_of(item)[0]
    boxes = [_box(shape) for shape in shapes]
    if any(len(shape) < 3 for shape in shapes):  # it has curves, and counts as a whole
        boxes.append(_box([point for shape in shapes for point in shape]))
    for shape, box in zip([*shapes, []], boxes, strict=False):
        across = min(box[2] - box[0], box[3] - box[1])
        if stroke.value or (across < _THIN and (lightness < _PALE or across < 1)):
            painted.segments += pairwise(shape)
        if fill.value and across >= _THIN:
            painted.patches.append(Patch(box, order, lightness))


def _box(points: list[Point]) -> Box:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)
