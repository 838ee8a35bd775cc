"""A page of the file becomes the words and the lines that a person sees on it."""

import math
from collections import defaultdict
from dataclasses import dataclass, field

from pypdfium2 import PdfPage

from factdesk.agents.readers.marks import Mark, Marks
from factdesk.agents.readers.pdf import hidden_text
from factdesk.agents.readers.pdf.annotations import Annotations, annotations_on
from factdesk.agents.readers.pdf.characters import Style, Words, upright, words_on
from factdesk.agents.readers.pdf.geometry import Page, Rule, Run, stretches, untangled
from factdesk.agents.readers.pdf.graphics import (
    Box,
    Painted,
    Patch,
    Point,
    bounds_of,
    is_in_layer,
    painted_on,
)
from factdesk.agents.readers.pdf.pdfium_calls import page_object
from factdesk.agents.readers.wrapping import columns

_LEAST_SIDEWAYS_WORDS = 40  # fewer are a stamp in the margin or the label of an axis
_SNAP = 2.0
_LEGIBLE = 1.5  # points
_CONTRAST = 0.1
_STRIP = 20  # points of height, by which patches are looked up


@dataclass(slots=True)
class Drawing:
    pages: list[Page] = field(default_factory=list)  # a table may lie sideways, on one of its own
    pictured: float = 0.0  # the share of the page that pictures cover
    paths: int = 0
    has_aside: bool = False  # watermarks, stamps and slanting labels
    has_comments: bool = False


def drawing_of(source: PdfPage, number: int, marks: Marks) -> Drawing:
    box = source.get_bbox()
    width, height = box[2] - box[0], box[3] - box[1]
    painted, added = painted_on(source), annotations_on(source)
    drawing = Drawing([], painted.picture_area() / max(width * height, 1), painted.paths)
    words, is_ocr = _marked_words(source, box, painted, added, is_scan=drawing.pictured > 0.6)
    drawing.has_comments = added.has_comments
    drawing.has_aside = words.has_slanting
    if added.answers:
        words.by_turns.setdefault(0, [])
    most = max(map(len, words.by_turns.values()), default=0)
    for turns, found in sorted(words.by_turns.items()):
        marks.shown((word.text, word.mark & Mark.HIDDEN) for word in found)
        stamped = (
            set() if is_ocr else hidden_text.watermarks([each for each in found if not each.mark])
        )
        if len(found) < min(most, _LEAST_SIDEWAYS_WORDS) and not (added.answers and turns == 0):
            stamped = {word for word in found if not word.mark}
        drawing.has_aside = drawing.has_aside or bool(stamped)
        shown = [word for word in found if Mark.HIDDEN not in word.mark and word not in stamped]
        if turns == 0:
            shown = _with_answers(shown, added, box)
        if shown:
            runs = hidden_text.without_struck(untangled(stretches(shown, 1.5)), marks)
            page = Page(number, *((height, width) if turns % 2 else (width, height)), runs)
            page.ocr = is_ocr
            across, down = _lines(painted.segments, turns, box)
            strokes = hidden_text.strokes_through([word for word in shown if word.mark], across)
            page.across = merged_rules([line for line in across if line not in strokes])
            page.down = merged_rules(down)
            drawing.pages.append(page)
    return drawing


def _marked_words(
    source: PdfPage, box: Box, painted: Painted, added: Annotations, *, is_scan: bool
) -> tuple[Words, bool]:
    """Only a page on which text may be struck out or unseen is gone through a second time."""
    text_page = source.get_textpage()
    words = words_on(text_page, box)
    styles = words.styles
    doubtful = _doubtful(words, painted, added, box)
    is_ocr = sum(style.invisible for style in styles.values()) > len(styles) / 2
    is_ocr = (is_ocr and painted.picture_area() > 0) or (is_scan and len(doubtful) == len(styles))
    strokes = {
        turns: hidden_text.strokes_through(
            found, _lines(painted.segments + added.strokes, turns, box)[0]
        )
        for turns, found in words.by_turns.items()
    }
    ink = hidden_text.Ink(source, [page_object(each) for each in doubtful]) if doubtful else None
    if ink and is_ocr:  # the text is a scan's if none of it shows: it lies over or under it
        is_ocr = any(style.invisible for style in styles.values()) or not ink.shows(box)

    def judge(address: int, place: Box, character: Run) -> Mark:
        if address in doubtful and ink and not is_ocr:
            is_mark = (
                not character.text.isalnum()
            )  # too thin to find, so judged by its surroundings
            reach = 0.5 * character.size * is_mark
            around = place[0] - reach, place[1], place[2] + reach, place[3]
            if character.size < _LEGIBLE or not ink.shows(around):
                return Mark.HIDDEN
        is_struck = any(
            line.start < character.middle < line.end
            and hidden_text.crosses(line, character.base, character.size)
            for line in strokes.get(styles[address].turns or 0, ())
        )
        return Mark.STRUCK if is_struck else Mark.NONE

    if (doubtful and not is_ocr) or any(strokes.values()):
        words = words_on(text_page, box, judge)
    text_page.close()
    return words, is_ocr and bool(styles)


