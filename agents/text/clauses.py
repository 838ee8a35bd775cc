"""Where the clauses of a sentence end, in Chinese and English."""

import re
from itertools import pairwise

from factdesk.agents.text.dates import YEAR

CLAUSE_END = re.compile(r"(?<!\d)[,，:：]|[,:：](?!\d)|，(?!\d{3}(?![\d年]))|[;；]|——|\s[—–|]\s|\t")
# Not a colon, so that a label stays with its value.
PAUSE = re.compile(r"(?<!\d),|,(?!\d)|[，；;]")
# It parts the members of a long sentence, and the cells of a table's row.
SEMICOLON = re.compile("[;；]")
# The words between two marks, in a question or in Chinese. An English comma does not count.
CLAUSE = re.compile(r"[^，。；：？！?!;]+")
# Also before the words that join a further assertion to an English sentence.
ASSERTION_END = re.compile(
    r"[,，](?!\d{3}\b)|[;；：()（）—]|: | [-–] "
    r"| (?=but |which |who |(?:and|or) (?:the|it|they|[A-Z]))"
)
# In "£412m (2023: £381m)", the bracket is a clause of its own, and its year goes no further.
COMPARATIVE = rf"[(（](?:FY ?)?{YEAR}年?[:：][^()（）]{{1,60}}[)）]"
# Where a sentence may turn to another period.
PERIOD_END = re.compile(
    rf"(?={COMPARATIVE})|{COMPARATIVE}|[，；;]|,(?! ?\d)"
    r"|(?= (?:compared (?:to|with)|versus|against|(?:up|down) from|while|whereas) )"
    r"|(?<=\d{4})(?= (?:and|to) [$£€\d])(?! \w+ \d{4}\b)"
)


def clause_spans(sentence: str, ends: re.Pattern[str] = CLAUSE_END) -> list[tuple[int, int]]:
    """They cover the whole sentence, each with the mark that ends it."""
    cuts = (found.end() for found in ends.finditer(sentence))
    return list(pairwise(dict.fromkeys([0, *cuts, len(sentence)])))


def clauses_of(sentence: str, ends: re.Pattern[str] = CLAUSE_END) -> list[str]:
    return [sentence[start:end] for start, end in clause_spans(sentence, ends)]


def clause_around(sentence: str, start: int, end: int) -> tuple[int, int]:
    """The span, widened to whole clauses."""
    cuts = [0, *(last for _, last in clause_spans(sentence))]
    return max(cut for cut in cuts if cut <= start), min(cut for cut in cuts if cut >= end)
