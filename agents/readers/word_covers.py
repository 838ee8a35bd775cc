"""The paragraphs and text boxes of a Word document that a shape in front of them covers.

A file does not say where its lines fall. So a paragraph is given the most room that it could take,
and is covered only if a shape hides all of that. A shape that may hide less is counted.
"""

import math
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from lxml.etree import _Element as Element

from factdesk.agents.readers.covers import Box, Cover, cover_of
from factdesk.agents.readers.packages import local_name
from factdesk.agents.readers.word_numbering import attribute, setting
from factdesk.agents.readers.word_runs import Styles, is_on

_POINT, _TWIP = 12_700, 635  # in EMU
_TALLEST_LINE, _WIDEST_LETTERS, _NARROWEST_LETTERS = 1.35, 0.7, 0.4  # times the size of the type
_BEARING = 2 * _POINT  # so much of a line's edge may show, and no letter can be read
_THINNEST = 6 * _POINT  # a thinner shape is a rule
_MOST_SHAPES, _MOST_PARAGRAPHS = 100, 100  # of one paragraph; under one shape


@dataclass(slots=True)
class Covered:
    elements: set[Element] = field(default_factory=set)  # paragraphs, and the anchors of shapes
    doubts: int = 0


@dataclass(frozen=True, slots=True)
class _Section:
    margin: float
    width: float  # of the text
    pitch: float  # of the grid that lines snap to, as they do in most Chinese documents
    has_columns: bool


@dataclass(frozen=True, slots=True)
class _Shape:
    anchor: Element
    box: Box  # across from the left margin, and down from `origin`
    origin: str  # "paragraph", "page"
    cover: Cover | None


def find_covered(document: Element, styles: Styles, path_of: Callable[[str], str]) -> Covered:
    found, section = Covered(), _section(None)
    # A section's settings stand at its end.
    for element in reversed(document.findall("{*}body/*")):
        if (ending := next(element.iter("{*}sectPr"), None)) is not None:
            section = _section(ending)
        if local_name(element) != "p":
            continue
        anchors = (a for a in element.iter("{*}anchor") if next(a.iterancestors("{*}p")) is element)
        placed = (_shape(each, section, path_of) for each in islice(anchors, _MOST_SHAPES))
        shapes = sorted(filter(None, placed), key=_layer)
        for at, shape in enumerate(shapes):
            if cover := shape.cover:
                under = (each for each in shapes[:at] if each.origin == shape.origin)
                found.elements.update(each.anchor for each in under if cover.hides(each.box))
                if _layer(shape)[0] and shape.anchor.find("{*}wrapNone") is not None:
                    _lay_over_text(shape, cover, element, section, styles, found)
    return found


def _lay_over_text(
    shape: _Shape, cover: Cover, first: Element, section: _Section, styles: Styles, found: Covered
) -> None:
    xs, ys = [c.real for c in shape.box.corners()], [c.imag for c in shape.box.corners()]
    if min(shape.box.width, shape.box.height) < _THINNEST or max(xs) <= 0:
        return
    if shape.origin != "paragraph" or section.has_columns:
        found.doubts += bool(_text(first).strip()) and min(xs) < section.width
        return
    least_top = most_top = 0.0
    is_in_doubt = False
    for paragraph in islice(_on_the_page(first), _MOST_PARAGRAPHS):
        least, most = _room(paragraph, section, styles)
        if _text(paragraph).strip():
            top, height = least_top + _BEARING, most_top + most.imag - least_top - 2 * _BEARING
            if cover.hides(Box.at(_BEARING, top, most.real - 2 * _BEARING, height)):
                found.elements.add(paragraph)
            elif min(xs) < least.real and min(ys) < least_top + least.imag:
                is_in_doubt |= max(ys) > most_top + _THINNEST
        least_top, most_top = least_top + least.imag, most_top + most.imag
    found.doubts += is_in_doubt


def _on_the_page(first: Element) -> Iterator[Element]:
    """It and the paragraphs after it, up to whatever has no known height or begins a page."""
    each: Element | None = first
    while each is not None and local_name(each) == "p":
        if any(attribute(mark, "type") for mark in each.iter("{*}br")):
            return
        if next(each.iter("{*}inline", "{*}object", "{*}oMath", "{*}sectPr"), None) is not None:
            return
        begins_page = next(each.iter("{*}lastRenderedPageBreak", "{*}pageBreakBefore"), None)
        if each is not first and begins_page is not None:
            return
        yield each
        each = each.getnext()


