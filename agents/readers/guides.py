"""A government service guide's fields, from any of its layouts.

Tables and definition lists have become "label：value" lines by now, so two shapes remain: a label
with its value on one line, and a label that heads the lines under it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from factdesk.agents.readers import markers
from factdesk.agents.readers.guide_labels import LONGEST_LABEL, field_of, is_label
from factdesk.agents.readers.pieces import Piece
from factdesk.agents.readers.structure import INNERMOST
from factdesk.contracts.documents import GuideField

_LABEL = re.compile(
    r"(?:^|(?<=[\s；;。，]))(?:【([^】]{2,16})】[:：]?|([^\s:：；;。，【]{2,20}) ?[:：]) ?"
)
_ANY_LABEL = re.compile(r"【[^】]{2,16}】|[^\s:：；;。，\d]{2,10} ?[:：]")
_NAMED_GUIDE = re.compile("(?:办事|服务|办理|申请|申报|辦事|服務|申辦)(?:指南|须知|指引|須知)")
_NEEDS_ITS_LABEL = re.compile("法定|承诺|承諾|是否")
_RANKS = (markers.FIRST_RANK, markers.SECOND_RANK, markers.NUMBERED)
_UNNUMBERED = len(_RANKS)


@dataclass(frozen=True, slots=True)
class Entry:
    field: GuideField
    piece: int
    start: int  # within the piece
    end: int


@dataclass(frozen=True, slots=True)
class _Section:
    field: GuideField
    opener: Piece
    has_value: bool


def guide_entries(pieces: list[Piece]) -> list[Entry]:
    """Empty unless the pieces are a guide's. In a guide, lone labels are made headings."""
    fields = {entry.field for entry in _entries(pieces)}
    is_named = any(_NAMED_GUIDE.search(piece.text) for piece in pieces[:5] if len(piece.text) < 80)
    if len(fields) < (1 if is_named else 3) or (not is_named and _is_statute(pieces)):
        return []
    _attach_short_values(pieces)
    entries = list(_entries(pieces))
    for piece in pieces:
        if piece.kind == "paragraph" and is_label(piece.text):
            piece.kind, piece.level = "heading", INNERMOST
    for entry in entries:
        if pieces[entry.piece].kind == "heading":  # a numbered step, or a field set as a heading
            pieces[entry.piece].kind = "list_item"
    return entries


def _is_statute(pieces: list[Piece]) -> bool:
    """A guide may quote articles as its legal basis, but a law has them from its first on."""
    articles = [piece.text for piece in pieces if markers.ARTICLE.match(piece.text)]
    return len(articles) >= 3 and bool(re.match("第 ?[一1] ?[条條]", articles[0]))


def _attach_short_values(pieces: list[Piece]) -> None:
    """Quoted alone, "20个工作日" does not say which time limit it is, nor "否" what is denied."""
    for at in reversed(range(len(pieces) - 1)):
        label, value = pieces[at : at + 2]
        if (
            field_of(label.text)
            and _NEEDS_ITS_LABEL.search(label.text)
            and value.kind == "paragraph"
            and len(value.text) <= LONGEST_LABEL
            and not (is_label(value.text) or _ANY_LABEL.match(value.text))
        ):
            value.text = f"{label.text.rstrip('：:')}：{value.text}"
            del pieces[at]


def _entries(pieces: list[Piece]) -> Iterator[Entry]:
    section: _Section | None = None
    # Many rows with a time limit each are a list of services, not the guide to one.
    rows = sum(_is_data_row(piece) and len(_pairs(piece.text)) > 1 for piece in pieces[:300])
    for at, piece in enumerate(pieces):
        if piece.kind in ("contents", "bibliography", "footnote", "code"):
            continue
        if section and _closes(section, piece):
            section = None
        if section and (_is_data_row(piece) or piece.in_form == "more"):
            yield Entry(section.field, at, 0, len(piece.text))
        elif field := field_of(piece.text):
            section = _Section(field, piece, has_value=False)
        elif (pairs := _pairs(piece.text)) and not (_is_data_row(piece) and rows > 2):
            is_step = section and section.field == "procedure" and pairs[0][1] > 8
            if section and is_step:
                yield Entry(section.field, at, 0, len(piece.text))
                continue
            yield from (Entry(field, at, start, end) for field, start, end in pairs)
            section = section or _Section(pairs[-1][0], piece, has_value=True)
        elif section and (piece.kind != "heading" or _rank(piece) < _UNNUMBERED):
            yield Entry(section.field, at, 0, len(piece.text))


def _is_data_row(piece: Piece) -> bool:
    return piece.kind == "table_row" and not piece.in_form


def _pairs(text: str) -> list[tuple[GuideField, int, int]]:
    """Each known label of a line of fields, with its value."""
    if text.isascii() or len(text) > 5000:
        return []
    offset = len(text) - len(markers.without_number(text))
    line = text[offset:]
    name, space, value = line.partition(" ")
    if (
        space
        and (spaced := field_of(name))
        and not re.search("[:：]", line)
        and not is_label(value)
    ):
        return [(spaced, offset, len(text))]  # two inline elements of a page, side by side
    labels = [(found, found[1] or found[2]) for found in _LABEL.finditer(line)]
    if not labels or labels[0][0].start() > 0:
        return []
    cuts = [(found, name) for found, name in labels if is_label(name)]
    pairs = []
    for at, (label, name) in enumerate(cuts, 1):
        end = len(line[: cuts[at][0].start() if at < len(cuts) else None].rstrip(" ；;，"))
        if (field := field_of(name)) and end > label.end():
            pairs.append((field, offset + label.start(), offset + end))
    return pairs


def _rank(piece: Piece) -> int:
    return next((rank for rank, mark in enumerate(_RANKS) if mark.match(piece.text)), _UNNUMBERED)


def _closes(section: _Section, piece: Piece) -> bool:
    opener = section.opener
    if piece.in_form == "more":
        return False
    if opener.in_form:
        return True
    rank = _rank(opener)
    if piece.kind == "heading" and opener.kind == "heading" and piece.level != opener.level:
        return piece.level < opener.level
    if piece.kind == "heading" and _rank(piece) in (0, _UNNUMBERED):
        return True
    if rank < _UNNUMBERED and _rank(piece) <= rank:
        return True
    bounded = rank < _UNNUMBERED or opener.kind == "heading"  # it will end at its next sibling
    if is_label(piece.text) and (not bounded or _rank(piece) == _UNNUMBERED):
        return True
    if bounded:
        return False
    if piece.in_form or _pairs(piece.text):
        return not _is_data_row(piece)
    if piece.kind == "paragraph":
        label = _ANY_LABEL.match(piece.text)
        return section.has_value or bool(label and is_label(label[0]))
    return (
        piece.kind == "list_item"
        and opener.kind == "list_item"
        and _rank(piece) == _UNNUMBERED
        and section.has_value
    )
