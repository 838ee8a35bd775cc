"""What PDFium finds on a page: characters, ruling lines and pictures."""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix, PdfPage

from factdesk.agents.readers.pdf.geometry import Page, Rule, Run, stretches, untangled

_BOLD = re.compile(rb"bold|black|heavy|demi|-medi(?!um)|cmbx", re.IGNORECASE)
_ACCENTS = dict(
    zip("´¨ˆ˜˘ˇ¸˚˝", "\u0301\u0308\u0302\u0303\u0306\u030c\u0327\u030a\u030b", strict=True)
)
_LINE_END_HYPHEN = 2  # PDFium's code for one
_MOST_DRAWN_OBJECTS = 20_000  # more is a map or a chart, with no table to find
_LEAST_SIDEWAYS_WORDS = 40  # fewer are a stamp in the margin or the label of an axis
_SNAP = 2.0
Point = tuple[float, float]


@dataclass(frozen=True, slots=True)
class _Style:
    size: float
    bold: bool
    turns: int | None  # quarter turns of the baseline; None for a slanting watermark
    invisible: bool  # laid over a scan by an OCR program


def pages_of(source: PdfPage, number: int) -> list[Page]:
    """One for each direction in which much text runs: a table may lie sideways."""
    box = source.get_bbox()
    by_turns, invisible = _words(source, box)
    most = max(map(len, by_turns.values()), default=0)
    segments = list(_segments(source)) if most else []
    pages = []
    for turns, words in sorted(by_turns.items()):
        if len(words) == most or len(words) >= _LEAST_SIDEWAYS_WORDS:
            width, height = box[2] - box[0], box[3] - box[1]
            page = Page(
                number,
                *((height, width) if turns % 2 else (width, height)),
                untangled(stretches(words, 1.5)),
            )
            page.ocr = invisible
            _add_rules(
                page, [(_upright(a, turns, box), _upright(b, turns, box)) for a, b in segments]
            )
            pages.append(page)
    return pages


def is_picture(source: PdfPage, *, blank: bool) -> bool:
    """Whether pictures fill the page. If it is blank, any picture or outlined text counts."""
    width, height = source.get_size()
    area, paths = 0.0, 0
    for item, matrix in _objects(source):
        kind = pdfium.FPDFPageObj_GetType(item)
        if kind == pdfium.FPDF_PAGEOBJ_IMAGE:
            area += abs(matrix.a * matrix.d - matrix.b * matrix.c)
        paths += kind == pdfium.FPDF_PAGEOBJ_PATH
    return area > (0.02 if blank else 0.6) * width * height or (blank and paths > 100)


def _upright(point: Point, turns: int, box: tuple[float, ...]) -> Point:
    (x, y), (left, bottom, right, top) = point, box
    if turns == 0:
        return x - left, top - y
    if turns == 1:
        return y - bottom, x - left
    return (right - x, y - bottom) if turns == 2 else (top - y, right - x)


def _words(source: PdfPage, box: tuple[float, ...]) -> tuple[dict[int, list[Run]], bool]:
    text_page = source.get_textpage()
    handle = text_page.raw
    words: defaultdict[int, list[Run]] = defaultdict(list)
    styles: dict[int | None, _Style] = {}
    rect, x, y = pdfium.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    spaced = True
    for index in range(text_page.count_chars()):
        character = _character(pdfium.FPDFText_GetUnicode(handle, index))
        if character.isspace():
            spaced = spaced or character not in "\r\n"  # PDFium breaks the line at a superscript
            continue
        item = pdfium.FPDFText_GetTextObject(handle, index)
        address = ctypes.addressof(item.contents) if item else None
        style = styles.get(address) or styles.setdefault(address, _style(handle, index, item))
        pdfium.FPDFText_GetCharOrigin(handle, index, x, y)
        on_page = box[0] - 5 <= x.value <= box[2] + 5 and box[1] - 5 <= y.value <= box[3] + 5
        if style.turns is None or not on_page:
            continue
        pdfium.FPDFText_GetLooseCharBox(handle, index, rect)
        left, base = _upright((x.value, y.value), style.turns, box)
        corner = (rect.right, rect.top) if style.turns < 2 else (rect.left, rect.bottom)
        right = max(_upright(corner, style.turns, box)[0], left)
        line = words[style.turns]
        word = line[-1] if line else None
        if character in _ACCENTS and _put_accent(line[-12:], character, (left + right) / 2, base):
            spaced = False
            continue
        if word and word.text[-1] in _ACCENTS and left < word.right - 0.1 * style.size:
            word.text, character = word.text[:-1], character + _ACCENTS[word.text[-1]]
        if (
            word
            and not spaced
            and (word.size, word.bold) == (style.size, style.bold)
            and abs(word.base - base) < 0.15 * style.size
            and -style.size < left - word.right < 0.25 * style.size
        ):
            word.text += character
            word.right = max(word.right, right)
        else:
            line.append(Run(character, left, right, base, style.size, style.bold, spaced))
        spaced = False
    text_page.close()
    for word in (word for line in words.values() for word in line if not word.text.isascii()):
        word.text = word.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return words, sum(style.invisible for style in styles.values()) > len(styles) / 2


