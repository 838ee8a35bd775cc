"""Where the clauses of a sentence end, in Chinese and English."""

import re
from itertools import pairwise

CLAUSE_END = re.compile(r"(?<!\d)[,，:：]|[,:：](?!\d)|，(?!\d{3}(?![\d年]))|[;；]|——|\s[—–|]\s|\t")


def clause_spans(sentence: str) -> list[tuple[int, int]]:
    """They cover the whole sentence, each with the mark that ends it."""
    ends = (found.end() for found in CLAUSE_END.finditer(sentence))
    return list(pairwise(dict.fromkeys([0, *ends, len(sentence)])))


def clause_around(sentence: str, start: int, end: int) -> tuple[int, int]:
    """The span, widened to whole clauses."""
    cuts = [0, *(last for _, last in clause_spans(sentence))]
    return max(cut for cut in cuts if cut <= start), min(cut for cut in cuts if cut >= end)
