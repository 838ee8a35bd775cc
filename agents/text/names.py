"""Proper names, as far as capitals and title marks show them."""

import re

from factdesk.agents.text.terms import STOP_WORDS

_WORD = re.compile(r"[A-Za-zÀ-ɏ0-9]+(?:[-'’&.][A-Za-zÀ-ɏ0-9]+)*")
_MARKED = re.compile(r"《([^《》]{1,40})》|「([^「」]{2,20})」")
_INSIDE = frozenset(["of", "the", "de", "da", "del", "van", "von", "der", "la", "le", "al"])
_NO_NAME = STOP_WORDS | frozenset(
    """he she they his her these those there i we you after before during since although while
    both besides however under name list compare describe explain summarize summarise can should
    january february march april may june july august september october november december
    """.split()  # noqa: SIM905
)


def names_in(text: str) -> list[str]:
    """Runs of capitalised words, and titles in 《》. A sentence's first word may slip in."""
    names = [found[1] or found[2] for found in _MARKED.finditer(text)]
    run: list[re.Match[str]] = []
    for word in _WORD.finditer(text):
        gap = text[run[-1].end() : word.start()] if run else ""
        after_initial = gap == ". " and len(run[-1].group()) <= 2
        if run and not (gap == " " or after_initial):
            names.append(_name(text, run))
            run = []
        if word.group()[0].isupper() or (run and word.group() in _INSIDE):
            run.append(word)
        elif run:
            names.append(_name(text, run))
            run = []
    return list(dict.fromkeys(filter(None, [*names, _name(text, run)])))


def _name(text: str, run: list[re.Match[str]]) -> str:
    kept = [word for word in run if word.group().lower() not in _NO_NAME | _INSIDE]
    return re.sub(r"['’]s$", "", text[kept[0].start() : kept[-1].end()]) if kept else ""
