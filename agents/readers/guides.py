"""A government service guide's fields, from any of its layouts.

Tables and definition lists have become "label：value" lines by now, so two shapes remain: a label
with its value on one line, and a label that heads the lines under it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from factdesk.agents.readers import markers
from factdesk.agents.readers.guide_labels import (
    LONGEST_LABEL,
    field_of,
    fields_of,
    is_label,
    is_page_label,
    names_materials,
)
from factdesk.agents.readers.pieces import TITLE, Piece
from factdesk.agents.readers.structure import INNERMOST, OUTERMOST, is_phrase
from factdesk.contracts.documents import GuideField

_LABEL = re.compile(
    r"(?:^|(?<=[\s；;。，]))(?:【([^】]{2,16})】[:：]?|([^\s:：；;。，【]{2,20}) ?[:：]) ?"
)
_ANY_LABEL = re.compile(r"【[^】]{2,16}】|[^\s:：；;。，\d]{2,10} ?[:：]")
_NAMED_GUIDE = re.compile("(?:办事|服务|办理|申请|申报|辦事|服務|申辦)(?:指南|须知|指引|須知)")
_NEEDS_ITS_LABEL = re.compile("法定|承诺|承諾|是否")
_PHONE = re.compile(r"[（(]?\d[\d（）() 、，,/转-]{6,60}")
_SERVICE_NAME = re.compile(r"(?:事项|服务|业务)名称[:：] ?([^；;。]{2,80}?)(?=$|[ ；;。])")
_TIMED_SENTENCE = re.compile(
    r"(?:^|(?<=。))[^。]{0,300}?[\d一二两三四五六七八九十] ?个?"
    r"(?:工作日|自然日|[日天月]|小时)[^。]*。?"
)
_SCOPE = re.compile(r"[（(].{2,80}[）)]")  # （适用持股平台）, under a list's title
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
    fields: list[GuideField]
    opener: Piece
    has_value: bool

    def entries(self, at: int, piece: Piece) -> Iterator[Entry]:
        for field in self.fields:
            if field == "time_limit" and len(self.fields) > 1:  # under 办理流程及时限
                timed = _TIMED_SENTENCE.finditer(piece.text)
                yield from (Entry(field, at, *each.span()) for each in timed)
            else:
                yield Entry(field, at, 0, len(piece.text))


def mark_list_titles(pieces: list[Piece]) -> None:
    """In a file that opens as a list of materials, each list stands under its title and scope."""
    if not any(names_materials(piece.text) for piece in pieces[:3]):
        return
    for at in reversed(range(len(pieces))):
        piece = pieces[at]
        if piece.kind not in ("paragraph", "heading") or not names_materials(piece.text):
            continue
        for scope in pieces[at + 1 : at + 2]:
            if _SCOPE.fullmatch(scope.text):
                scope.kind, scope.level = "heading", OUTERMOST
        above = pieces[at - 1]
        if (
            at
            and above.kind == piece.kind
            and above.text == pieces[0].text
            and is_phrase(above.text)
        ):
            above.text += pieces.pop(at).text  # a title of two lines
            piece = above
        piece.kind, piece.level = "heading", TITLE if piece is pieces[0] else 1


def service_name(pieces: list[Piece]) -> str:
    found = (_SERVICE_NAME.search(piece.text[:300]) for piece in pieces[:25])
    return next((name[1] for name in found if name), "")


def guide_entries(pieces: list[Piece]) -> list[Entry]:
    """Empty unless the pieces are a guide's. In a guide, lone labels are made headings."""
    if not _is_guide(pieces, list(_entries(pieces))):
        return []
    _attach_short_values(pieces)
    entries = list(_entries(pieces))
    entries += _other_entries(pieces, {entry.piece for entry in entries})
    for piece in pieces:
        if piece.kind == "paragraph" and is_label(piece.text):
            piece.kind, piece.level = "heading", INNERMOST
    for entry in entries:
        if pieces[entry.piece].kind == "heading":  # a numbered step, or a field set as a heading
            pieces[entry.piece].kind = "list_item"
    return entries


def _is_guide(pieces: list[Piece], entries: list[Entry]) -> bool:
    fields = {entry.field for entry in entries}
    opening = [piece.text for piece in pieces[:5] if len(piece.text) < 80]
    if any(map(_NAMED_GUIDE.search, opening)) or any(map(names_materials, opening[:1])):
        return bool(fields)
    # Many never name themselves, and say only what to bring and what to do.
    filed = sum(len(pieces[at].text) for at in {entry.piece for entry in entries})
    is_all = "materials" in fields and 2 * filed > sum(len(piece.text) for piece in pieces)
    return (len(fields) >= 3 or is_all) and not _is_statute(pieces)


def _other_entries(pieces: list[Piece], filed: set[int]) -> Iterator[Entry]:
    """Whatever else has a label: the legal basis, who is served, the office hours."""
    is_open = False
    for at, piece in enumerate(pieces):
        line = markers.without_number(piece.text)
        start, label = len(piece.text) - len(line), _ANY_LABEL.match(line)
        if at in filed or piece.kind in ("contents", "bibliography", "footnote", "code"):
            is_open = False
        elif is_label(line) or (label and label.end() == len(line)):
            is_open = not (field_of(line) or is_page_label(line))
        elif label and not _is_data_row(piece):
            is_open = is_open and not is_label(label[0])
            is_phone = _PHONE.fullmatch(line, label.end()) and not label[0].endswith(
                ("码：", "号：", "期：")
            )
            field: GuideField = "contact" if is_phone else "other"
            if not is_page_label(label[0]) and (piece.kind, piece.level) != ("heading", TITLE):
                yield Entry(field, at, start, len(piece.text))
        elif piece.kind == "heading":
            is_open = False
        elif is_open:
            yield Entry("other", at, 0, len(piece.text))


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
            yield from section.entries(at, piece)
        elif fields := fields_of(piece.text):
            section = _Section(fields, piece, has_value=False)
        elif piece.kind == "heading" and names_materials(piece.text):
            section = _Section(["materials"], piece, has_value=False)
        elif (pairs := _pairs(piece.text)) and not (_is_data_row(piece) and rows > 2):
            is_step = section and "procedure" in section.fields and pairs[0][1] > 8
            if section and is_step:
                yield from section.entries(at, piece)
                continue
            yield from (Entry(field, at, start, end) for field, start, end in pairs)
            section = section or _Section([pairs[-1][0]], piece, has_value=True)
        elif section and (piece.kind != "heading" or _rank(piece) < _UNNUMBERED):
            yield from section.entries(at, piece)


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
        if end > label.end():
            pairs += [(field, offset + label.start(), offset + end) for field in fields_of(name)]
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
    if opener.level == TITLE and opener.kind == "heading":  # of a list that stands alone
        return is_label(piece.text) or bool(_pairs(piece.text) and not _is_data_row(piece))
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
