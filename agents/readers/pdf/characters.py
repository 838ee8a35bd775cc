"""PDFium's characters become words, each with its place and its type."""

import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfTextPage

from factdesk.agents.readers.marks import Mark
from factdesk.agents.readers.pdf.geometry import Run
from factdesk.agents.readers.pdf.painted import Box, Point, address_of, fill_of

_BOLD = re.compile(rb"bold|black|heavy|demi|-medi(?!um)|cmbx", re.IGNORECASE)
_ACCENTS = dict(
    zip("´¨ˆ˜˘ˇ¸˚˝", "\u0301\u0308\u0302\u0303\u0306\u030c\u0327\u030a\u030b", strict=True)
)
_LINE_END_HYPHEN = 2  # PDFium's code for one
_ITALIC = re.compile(rb"ital|obli", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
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
    handle, found = text_page.raw, Words()
    styles, styler = found.styles, _Styler(handle)
    rect, x, y = pdfium.FS_RECTF(), ctypes.c_double(), ctypes.c_double()
    spaced, mark = True, Mark.NONE
    for index in range(text_page.count_chars()):
        character = _character(pdfium.FPDFText_GetUnicode(handle, index))
        if character.isspace():
            spaced = spaced or character not in "\r\n"  # PDFium breaks the line at a superscript
            continue
        item = pdfium.FPDFText_GetTextObject(handle, index)
        address = address_of(item)
        style = styles.get(address) or styles.setdefault(address, styler.style_at(index, item))
        pdfium.FPDFText_GetCharOrigin(handle, index, x, y)
        if not (box[0] - 5 <= x.value <= box[2] + 5 and box[1] - 5 <= y.value <= box[3] + 5):
            continue
        if style.turns is None:
            found.has_slanting = True
            continue
        pdfium.FPDFText_GetLooseCharBox(handle, index, rect)
        left, base = upright((x.value, y.value), style.turns, box)
        corner = (rect.right, rect.top) if style.turns < 2 else (rect.left, rect.bottom)
        right = max(upright(corner, style.turns, box)[0], left)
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
            and (word.size, word.bold, word.mark) == (style.size, style.bold, mark)
            and abs(word.base - base) < 0.15 * style.size
            and -style.size < left - word.right < 0.25 * style.size
        ):
            word.text += character
            word.right = max(word.right, right)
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
        self._handle = handle
        self._matrix, self._name = pdfium.FS_MATRIX(), ctypes.create_string_buffer(256)
        self._known: dict[tuple[object, ...], Style] = {}

    def style_at(self, index: int, item: Any) -> Style:
        handle, matrix = self._handle, self._matrix
        pdfium.FPDFText_GetMatrix(handle, index, matrix)
        pdfium.FPDFText_GetFontInfo(handle, index, self._name, len(self._name), None)
        key = (
            self._name.value,
            pdfium.FPDFText_GetFontSize(handle, index),
            (matrix.a, matrix.b, matrix.c, matrix.d),
            pdfium.FPDFTextObj_GetTextRenderMode(item) if item else None,
            fill_of(item),
        )
        return self._known.get(key) or self._known.setdefault(key, _style(*key))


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
