"""Text that is in the file but does not hold for a reader: unseen, struck out, or a watermark."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import Any

import pypdfium2.raw as pdfium
from PIL import ImageChops
from pypdfium2 import PdfPage

from factdesk.agents.readers.marks import Mark, Marks
from factdesk.agents.readers.pdf.geometry import Rule, Run, commonest_size, joined
from factdesk.agents.readers.pdf.graphics import Box

_PIXELS = 1400  # along the longer side
_NOTICEABLE = 12  # of 255
_FAINT = 0.55  # lightness, on white paper
_MOST_COMPARED = 400


class Ink:
    """Where some text objects make a difference to the page. Asking the renderer covers every
    way to hide text: paper-coloured, transparent, clipped, or under a shape or a picture."""

    def __init__(self, source: PdfPage, items: Collection[Any]) -> None:
        scale = _PIXELS / max(source.get_size())
        bitmap = source.render(scale=scale, may_draw_forms=False)
        for item in items:
            pdfium.FPDFPageObj_SetIsActive(item, False)
        without = source.render(scale=scale, may_draw_forms=False).to_pil()
        for item in items:
            pdfium.FPDFPageObj_SetIsActive(item, True)
        difference = ImageChops.difference(bitmap.to_pil(), without).convert("L")
        self._changed = difference.point(lambda level: 255 * (level > _NOTICEABLE))
        self._position = bitmap.get_posconv(source)

    def shows(self, box: Box) -> bool:
        # The edges of a character's box hold parts of its neighbours.
        inset = 0.2 * (box[2] - box[0])
        corners = (box[0] + inset, box[1]), (box[2] - inset, box[3])
        xs, ys = zip(*(self._position.to_bitmap(*corner) for corner in corners), strict=True)
        return (
            self._changed.crop((min(xs), min(ys), max(xs) + 1, max(ys) + 1)).getbbox() is not None
        )


def strokes_through(words: Sequence[Run], lines: Iterable[Rule]) -> list[Rule]:
    """The lines that strike words out. A rule or a chart's grid runs on far beyond the words."""
    by_height = defaultdict(list)
    for word in words:
        for height in range(round(word.base - 0.55 * word.size), round(word.base) + 1):
            by_height[height].append(word)
    strokes = []
    for line in lines:
        crossed = [
            word
            for word in by_height.get(round(line.at), ())
            if crosses(line, word.base, word.size)
            and word.left < line.end
            and line.start < word.right
        ]
        covered = sum(min(each.right, line.end) - max(each.left, line.start) for each in crossed)
        # A fraction's bar and a minus sign's neighbour lie at this height too, beside the words.
        if crossed and covered > 0.6 * (line.end - line.start) > 0.2 * crossed[0].size:
            strokes.append(line)
    return strokes


def crosses(line: Rule, base: float, size: float) -> bool:
    return 0.15 * size < base - line.at < 0.52 * size


def without_struck(runs: list[Run], marks: Marks) -> list[Run]:
    """A line keeps its extent, which tells whether its paragraph goes on."""
    kept = []
    for run in runs:
        words = run.words or [run]
        if not any(word.mark for word in words):
            kept.append(run)
            continue
        marks.shown((word.text, word.mark) for word in words)
        closed_up: list[Run] = []
        shift, spaced = 0.0, False
        for before, word in zip([words[0], *words], words, strict=False):
            if word.mark:
                shift += word.right - (before.right if before is not word else word.left)
                spaced = spaced or word.spaced
            else:
                spaced = word.spaced or (spaced and word.text[0].isalnum())
                left, right = word.left - shift, word.right - shift
                closed_up.append(replace(word, left=left, right=right, spaced=spaced))
                spaced = False
        if closed_up:
            shown = [word for word in words if not word.mark]
            text = joined(closed_up).text
            kept.append(replace(run, text=text, words=shown, mark=Mark.NONE))
    return kept


def watermarks(words: Sequence[Run]) -> set[Run]:
    """Words in large or faint type that lie across the others."""
    styles = defaultdict(list)
    for word in words:
        styles[word.size, word.lightness].append(word)
    body = commonest_size(word for word in words if word.lightness < _FAINT)
    found: set[Run] = set()
    for (size, lightness), own in styles.items():
        is_faint = _FAINT <= lightness < 0.99
        letters = sum(character.isalpha() for word in own[:50] for character in word.text)
        if (size < 1.8 * body and not is_faint) or letters < 2 or len(own) > _MOST_COMPARED:
            continue
        others = [
            word for word in words if word.size < size / 1.5 or word.lightness < lightness - 0.2
        ]
        over = sum(any(_lies_over(word, other) for other in others) for word in own)
        is_huge = is_faint and size > 3.5 * body and len(others) > 3 * len(own) and own[0].top > 170
        if is_huge or over > len(own) / 5:
            found.update(own)
    return found


def _lies_over(word: Run, other: Run) -> bool:
    return (
        word.top < other.base - other.size / 3 < word.base
        and min(word.right, other.right) - max(word.left, other.left) > other.size
        and word.text != other.text  # a shadow
    )
