"""PDFium's characters become words, each with its place and its type."""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfTextPage

from factdesk.agents.readers.marks import Mark
from factdesk.agents.readers.pdf import pdfium_calls
from factdesk.agents.readers.pdf.geometry import Run
from factdesk.agents.readers.pdf.graphics import Box, Point, fill_of

_BOLD = re.compile(rb"bold|black|heavy|demi|-medi(?!um)|cmbx", re.IGNORECASE)
_ACCENTS = dict(
    zip("´¨ˆ˜˘ˇ¸˚˝", "\u0301\u0308\u0302\u0303\u0306\u030c\u0327\u030a\u030b", strict=True)
)
_LINE_END_HYPHEN = 2  # PDFium's code for one
_ITALIC = re.compile(rb"ital|obli", re.IGNORECASE)


@dataclass(frozen=True, slots=True, eq=False)
class Style:
    size: float
    bold: bool
    italic: bool
    turns: int | None  # quarter turns of the baseline; None for slanting text
    invisible: bool  # as an OCR program lays it over a scan
    lightness: float  # as it would show on white paper


@dataclass(slots=True)
class Words:
    by_turns: defaultdict[int, list[Run]] = field(default_factory=lambda: defaultdict(list))
    styles: dict[int, Style] = field(default_factory=dict)  # by the address of the text object
    has_slanting: bool = False


# Says how a character is marked, from its text object's address, its box, and its upright place.
Judge = Callable[[int, Box, Run], Mark]


def words_on(text_page: PdfTextPage, box: Box, judge: Judge | None = None) -> Words:
    handle, found = pdfium_calls.pointer_to(text_page.raw), Words()
    styles, style_at = found.styles, _Styler(text_page.raw).style_at
    rect, x, y = pdfium.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    into_rect, into_x, into_y = map(ctypes.byref, (rect, x, y))
    least_x, least_y, most_x, most_y = box[0] - 5, box[1] - 5, box[2] + 5, box[3] + 5
    spaced, mark = True, Mark.NONE
    for index in range(text_page.count_chars()):
        character = _character(pdfium_calls.get_unicode(handle, index))
        if character.isspace():
            spaced = spaced or character not in "\r\n"  # PDFium breaks the line at a superscript
            continue
        address = pdfium_calls.get_text_object(handle, index) or 0
        if (style := styles.get(address)) is None:
            style = styles[address] = style_at(index, address)
        pdfium_calls.get_char_origin(handle, index, into_x, into_y)
        origin_x, origin_y = x.value, y.value
        if not (least_x <= origin_x <= most_x and least_y <= origin_y <= most_y):
            continue
        if style.turns is None:
            found.has_slanting = True
            continue
        pdfium_calls.get_loose_char_box(handle, index, into_rect)
        if style.turns == 0:
            left, base, right = origin_x - box[0], box[3] - origin_y, rect.right - box[0]
        else:
            left, base = upright((origin_x, origin_y), style.turns, box)
            corner = (rect.right, rect.top) if style.turns < 2 else (rect.left, rect.bottom)
            right = upright(corner, style.turns, box)[0]
        if right < left:
            right = left
        if judge:
            place = Run(character, left, right, base, style.size)
            mark = judge(address, (rect.left, rect.bottom, rect.right, rect.top), place)
        line = found.by_turns[style.turns]
        word = line[-1] if line else None
        if character in _ACCENTS and _put_accent(line[-12:], character, (left + right) / 2, base):
            spaced = False
            continue
        if word and word.text[-1] in _ACCENTS and left < word.right - 0.1 * style.size:
            word.text, character = word.text[:-1], character + _ACCENTS[word.text[-1]]
        if (
            word
            and not spaced
            and word.size == style.size
            and word.bold == style.bold
            and word.mark is mark
            and abs(word.base - base) < 0.15 * style.size
            and -style.size < left - word.right < 0.25 * style.size
        ):
            word.text += character
            if right > word.right:
                word.right = right
        else:
            word = Run(character, left, right, base, style.size, style.bold, spaced, mark=mark)
            word.italic, word.lightness = style.italic, style.lightness
            line.append(word)
        spaced = False
    for line in found.by_turns.values():
        for word in (word for word in line if not word.text.isascii()):
            word.text = word.text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return found


def upright(point: Point, turns: int, box: Box) -> Point:
    (x, y), (left, bottom, right, top) = point, box
    if turns == 0:
        return x - left, top - y
    if turns == 1:
        return y - bottom, x - left
    return (right - x, y - bottom) if turns == 2 else (top - y, right - x)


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


@lru_cache(maxsize=8192)
def _character(code: int) -> str:
    if code == _LINE_END_HYPHEN or code in (0xAD, 0xFFFE):
        return "-"
    if code > 0x10FFFF or (code < 32 and code not in (9, 10, 13)):
        return "\ufffd"
    # Some fonts map 人 and 一 to the radicals that look the same, which no search would find.
    return unicodedata.normalize("NFKC", chr(code)) if 0x2E80 <= code <= 0x2FDF else chr(code)


class _Styler:
    """Some programs make a text object of each letter, so what they share is looked up once."""

    def __init__(self, handle: Any) -> None:
        self._handle, self._page = handle, pdfium_calls.pointer_to(handle)
        self._item = ctypes.c_void_p()
        # Red, green, blue and alpha, then the matrix: four bytes each, compared at one go.
        self._read = ctypes.create_string_buffer(40)
        *self._into_color, self._into_matrix = (
            ctypes.byref(self._read, at) for at in range(0, 20, 4)
        )
        self._known: dict[tuple[object, ...], Style] = {}

    def style_at(self, index: int, address: int) -> Style:
        page, item = self._page, self._item
        item.value = address
        pdfium_calls.get_char_matrix(page, index, self._into_matrix)
        key = (
            pdfium_calls.get_font(item),
            pdfium_calls.get_font_size(page, index),
            pdfium_calls.get_render_mode(item),
            pdfium_calls.get_fill_color(item, *self._into_color),
            self._read.raw[:32],  # without the shift, which is each letter's own
        )
        return self._known.get(key) or self._known.setdefault(key, self._look_up(index, address))

    def _look_up(self, index: int, address: int) -> Style:
        handle, item = self._handle, pdfium_calls.page_object(address)
        matrix, name = pdfium.FS_MATRIX(), ctypes.create_string_buffer(256)
        pdfium.FPDFText_GetMatrix(handle, index, matrix)
        pdfium.FPDFText_GetFontInfo(handle, index, name, len(name), None)
        return _style(
            name.value,
            pdfium.FPDFText_GetFontSize(handle, index),
            (matrix.a, matrix.b, matrix.c, matrix.d),
            pdfium.FPDFTextObj_GetTextRenderMode(item) if item else None,
            fill_of(item),
        )


def _style(
    font: bytes, size: float, matrix: Box, mode: int | None, fill: tuple[float, float]
) -> Style:
    (a, b, c, d), (lightness, opacity) = matrix, fill
    turns = math.atan2(b, a) / (math.pi / 2)
    return Style(
        size=max(round(abs(size) * math.hypot(c, d), 1), 1.0),
        bold=bool(_BOLD.search(font)) or mode == pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE,
        italic=bool(_ITALIC.search(font)),
        turns=round(turns) % 4 if abs(turns - round(turns)) < 0.1 else None,
        invisible=mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE,
        lightness=round(1 - (1 - lightness) * opacity, 2),
    )
