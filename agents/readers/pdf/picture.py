"""A page as a picture, with quotes marked where its text can be found."""

import io
import re
import unicodedata
from collections.abc import Iterator

import pypdfium2
import pypdfium2.raw as pdfium
from PIL import Image, ImageChops, ImageDraw

from factdesk.agents.readers.page_request import PageRequest, Quoted
from factdesk.agents.readers.pdf import open_pdf
from factdesk.agents.readers.wrapping import columns
from factdesk.contracts.errors import Unreadable

PIXELS = 1800  # along the longer side
_MARKER = (255, 226, 90)
_AROUND = 110  # pixels above and below the marks, where only they are asked for
_LEAST_MATCH = 10  # columns of text; a shorter match may be chance
_MOST_CHARACTERS = 100_000
_Box = tuple[int, int, int, int]


def picture_of(data: bytes, request: PageRequest) -> bytes:
    """A PNG file."""
    with open_pdf(data) as document:
        if not 1 <= request.number <= len(document):
            raise Unreadable(f"the file has no page {request.number}", code="no_such_page")
        try:
            page = document[request.number - 1]
            bitmap = page.render(scale=PIXELS / max(page.get_size()))
            boxes = list(boxes_of(page, bitmap, request.quotes))
        except pypdfium2.PdfiumError as error:
            raise Unreadable("the page is damaged", code="damaged_file") from error
        picture = bitmap.to_pil().convert("RGB")
    marker = Image.new("RGB", picture.size, "white")
    pen = ImageDraw.Draw(marker)
    for box in boxes:
        pen.rectangle(box, _MARKER)
    picture = ImageChops.multiply(picture, marker)
    if request.only_marked and boxes:
        top, bottom = min(box[1] for box in boxes), max(box[3] for box in boxes)
        top = min(max(top - _AROUND, 0), picture.height - 1)
        picture = picture.crop(
            (0, top, picture.width, min(max(bottom, top) + _AROUND, picture.height))
        )
    saved = io.BytesIO()
    picture.save(saved, "PNG", compress_level=3)
    return saved.getvalue()


def boxes_of(
    page: pypdfium2.PdfPage, bitmap: pypdfium2.PdfBitmap, quotes: tuple[Quoted, ...]
) -> Iterator[_Box]:
    text_page, position = page.get_textpage(), bitmap.get_posconv(page)
    places, letters = [], []
    for index in range(min(text_page.count_chars(), _MOST_CHARACTERS)):
        for letter in _letters(chr(min(pdfium.FPDFText_GetUnicode(text_page, index), 0x10FFFF))):
            places.append(index)
            letters.append(letter)
    for quote in quotes:
        for start, end in _matches(_letters(quote.text), "".join(letters), quote.occurrence):
            last: _Box | None = None
            for index in _with_signs(text_page, places[start], places[end - 1]):
                left, low, right, high = text_page.get_charbox(index, loose=True)
                if right <= left or high <= low:
                    continue
                xs, ys = zip(
                    position.to_bitmap(left, low), position.to_bitmap(right, high), strict=True
                )
                box = min(xs), min(ys), max(xs), max(ys)
                if last and abs(last[3] - box[3]) < 4 and last[0] <= box[0]:
                    box = min(last[2], box[0]), *box[1:]  # the space between is marked too
                yield (last := box)


def _with_signs(text_page: pypdfium2.PdfTextPage, first: int, last: int) -> range:
    while first and chr(pdfium.FPDFText_GetUnicode(text_page, first - 1) % 0x110000) in "$(-−“":
        first -= 1
    while chr(pdfium.FPDFText_GetUnicode(text_page, last + 1) % 0x110000) in "%).。”":
        last += 1
    return range(first, last + 1)


def _letters(text: str) -> str:
    """Spaces, hyphens and signs are what extraction changes."""
    return "".join(each for each in unicodedata.normalize("NFKD", text).lower() if each.isalnum())


def _matches(quote: str, page: str, occurrence: int) -> Iterator[tuple[int, int]]:
    """The whole quote; else its longest parts, which notes' marks, columns or pages have parted."""
    found, at = -1, -1
    for _ in range(occurrence + 1 if quote else 0):
        if (at := page.find(quote, at + 1)) < 0:
            break
        found = at
    if found >= 0:
        yield found, found + len(quote)
        return
    places = [
        [found.span() for found in re.finditer(re.escape(part), page)]
        for part in _parts(quote, page)
    ]
    if places:  # a part may stand in several places; the rarest shows which is meant
        anchor = min(places, key=len)[0][0]
        yield from (min(spans, key=lambda span: abs(span[0] - anchor)) for spans in places)


def _parts(quote: str, page: str) -> Iterator[str]:
    least = min(_LEAST_MATCH, max(columns(quote) // 3, 4))
    start = 0
    while start < len(quote):
        end = start
        while end < len(quote) and quote[start : end + 1] in page:
            end += 1
        is_long = columns(quote[start:end]) >= (
            min(least, 5) if quote[start:end].isdigit() else least
        )
        if is_long:
            yield quote[start:end]
        start = end if is_long else start + 1
