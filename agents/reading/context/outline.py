"""Headings that the reader left in the text: those that open a paragraph, and bare lines."""

import re

from factdesk.agents.text.dates import RECENT_YEAR
from factdesk.contracts.documents import Block, Document
from factdesk.contracts.language import count_words

MAX_MARKED_WORDS = 25
MAX_UNMARKED_WORDS = 16
MAX_ENGLISH_WORDS = 8
MIN_HABIT = 4  # paragraphs that open with a short sentence, before it counts as the author's habit
HABIT_SHARE = 0.3

NUMBERING = re.compile(
    r"(?:[一二三四五六七八九十]{1,3}[是、]|第[一二三四五六七八九十]{1,3}(?:，|[章节]|部分)"
    r"|[（(](?:[一二三四五六七八九十]{1,3}|\d{1,2}|[a-z])[）)]"
    r"|\d{1,2}(?:\.\d{1,2})*[.、 ](?!\d)|——) ?"
)
_WITHIN_PARAGRAPH = re.compile("[一二三四五六七八九十]{1,3}是|第[一二三四五六七八九十]，")
_NO_TOPIC = re.compile("各位|我们|[今去]年|一年|[是！：]")
_FIGURE = re.compile(r"\d(?:[%％万亿元]|\.\d)|\d{3}(?![\d年”])")
_ENDED = re.compile(r"[。！？；：，.!?;:,][\"'”’）)]*$")


def opens_with_topics(document: Document) -> bool:
    """Whether its author opens paragraphs with a sentence that only names their topic."""
    long = [b for b in document.blocks if b.end - b.start > 100 and not b.locator.article]
    firsts = (document.text[b.start : b.start + 2 * MAX_UNMARKED_WORDS + 1] for b in long)
    opened = sum("。" in first and not _FIGURE.search(first.split("。")[0]) for first in firsts)
    return opened >= max(MIN_HABIT, HABIT_SHARE * len(long))


def run_in_heading(sentence: str, first: bool, rest: int, habit: bool) -> str:
    """The sentence as a heading, if it is one. `rest` is how many characters follow it."""
    heading = sentence.rstrip("。.")
    numbered = NUMBERING.match(heading) if first else _WITHIN_PARAGRAPH.match(heading)
    words = heading[numbered.end() :] if numbered else heading
    if heading == sentence or not rest or not words or _FIGURE.search(words):
        return ""
    if sentence.endswith("."):
        titled = all(word[0].isupper() for word in words.split() if len(word) > 3)
        short = count_words(words) <= MAX_ENGLISH_WORDS and rest > 2 * len(words)
        fits = first and short and titled and (bool(numbered) or habit) and "," not in words
    elif numbered:
        fits = count_words(words) <= MAX_MARKED_WORDS
    else:
        short = count_words(words) <= MAX_UNMARKED_WORDS and rest > 2 * len(words)
        fits = first and habit and short and not _NO_TOPIC.search(words)
    return heading.removeprefix("——") if fits else ""


def bare_heading(text: str, before: Block | None, block: Block, after: Block | None) -> str:
    """A short line with no full stop that stands over a paragraph: "2. Findings"."""
    line = text[block.start : block.end]
    if not after or block.locator.article or block.kind not in ("paragraph", "list_item"):
        return ""
    if len(line) > 80 or count_words(line) > MAX_ENGLISH_WORDS + 2 or _ENDED.search(line):
        return ""
    below = text[after.start : after.end]
    if after.kind == "heading" or not _ENDED.search(below) or below[0].islower():
        return ""
    if re.search("[:：，]", line) or _FIGURE.search(
        re.sub(RECENT_YEAR, "", without_numbering(line))
    ):
        return ""
    if NUMBERING.match(line):
        return "" if after.kind == "list_item" and not NUMBERING.match(below) else line
    # 附件1 has its name on the next line.
    names_part = before and before.kind == "heading" and before.locator.headings
    return line if names_part and block.kind == "paragraph" else ""


def without_numbering(heading: str) -> str:
    numbered = NUMBERING.match(heading)
    return (heading[numbered.end() :] if numbered else heading).strip()