def _put_accent(words: list[Run], accent: str, x: float, base: float) -> bool:
    """TeX draws an accent apart from its letter, before it or (as PDFium sorts them) after."""
    for word in words:
        if word.left < x < word.right and abs(word.base - base) < word.size / 2:
            at = int((x - word.left) / (word.right - word.left) * len(word.text))
            nearest = sorted(range(len(word.text)), key=lambda place: abs(place - at))[:3]
            for place in nearest:
                letter = unicodedata.normalize("NFC", word.text[place] + _ACCENTS[accent])
                if len(letter) == 1:
                    word.text = word.text[:place] + letter + word.text[place + 1 :]
                    return True
    return False


def _character(code: int) -> str:
    if code == _LINE_END_HYPHEN or code in (0xAD, 0xFFFE):
        return "-"
    if code > 0x10FFFF or (code < 32 and code not in (9, 10, 13)):
        return "\ufffd"
    # Some fonts map 人 and 一 to the radicals that look the same, which no search would find.
    return unicodedata.normalize("NFKC", chr(code)) if 0x2E80 <= code <= 0x2FDF else chr(code)


def _style(handle: Any, index: int, item: Any) -> _Style:
    matrix, name = pdfium.FS_MATRIX(), ctypes.create_string_buffer(256)
    pdfium.FPDFText_GetMatrix(handle, index, matrix)
    pdfium.FPDFText_GetFontInfo(handle, index, name, len(name), None)
    size = abs(pdfium.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
    turns = math.atan2(matrix.b, matrix.a) / (math.pi / 2)
    mode = pdfium.FPDFTextObj_GetTextRenderMode(item) if item else None
    return _Style(
        size=max(round(size, 1), 1.0),
        bold=bool(_BOLD.search(name.value)) or mode == pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE,
        turns=round(turns) % 4 if abs(turns - round(turns)) < 0.1 else None,
        invisible=mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE,
    )


def _objects(source: PdfPage) -> Iterator[tuple[Any, PdfMatrix]]:
    """Everything but text, with the matrix that puts it on the page."""
    count = min(pdfium.FPDFPage_CountObjects(source), _MOST_DRAWN_OBJECTS)
    waiting = [(pdfium.FPDFPage_GetObject(source, at), PdfMatrix()) for at in range(count)]
    own = pdfium.FS_MATRIX()
    for item, outer in waiting:
        kind = pdfium.FPDFPageObj_GetType(item)
        if kind == pdfium.FPDF_PAGEOBJ_TEXT or not pdfium.FPDFPageObj_GetMatrix(item, own):
            continue
        matrix = PdfMatrix.from_raw(own).multiply(outer)
        if kind != pdfium.FPDF_PAGEOBJ_FORM:
            yield item, matrix
        elif len(waiting) < _MOST_DRAWN_OBJECTS:
            inner = range(pdfium.FPDFFormObj_CountObjects(item))
            waiting += [(pdfium.FPDFFormObj_GetObject(item, at), matrix) for at in inner]


def _segments(source: PdfPage) -> Iterator[tuple[Point, Point]]:
    """Stroked straight lines, and filled shapes so thin that they show as lines."""
    x, y, fill, stroke = ctypes.c_float(), ctypes.c_float(), ctypes.c_int(), ctypes.c_int()
    for item, matrix in _objects(source):
        if not pdfium.FPDFPath_GetDrawMode(item, fill, stroke):
            continue
        shapes: list[list[Point]] = []
        for at in range(min(pdfium.FPDFPath_CountSegments(item), _MOST_DRAWN_OBJECTS)):
            segment = pdfium.FPDFPath_GetPathSegment(item, at)
            pdfium.FPDFPathSegment_GetPoint(segment, x, y)
            if not shapes or pdfium.FPDFPathSegment_GetType(segment) != pdfium.FPDF_SEGMENT_LINETO:
                shapes.append([])
            shapes[-1].append(matrix.on_point(x.value, y.value))
        for shape in shapes:
            xs, ys = zip(*shape, strict=True)
            if stroke.value or min(max(xs) - min(xs), max(ys) - min(ys)) < 3:
                yield from pairwise(shape)


def _add_rules(page: Page, segments: list[tuple[Point, Point]]) -> None:
    across, down = [], []
    for (x0, y0), (x1, y1) in segments:
        if abs(y0 - y1) < 1 and abs(x0 - x1) > _SNAP:
            across.append(Rule(y0, min(x0, x1), max(x0, x1)))
        elif abs(x0 - x1) < 1 and abs(y0 - y1) > _SNAP:
            down.append(Rule(x0, min(y0, y1), max(y0, y1)))
    page.across, page.down = _merged(across), _merged(down)


def _merged(rules: list[Rule]) -> list[Rule]:
    at = -math.inf
    for rule in sorted(rules, key=lambda rule: rule.at):
        at = rule.at = at if rule.at - at < 1.5 * _SNAP else rule.at
    merged: list[Rule] = []
    for rule in sorted(rules, key=lambda rule: (rule.at, rule.start)):
        if merged and merged[-1].at == rule.at and rule.start <= merged[-1].end + _SNAP:
            merged[-1].end = max(merged[-1].end, rule.end)
        else:
            merged.append(rule)
    return merged
