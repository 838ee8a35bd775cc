"""Finds what is drawn beside a caption on a page, with the words that belong to the drawing."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium
from PIL import Image

from factdesk.agents.readers.figures import caption_label, side_of_figure
from factdesk.agents.readers.page_request import PageRequest, Quoted
from factdesk.agents.readers.pdf import open_pdf
from factdesk.agents.readers.pdf.picture import boxes_of

# All in pixels of a page that is drawn this large. On A4 a line of text is about 35 high.
_PAGE_PIXELS = 2400
_PARTS_APART = 70  # at most, between the parts of one drawing
_FROM_CAPTION = 200
_LABELS_APART = 45  # of an axis's numbers and its name
_SMALLEST = 80  # a rule or a bullet is no figure
_MARGIN = 8
_MOST_OBJECTS = 20_000


class _Box(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    def is_near(self, other: "_Box", across: int, down: int) -> bool:
        apart = max(self.left - other.right, other.left - self.right)
        return apart <= across and max(self.top - other.bottom, other.top - self.bottom) <= down


def figure_on_page(data: bytes, request: PageRequest) -> Image.Image | None:
    with open_pdf(data) as document:
        page = document[request.number - 1]
        bitmap = page.render(scale=_PAGE_PIXELS / max(page.get_size()))
        letters = [_Box(*each) for each in boxes_of(page, bitmap, (Quoted(request.caption),))]
        if not letters:
            return None
        caption, (drawn, lines) = _around(letters), _contents(page, bitmap)
        others = [
            box for box, text in lines if caption_label(text) and not box.is_near(caption, 0, -1)
        ]
        above, below = (list(_turns(caption, drawn, others, up=up)) for up in (True, False))
        if not (side := side_of_figure(len(above), len(below))):
            return None
        drawing = (above if side == "before" else below)[0]
        words = [box for box, _ in lines if box not in others and not box.is_near(caption, 0, -1)]
        left, top, right, bottom = _with_labels(drawing, caption, words)
        whole: Image.Image = bitmap.to_pil().convert("RGB")
    if side == "before":
        top, bottom = max(top - _MARGIN, 0), min(bottom + _MARGIN, caption.top)
    else:
        top, bottom = max(top - _MARGIN, caption.bottom), min(bottom + _MARGIN, whole.height)
    return whole.crop((max(left - _MARGIN, 0), top, min(right + _MARGIN, whole.width), bottom))


def _contents(
    page: pypdfium2.PdfPage, bitmap: pypdfium2.PdfBitmap
) -> tuple[list[_Box], list[tuple[_Box, str]]]:
    """Where something is drawn, and each stretch of text."""
    position, text_page = bitmap.get_posconv(page), page.get_textpage()

    def box(left: float, low: float, right: float, high: float) -> _Box:
        (a, b), (c, d) = position.to_bitmap(left, low), position.to_bitmap(right, high)
        return _Box(min(a, c), min(b, d), max(a, c), max(b, d))

    objects = zip(page.get_objects(max_depth=1), range(_MOST_OBJECTS), strict=False)
    drawn = [
        box(*each.get_bounds()) for each, _ in objects if each.type != pdfium.FPDF_PAGEOBJ_TEXT
    ]
    areas = map(text_page.get_rect, range(min(text_page.count_rects(), _MOST_OBJECTS)))
    return drawn, [(box(*area), text_page.get_text_bounded(*area)) for area in areas]


def _turns(caption: _Box, drawn: list[_Box], captions: list[_Box], *, up: bool) -> Iterator[_Box]:
    """Going up or down from it: a drawing, a caption, a drawing, for as long as they take turns."""

    def distance(start: _Box, box: _Box) -> int:
        return start.top - box.bottom if up else box.top - start.bottom

    def next_caption(start: _Box) -> _Box | None:
        ahead = (
            c for c in captions if c.is_near(start, 0, _PAGE_PIXELS) and distance(start, c) >= 0
        )
        return min(ahead, key=lambda each: distance(start, each), default=None)

    start: _Box | None = caption
    while start:
        limit = distance(start, bound) if (bound := next_caption(start)) else _PAGE_PIXELS
        within = [each for each in drawn if -_MARGIN <= distance(start, each) < limit]
        if (drawing := _drawing(start, within)) is None:
            return
        yield drawing
        if start := next_caption(drawing):
            yield start


def _drawing(caption: _Box, drawn: list[_Box]) -> _Box | None:
    """The nearest to the caption, with all that hangs together with it."""
    near = [each for each in drawn if each.is_near(caption, 0, _FROM_CAPTION)]
    if not near:
        return None
    # Panels side by side need not touch; what reaches far beyond the drawing is a rule of the page.
    whole = _around(near)
    while more := [
        each
        for each in drawn
        if each.is_near(whole, _MARGIN if _is_beside(each, caption) else _PARTS_APART, _PARTS_APART)
        and _around([whole, each]) != whole
        and (each.bottom - each.top > _MARGIN or each.width <= whole.width + _PARTS_APART)
    ]:
        whole = _around([whole, *more])
    return whole if min(whole.width, whole.bottom - whole.top) >= _SMALLEST else None


def _is_beside(box: _Box, caption: _Box) -> bool:
    """Perhaps in another column."""
    return box.left > caption.right or box.right < caption.left


def _with_labels(drawing: _Box, caption: _Box, words: list[_Box]) -> _Box:
    """All between it and its caption, and short texts close to it. Running text is not short."""
    top, bottom = min(drawing.top, caption.bottom), max(drawing.bottom, caption.top)
    between = _Box(drawing.left, top, drawing.right, bottom)
    whole = _around([drawing, *(each for each in words if each.is_near(between, 0, 0))])
    running = [each for each in words if each.width > 0.6 * max(drawing.width, caption.width)]
    for _ in range(2):
        close = (each for each in words if each.is_near(whole, _LABELS_APART, _LABELS_APART))
        # A paragraph's short last line follows a long one.
        labels = [each for each in close if not any(each.is_near(r, 0, 20) for r in running)]
        whole = _around([whole, *labels])
    return whole


def _around(boxes: Iterable[_Box]) -> _Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return _Box(min(lefts), min(tops), max(rights), max(bottoms))
