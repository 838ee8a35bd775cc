"""Tables of contents and bibliographies, which name things and assert nothing."""

import re

from factdesk.agents.readers import markers
from factdesk.agents.readers.pieces import TITLE, Piece
from factdesk.agents.readers.structure import OUTERMOST

_CONTENTS = re.compile("目[录錄次]|(?:tableof)?contents|listof(?:figures|tables)|onthispage")
_BIBLIOGRAPHY = re.compile(
    "(?:主要)?(?:参考|參考|引用)(?:文献|文獻|资料|資料|书目|書目)|references?(?:list|cited)?"
    "|(?:selected)?bibliography|(?:works|literature)cited|furtherreading|externallinks|sources"
)
_CITES = re.compile(r"(?:1[5-9]|20)\d\d|https?:|doi|ISBN|^\[\d+\]|\[[A-Z/]{1,5}\]|《|出版社|Press")
_NOT_LETTERS = re.compile(r"[\W\d_]+")
_PAGE_NUMBER = re.compile(r"\s\d{1,4}$")
_LONGEST_ENTRY = 160


def mark_contents(pieces: list[Piece]) -> None:
    """Call it before headings are looked for, since entries look like headings."""
    for at, piece in enumerate(pieces):
        if markers.LEADER.search(piece.text[-20:]) and _beside_entry(pieces, at):
            piece.kind = "contents"
        elif piece.kind != "contents" and _is_named(piece, _CONTENTS):
            entries = _entries(pieces[at + 1 : at + 2001])
            for entry in [piece, *entries] if entries else ():
                entry.kind = "contents"


def mark_bibliographies(pieces: list[Piece]) -> None:
    at = 0
    while at < len(pieces):
        heading, end = pieces[at], at + 1
        if _is_named(heading, _BIBLIOGRAPHY):
            while end < len(pieces) and not _ends_bibliography(pieces[end], heading):
                end += 1
            entries = [piece for piece in pieces[at + 1 : end] if piece.kind != "heading"]
            cites = [bool(_CITES.search(entry.text)) for entry in entries]
            # "References" is also a chapter on pointers, and "Sources" one on rivers.
            is_list = all(entry.kind == "list_item" for entry in entries)
            plain = _key(heading.text) in ("sources", "reference")
            if entries and (is_list or not plain) and sum(cites) >= len(cites) / 2:
                last = max(place for place, cited in enumerate(cites) if cited)
                for entry in entries if heading.kind == "heading" else entries[: last + 1]:
                    entry.kind = "bibliography"
                if heading.kind != "heading":
                    heading.kind, heading.level = "heading", OUTERMOST
        at = end


def _key(text: str) -> str:
    return _NOT_LETTERS.sub("", markers.without_number(text)).lower()


def _is_named(piece: Piece, names: re.Pattern[str]) -> bool:
    is_title = piece.kind == "heading" and piece.level == TITLE
    is_line = piece.kind in ("heading", "paragraph") and len(piece.text) < 30
    return is_line and not is_title and bool(names.fullmatch(_key(piece.text)))


def _beside_entry(pieces: list[Piece], at: int) -> bool:
    near = pieces[max(at - 2, 0) : at] + pieces[at + 1 : at + 3]
    return any(markers.LEADER.search(piece.text[-20:]) for piece in near)


def _entries(following: list[Piece]) -> list[Piece]:
    """Up to where the first entry comes again as a heading, or else to where prose begins."""
    entries: list[Piece] = []
    seen: set[str] = set()
    for piece in following:
        key = _NOT_LETTERS.sub("", piece.text).lower()
        paged = _has_page(piece)
        if key in seen and not paged and (piece.kind == "heading" or not piece.text.isascii()):
            return entries
        if not paged and piece.kind != "contents":
            is_prose = len(piece.text) > _LONGEST_ENTRY or piece.text[-1] in "。.：:；;"
            if is_prose or (piece.kind == "heading" and piece.page is None):
                break
        seen.add(key)
        entries.append(piece)
    else:
        return entries if any(map(_has_page, entries)) else []
    if any(map(_has_page, entries)):
        while not _has_page(entries[-1]):
            entries.pop()
    elif entries and following[len(entries)].kind != "heading" and entries[-1].kind != "list_item":
        entries.pop()  # the heading of that prose
    return entries


def _has_page(piece: Piece) -> bool:
    end = piece.text[-20:]
    return bool(markers.LEADER.search(end) or _PAGE_NUMBER.search(end))


def _ends_bibliography(piece: Piece, heading: Piece) -> bool:
    return piece.kind == "heading" and (
        heading.kind != "heading"
        or piece.page is not None
        or piece.level <= max(heading.level, 1)
        or piece.level == OUTERMOST
    )
