"""Small things that are done to a text before a reader sees it."""

from factdesk.contracts.documents import Locator
from factdesk.contracts.phrases import Phrases


def place_of(locator: Locator, say: Phrases) -> str:
    """Where to look in the original: the page or the row, then the headings and the article."""
    trail = dict.fromkeys(map(unwrap, (*locator.headings, locator.article)))
    trail.pop(locator.sheet, None)
    return say.join(
        "comma",
        [
            say("page", number=locator.page) if locator.page else "",
            say("sheet", name=locator.sheet) if locator.sheet else "",
            say("row", number=locator.row) if locator.row else "",
            " › ".join(clip(step, 60) for step in trail if step),
        ],
    )


def because(text: str, cause: str, say: Phrases) -> str:
    return say.join("colon", [text, without_stop(cause)])


def unwrap(text: str) -> str:
    """Touches white space alone, so that a quote keeps its joiners and rare characters."""
    return " ".join(text.split())


def without_stop(text: str) -> str:
    return unwrap(text).rstrip(".。")


def clip(text: str, width: int) -> str:
    """One line of at most `width` columns, a Chinese character taking two. Cuts between words."""
    line = unwrap(text)
    used = 0
    for index, character in enumerate(line):
        used += 2 if character >= "\u2e80" else 1
        if used > width:
            return _whole_words(line, index) + "…"
    return line


def _whole_words(line: str, end: int) -> str:
    """Half of a figure would be another figure."""
    cut = end
    while cut and all("!" <= c <= "~" for c in line[cut - 1 : cut + 1]):
        cut -= 1
    return line[: cut or end].rstrip()
