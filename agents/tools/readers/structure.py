"""Pieces get their parts and their places: headings, list items, articles, what is no evidence."""

import re
from collections.abc import Iterator

from factdesk.agents.tools.readers import markers
from factdesk.agents.tools.readers.pieces import TITLE, Piece
from factdesk.contracts.documents import Locator

# Headings known by their numbering rank below those that a format marks.
_DIVISION_LEVELS = {"编": 11, "編": 11, "篇": 11, "部分": 11, "part": 11, "title": 12, "分编": 12}
_DIVISION_LEVELS |= {"分編": 12, "章": 13, "chapter": 13, "节": 14, "節": 14}
_FIRST_RANK, _SECOND_RANK = 15, 16
_LONGEST_HEADING = 60


def classify(pieces: list[Piece]) -> list[Piece]:
    """Finds the headings and list items that only their numbering shows."""
    classified: list[Piece] = []
    in_article = in_list = False
    for at, piece in enumerate(pieces):
        following = pieces[at + 1] if at + 1 < len(pieces) else None
        if piece.kind == "paragraph" and not piece.continues:
            level = _division_level(piece.text)
            if level is None and not in_article and following:
                level = _rank_level(piece.text, following.text, in_list)
            if level is not None:
                piece.kind, piece.level = "heading", level
            elif markers.is_item(piece.text):
                piece.kind = "list_item"
        if piece.kind == "list_item" and (bullet := markers.BULLET.match(piece.text)):
            piece.text = piece.text[bullet.end() :].lstrip()
        if markers.ARTICLE.match(piece.text):
            in_article = True
        elif piece.kind == "heading":
            in_article = False
        in_list = piece.text.endswith((":", "：")) or (in_list and piece.kind == "list_item")
        if piece.text:
            classified.append(piece)
    return classified


def _is_phrase(text: str) -> bool:
    return len(text) <= _LONGEST_HEADING and not re.search("[。；;：:]|[，,、.]$", text)


def _division_level(text: str) -> int | None:
    found = markers.DIVISION.match(text) or markers.ENGLISH_DIVISION.match(text)
    if not found:
        return None
    rest = text[found.end() :].lstrip(".:： ")
    return _DIVISION_LEVELS[found[1].lower()] if _is_phrase(rest) else None


def _rank_level(text: str, following: str, in_list: bool) -> int | None:
    """一、 and （一） head a section if they are a phrase with something of lower rank under it."""
    if not _is_phrase(text.rstrip(":：")):
        return None
    if markers.FIRST_RANK.match(text) and not markers.FIRST_RANK.match(following):
        return _FIRST_RANK
    if markers.SECOND_RANK.match(text) and not in_list and not text.endswith((":", "：")):
        sibling = markers.SECOND_RANK.match(following) or markers.FIRST_RANK.match(following)
        return None if sibling else _SECOND_RANK
    return None


def locators(pieces: list[Piece]) -> Iterator[Locator]:
    """One for each piece. A heading's own path ends with itself."""
    path: list[tuple[int, str]] = []
    article = sheet = ""
    for piece in pieces:
        if piece.sheet != sheet:
            path, sheet = [], piece.sheet
        opening = markers.ARTICLE.match(piece.text) if piece.kind != "contents" else None
        if piece.kind == "heading" and piece.level == TITLE:
            path, article = [], ""
        elif piece.kind == "heading" and not opening:
            path = [step for step in path if step[0] < piece.level]
            path.append((piece.level, piece.text))
            article = ""
        elif opening and piece.kind in ("heading", "paragraph", "list_item"):
            article = opening[0] if opening[0].isascii() else opening[0].replace(" ", "")
        yield Locator(
            page=piece.page,
            sheet=piece.sheet,
            row=piece.row,
            headings=tuple(heading for _, heading in path),
            article="" if piece.kind == "footnote" else article,
        )