def _doubtful(words: Words, painted: Painted, added: Annotations, box: Box) -> set[int]:
    """The text objects that may not show."""
    strips = defaultdict(list)
    for patch in (*painted.patches, *(Patch(each, 1 << 30, None) for each in added.covers)):
        low, high = max(patch.box[1], box[1]), min(patch.box[3], box[3])
        for strip in range(int(low // _STRIP), int(high // _STRIP) + 1):
            strips[strip].append(patch)
    patches = {patch for each in strips.values() for patch in each}
    topmost = max((patch.order for patch in patches), default=-1)
    shades = {1.0, *(round(patch.lightness, 2) for patch in patches if patch.lightness is not None)}
    plain: dict[Style, bool] = {}  # whether it shows on anything that is painted here
    doubtful = set()
    for address, style in words.styles.items():
        if address not in painted.texts:
            continue
        order, matrix = painted.texts[address]
        if style not in plain:
            is_clear = all(abs(shade - style.lightness) >= _CONTRAST for shade in shades)
            plain[style] = is_clear and not style.invisible and style.size >= _LEGIBLE
        if plain[style] and order > topmost and not is_in_layer(address):
            continue
        place = bounds_of(address, matrix)
        y = (place[1] + place[3]) / 2
        met = [
            patch
            for patch in strips.get(int(y // _STRIP), ())
            if patch.box[1] < y < patch.box[3]
            and min(patch.box[2], place[2]) - max(patch.box[0], place[0]) > 0.3 * style.size
        ]
        grounds = [1.0, *(patch.lightness for patch in met if patch.lightness is not None)]
        is_over_picture = any(patch.lightness is None for patch in met)
        if style.invisible and is_over_picture:
            continue  # recognised in that picture
        if (
            style.invisible
            or style.size < _LEGIBLE
            or any(patch.order > order for patch in met)
            or any(abs(ground - style.lightness) < _CONTRAST for ground in grounds)
            or is_in_layer(address)
        ):
            doubtful.add(address)
    return doubtful


def _with_answers(words: list[Run], added: Annotations, box: Box) -> list[Run]:
    """An answer takes the line and the size of the nearest word beside it, which is its label."""
    placed = list(words)
    for (left, bottom, right, top), text in added.answers:
        (x, high), (end, low) = upright((left, top), 0, box), upright((right, bottom), 0, box)
        beside = [word for word in words if high < word.base - word.size / 3 < min(low, high + 30)]
        label = min(
            beside, key=lambda word: min(abs(x - word.right), abs(word.left - end)), default=None
        )
        base, size = (label.base, label.size) if label else (min(high + 12, low), 10.0)
        # The blank that it was written on.
        placed = [
            word
            for word in placed
            if word not in beside or word.text.strip("_.＿☐□") or not x - 5 < word.middle < end + 5
        ]
        placed.append(Run(text, x, min(end, x + 0.5 * size * columns(text)), base, size))
    return placed


def _lines(
    segments: list[tuple[Point, Point]], turns: int, box: Box
) -> tuple[list[Rule], list[Rule]]:
    across, down = [], []
    for start, end in segments:
        (x0, y0), (x1, y1) = upright(start, turns, box), upright(end, turns, box)
        if abs(y0 - y1) < 1 and abs(x0 - x1) > _SNAP:
            across.append(Rule(y0, min(x0, x1), max(x0, x1)))
        elif abs(x0 - x1) < 1 and abs(y0 - y1) > _SNAP:
            down.append(Rule(x0, min(y0, y1), max(y0, y1)))
    return across, down


def merged_rules(rules: list[Rule]) -> list[Rule]:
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
