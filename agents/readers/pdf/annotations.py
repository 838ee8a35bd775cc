"""What was added to a page afterwards: answers in a form, typed text, strokes and covers."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfPage

from factdesk.agents.readers.pdf.graphics import Box, Point

_MOST = 5000
_UNSHOWN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD = 1 << 13  # a field that shows dots
_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_TYPED = (
    pdfium.FPDF_FORMFIELD_TEXTFIELD,
    pdfium.FPDF_FORMFIELD_COMBOBOX,
    pdfium.FPDF_FORMFIELD_LISTBOX,
)
_COVERING = (
    pdfium.FPDF_ANNOT_SQUARE,
    pdfium.FPDF_ANNOT_CIRCLE,
    pdfium.FPDF_ANNOT_POLYGON,
    pdfium.FPDF_ANNOT_INK,
    pdfium.FPDF_ANNOT_STAMP,
    pdfium.FPDF_ANNOT_REDACT,
    pdfium.FPDF_ANNOT_FREETEXT,
)


@dataclass(slots=True)
class Annotations:
    answers: list[tuple[Box, str]] = field(default_factory=list)
    strokes: list[tuple[Point, Point]] = field(default_factory=list)
    covers: list[Box] = field(default_factory=list)  # which may be opaque
    has_comments: bool = False


def annotations_on(source: PdfPage) -> Annotations:
    found = Annotations()
    for at in range(min(pdfium.FPDFPage_GetAnnotCount(source), _MOST)):
        if annotation := pdfium.FPDFPage_GetAnnot(source, at):
            if not pdfium.FPDFAnnot_GetFlags(annotation) & _UNSHOWN:
                _add(found, annotation, source.formenv)
            pdfium.FPDFPage_CloseAnnot(annotation)
    return found


def _add(found: Annotations, annotation: Any, form: Any) -> None:
    kind, rect = pdfium.FPDFAnnot_GetSubtype(annotation), pdfium.FS_RECTF()
    if kind in (pdfium.FPDF_ANNOT_LINK, pdfium.FPDF_ANNOT_POPUP):
        return
    pdfium.FPDFAnnot_GetRect(annotation, rect)
    (left, right), (bottom, top) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
    box = left, bottom, right, top
    said = _text(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
    if kind in _COVERING:
        found.covers.append(box)
    if kind == pdfium.FPDF_ANNOT_WIDGET:
        if answer := _answer(annotation, form) if form else "":
            found.answers.append((box, answer))
    elif kind == pdfium.FPDF_ANNOT_FREETEXT:
        found.answers += [(box, said)] if said else []
    elif kind == pdfium.FPDF_ANNOT_STRIKEOUT:
        quad = pdfium.FS_QUADPOINTSF()
        for at in range(min(pdfium.FPDFAnnot_CountAttachmentPoints(annotation), _MOST)):
            pdfium.FPDFAnnot_GetAttachmentPoints(annotation, at, quad)
            xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
            found.strokes.append(((min(xs), sum(ys) / 4), (max(xs), sum(ys) / 4)))
    elif said:
        found.has_comments = True


def _answer(annotation: Any, form: Any) -> str:
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in _TICKED:
        return "☑" if pdfium.FPDFAnnot_IsChecked(form, annotation) else "☐"
    if kind not in _TYPED or pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD:
        return ""
    # A list stores a code for each choice, and shows its label.
    chosen = [
        _text(pdfium.FPDFAnnot_GetOptionLabel, form, annotation, at)
        for at in range(min(pdfium.FPDFAnnot_GetOptionCount(form, annotation), _MOST))
        if pdfium.FPDFAnnot_IsOptionSelected(form, annotation, at)
    ]
    return ", ".join(chosen) or _text(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation)


def _text(call: Callable[..., int], *arguments: Any) -> str:
    size = call(*arguments, None, 0)
    buffer = (ctypes.c_ushort * (size // 2 + 1))()
    call(*arguments, buffer, size)
    return " ".join(bytes(buffer).decode("utf-16-le", "replace").replace("\0", "").split())
