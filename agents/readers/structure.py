"""Headings and list items that only their numbering shows, and each piece's place under them."""

import re
from collections.abc import Iterator

from factdesk.agents.readers import markers
from factdesk.agents.readers.pieces import TITLE, Piece
from factdesk.contracts.documents import Locator

# Headings known by their wording rank below the nine levels that formats mark.
OUTERMOST = 10
_DIVISIONS = ("编 編 篇 部分 part", "分编 分編 title", "章 chapter", "节 節")
_DIVISION_LEVELS = {
    word: level for level, words in enumerate(_DIVISIONS, OUTERMOST + 1) for word in words.split()
}
FIRST_RANK, SECOND_RANK, INNERMOST = 15, 16, 30
_DECIMAL = re.compile(r"\d{1,2}((?:\.\d{1,2}){1,3}) ?(?=[A-Z\u3400-\u9fff])")
_ANNEX = re.compile(
    r"附 ?[件录錄表] ?[\d一二三四五六七八九十A-Z]{0,2}(?: |$)|(?:名词解释|附 ?[则則])$"
    r"|(?:Appendix|Annex|APPENDIX|ANNEX)(?: [A-Z\d]{1,4})?(?:$|[.:]? [A-Z–—-])"
)
# No figure but a year, and in English no lower-case verb: it must not be a statement.
_BARE_HEADING = re.compile(
    r"(?:\d{4}年)?[\u3400-\u9fff]{2,12}"
    r"|(?:[A-Z]\. )?[A-Z][A-Za-z]+(?: (?:[A-Z][A-Za-z]*|of|and|the)){0,7}"
)
_RUN_IN = re.compile(r"[^。；：]{6,50}(?=。.{20})")
_LONGEST_HEADING = 60


def classify(pieces: list[Piece]) -> None:
    in_article = ranked = False
    for at, piece in enumerate(pieces):
        if piece.kind in ("paragraph", "list_item") and not piece.in_form:
            # Inside an article, 一、 is an item, unless the document's sections are numbered so.
            if ranked and markers.FIRST_RANK.match(piece.text):
                in_article = False
            level = _named_level(piece.text) if piece.kind == "paragraph" else None
            if level is None and not in_article and at + 1 < len(pieces):
                level = _ranked_level(
                    pieces[at - 1] if at else None, piece.text, pieces[at + 1].text
                )
            if level is not None:
                piece.kind, piece.level = "heading", level
            elif markers.is_item(piece.text):
                piece.kind = "list_item"
            ranked = ranked or (not in_article and bool(markers.FIRST_RANK.match(piece.text)))
        if piece.kind == "list_item" and (bullet := markers.BULLET.match(piece.text)):
            piece.text = piece.text[bullet.end() :].lstrip() or piece.text
        if markers.ARTICLE.match(piece.text) and piece.kind != "contents":
            in_article = True
            if piece.kind == "heading" and piece.text.endswith(("。", "：", "；")):
                piece.kind = "paragraph"  # a whole article that was set in a heading's style
        elif piece.kind == "heading":
            in_article = False


def mark_unnumbered_headings(pieces: list[Piece]) -> None:
    """Where nothing is marked as a heading, a few words that stand between prose are one."""
    levels = {piece.level for piece in pieces if piece.kind == "heading"}
    if any(TITLE < level < OUTERMOST for level in levels):
        return
    for above, piece, below in zip(pieces, pieces[1:], pieces[2:], strict=False):
        if (
            piece.kind == "paragraph"
            and _BARE_HEADING.fullmatch(piece.text)
            and not markers.opens_block(piece.text)
            and above.text.endswith(("。", "！", "."))
            and below.kind == "paragraph"
            and len(below.text) > _LONGEST_HEADING
        ):
            piece.kind, piece.level = (
                "heading",
                INNERMOST if levels - {TITLE, OUTERMOST, SECOND_RANK} else FIRST_RANK,
            )


def is_phrase(text: str) -> bool:
    return len(text) <= _LONGEST_HEADING and not re.search("[。；;：:！？]|[，,、.]$", text)


def _named_level(text: str) -> int | None:
    if found := markers.DIVISION.match(text) or markers.ENGLISH_DIVISION.match(text):
        level = _DIVISION_LEVELS[found[1].lower()]
    elif found := _ANNEX.match(text):
        level = OUTERMOST
    else:
        return None
    return level if is_phrase(text[found.end() :].lstrip(".:： ")) else None


def _ranked_level(above: Piece | None, text: str, below: str) -> int | None:
    """A numbered phrase heads a section if what follows is not just the next of its kind."""
    if not is_phrase(text.rstrip(":：")):
        return None
    if markers.FIRST_RANK.match(text):
        mark, level = markers.FIRST_RANK, FIRST_RANK
    elif markers.SECOND_RANK.match(text) and not text.endswith((":", "：")):
        mark, level = markers.SECOND_RANK, SECOND_RANK
    elif (decimal := _DECIMAL.match(text)) and len(below) > _LONGEST_HEADING:
        mark, level = _DECIMAL, SECOND_RANK + decimal[1].count(".")
    else:
        return None
    ends_list = (
        above and above.kind != "heading" and mark.match(above.text) and is_phrase(above.text)
    )
    return None if ends_list or mark.match(below) or markers.FIRST_RANK.match(below) else level


def locators(pieces: list[Piece]) -> Iterator[Locator]:
    """One for each piece. A heading's own path ends with itself."""
    path: list[tuple[int, str]] = []
    article = sheet = ""

    def leave(level: int) -> None:
        path[:] = [step for step in path if step[0] < level]

    for piece in pieces:
        text = piece.text
        if piece.sheet != sheet or piece.opens_part:
            sheet = piece.sheet
            leave(TITLE)
        opening = markers.ARTICLE.match(text)
        if opening and piece.kind in ("heading", "paragraph", "list_item") and not piece.in_form:
            article = opening[0] if opening[0].isascii() else opening[0].replace(" ", "")
        elif piece.kind == "heading":
            leave(piece.level)
            article = ""
            if piece.level != TITLE:
                path.append((piece.level, text))
        elif piece.kind == "list_item" and markers.FIRST_RANK.match(text):
            if any(level == FIRST_RANK for level, _ in path):
                article = ""
            leave(FIRST_RANK)
        elif piece.kind == "list_item" and not article and markers.SECOND_RANK.match(text):
            leave(SECOND_RANK)
            if run_in := _RUN_IN.match(text):  # （一）扩大内需。… heads the paragraphs after it
                path.append((SECOND_RANK, run_in[0]))
        elif markers.SALUTATION.match(text):  # a speech turns to another matter
            leave(SECOND_RANK)
        yield Locator(
            page=piece.page,
            sheet=piece.sheet,
            row=piece.row,
            headings=tuple(heading for _, heading in path),
            article="" if piece.kind == "footnote" else article,
        )