def _room(paragraph: Element, section: _Section, styles: Styles) -> tuple[complex, complex]:
    """The least and the most that it can take, each as `width + height·i`."""
    style = setting(paragraph, "pPr", "pStyle")
    sources = [paragraph, *styles.chain(style), *styles.defaults]

    def given(name: str, key: str) -> str:
        each = (source.find(f"{{*}}pPr/{{*}}{name}") for source in sources)
        return next((v for e in each if e is not None and (v := attribute(e, key))), "")

    usual = next(filter(None, (setting(each, "rPr", "sz") for each in sources)), "20")
    sizes = [_number(styles.of_run(run, style).get("sz", usual)) for run in _runs(paragraph)]
    size = max(sizes, default=_number(usual)) / 2 * _POINT
    text = _text(paragraph)
    wide = sum(unicodedata.east_asian_width(letter) in "WFA" for letter in text)
    shortest, longest = (
        size * (wide + (len(text) - wide) * each) for each in (_NARROWEST_LETTERS, _WIDEST_LETTERS)
    )
    longest += _TWIP * _number(given("ind", "firstLine"))
    indent = _TWIP * sum(_number(given("ind", side)) for side in ("left", "start"))
    room = max(section.width - indent - _TWIP * _number(given("ind", "right")), size, 1)
    breaks = sum(len(run.findall("{*}br")) for run in _runs(paragraph))
    is_placed = given("jc", "val") not in ("", "left", "start", "both") or given(
        "numPr/{*}numId", "val"
    )
    if is_placed or paragraph.find(".//{*}tab") is not None:
        width = least_width = section.width
    else:
        width, least_width = (min(indent + each, section.width) for each in (longest, shortest))
    line, spacing = size * _TALLEST_LINE, _number(given("spacing", "line"))
    if section.pitch:
        line = math.ceil(line / section.pitch) * section.pitch
    is_multiple = given("spacing", "lineRule") in ("", "auto")
    line = max(line, line * spacing / 240 if is_multiple else spacing * _TWIP)
    before, after = (_TWIP * _number(given("spacing", side)) for side in ("before", "after"))
    least = complex(least_width, size * max(math.ceil(shortest / room), 1 + breaks) + after)
    return least, complex(
        width, line * (max(math.ceil(longest / room), 1) + breaks) + before + after
    )


def _runs(paragraph: Element) -> list[Element]:
    """Without those of its text boxes."""
    return [r for r in paragraph.iter("{*}r") if next(r.iterancestors("{*}p"), None) is paragraph]


def _text(paragraph: Element) -> str:
    return "".join(each.text or "" for run in _runs(paragraph) for each in run.iterfind("{*}t"))


def _shape(anchor: Element, section: _Section, path_of: Callable[[str], str]) -> _Shape | None:
    across, down, size = (anchor.find(f"{{*}}{n}") for n in ("positionH", "positionV", "extent"))
    drawn = anchor.find("{*}graphic/{*}graphicData/*")
    if across is None or down is None or size is None or drawn is None:
        return None
    if anchor.find("{*}docPr[@hidden='1']") is not None or down.find("{*}posOffset") is None:
        return None
    start, span = {
        "page": (-section.margin, section.width + 2 * section.margin),
        "margin": (0, section.width),
        "column": (0, section.width),
    }.get(across.get("relativeFrom", ""), (0, 0))
    if not span:
        return None
    width, height = _number(size.get("cx")), _number(size.get("cy"))
    share = {"center": 0.5, "right": 1}.get(across.findtext("{*}align") or "", 0)
    left = start + share * (span - width) + _number(across.findtext("{*}posOffset"))
    frame = drawn.find("{*}spPr/{*}xfrm")
    degrees = 0 if frame is None else _number(frame.get("rot")) / 60_000
    box = Box.at(left, _number(down.findtext("{*}posOffset")), width, height, degrees)
    return _Shape(anchor, box, down.get("relativeFrom", ""), cover_of(drawn, box, path_of))


def _layer(shape: _Shape) -> tuple[bool, float]:
    """Whether it is in front of the text, and how far to the front."""
    return not is_on(shape.anchor.get("behindDoc")), _number(shape.anchor.get("relativeHeight"))


def _section(settings: Element | None) -> _Section:
    def given(name: str, key: str) -> str:
        found = None if settings is None else settings.find(f"{{*}}{name}")
        return "" if found is None else attribute(found, key)

    left, right = (_number(given("pgMar", side) or "1440") for side in ("left", "right"))
    width = _number(given("pgSz", "w") or "12240") - left - right
    snaps = given("docGrid", "type") not in ("", "default")
    pitch = _number(given("docGrid", "linePitch")) if snaps else 0
    return _Section(left * _TWIP, width * _TWIP, pitch * _TWIP, _number(given("cols", "num")) > 1)


def _number(text: str | None) -> int:
    """0 for one that is missing, or is given with a unit."""
    return int(text) if text and text.removeprefix("-").isdecimal() else 0
