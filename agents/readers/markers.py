"""The numbering by which a line shows its part in a document: 第二章, 一、, （三）, Article 4."""

import re

_COUNT = "[零〇一二两三四五六七八九十百千]{1,9}"
_ORDINAL = rf"第 ?(?:{_COUNT}|\d{{1,4}}(?:\.\d{{1,3}}){{0,2}}) ?"

# "第五条规定的…" is a sentence about an article, not the start of one.
ARTICLE = re.compile(
    rf"{_ORDINAL}[条條](?:之{_COUNT})?"
    r"(?!第|[规規]定|所[列称稱规規指述]|[的和至中、，。）)]|或者?第|以?及第)"
    r"|(?:Article|ARTICLE) \d{1,4}[a-z]?(?=$|[.:]? [A-Z(\d–—-]|[.:]$)"
)
DIVISION = re.compile(rf"{_ORDINAL}(分?[编編]|篇|部分|章|[节節])(?!第|[规規]定|[的和至中、，。])")
ENGLISH_DIVISION = re.compile(
    r"(Part|Title|Chapter|PART|TITLE|CHAPTER) (?:\d{1,3}|[IVXLC]{1,7})(?=$|[.:]? ?[A-Z–—-])"
)
FIRST_RANK = re.compile(f"{_COUNT} ?[、．]")
SECOND_RANK = re.compile(f"[（(] ?{_COUNT} ?[）)]")
BULLET = re.compile("[•●○◦▪■□◆◇►▶➢‣⁃\ue000-\uf8ff] ?|[-*+·] ")
NUMBERED = re.compile(
    r"\d{1,3}(?:[.)] |[、．）]|\.(?=[^\x00-\x7f]))|[（(](?:\d{1,3}|[a-z]|[ivx]{2,4})[）)](?!\()"
    r"|[a-z]\) |[①-⒛]"
)
# A line of a table of contents: dots that lead to a page number.
LEADER = re.compile(r"(?:(?:[.·．] ?){4}|[…⋯]{2}) ?[(（]?(?:\d{1,4}|[ivx]{1,6})[)）]?$")
SALUTATION = re.compile("(?:各位|同志们|尊敬的|女士们).{0,12}?[：:！!，]")
_SENTENCE_END = re.compile("[。！？；：.!?;:…][\"'”’」』）)\\]]*$")


def is_item(line: str) -> bool:
    return any(mark.match(line) for mark in (FIRST_RANK, SECOND_RANK, BULLET, NUMBERED))


def opens_block(line: str) -> bool:
    return is_item(line) or any(mark.match(line) for mark in (ARTICLE, DIVISION, ENGLISH_DIVISION))


def ends_sentence(line: str) -> bool:
    return bool(_SENTENCE_END.search(line[-8:]))


def without_number(line: str) -> str:
    for mark in (DIVISION, FIRST_RANK, SECOND_RANK, BULLET, NUMBERED):
        if found := mark.match(line):
            return line[found.end() :].lstrip(" 、")
    return line
