"""Phrases that can name a topic. With no word list for Chinese, whole clauses are pared down."""

import re
from collections.abc import Iterator

from factdesk.agents.text.terms import STOP_WORDS
from factdesk.contracts.language import HAN

SHORTEST, LONGEST = 4, 12  # Chinese characters
LONGEST_WORDS = 3

_CLAUSE = re.compile(f"[{HAN}]+")
# What an official heading opens and closes with, whatever it is about.
_URGING = re.compile(
    "^(?:[一二三四五六七八九十]+是|进一步|全方位|更大力度|更好|大力|着力|聚力|加力|奋力|努力|全力|切实"
    "|扎实|持续|深入|全面|积极|加快|不断|坚持|坚定不移|纵深|统筹|协同|推进|推动|促进|实施|加强|强化"
    "|深化|提升|提高|增强|抓好|做好|落实|培育|发展|建设|构建|打造|完善|以)+"
)
_INSIDE = re.compile("推进|推动|促进|加快|实施|深化")
_CLOSING = re.compile("(?:建设|战略|工作|取得.*|进一步.*|持续.*|不断.*)$")
_EMPTY = re.compile(
    r"[年的]|^[一二三四五六七八九十]|总体要求|名词解释|[主重]要任务|[和与]$|^[和与]"
)
_WORDS = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:-[A-Za-z0-9]+)*|[^\sA-Za-z]")
_NO_TOPIC = STOP_WORDS | frozenset(
    """about across after against all also among any approach approaches based before better
    between beyond both but can case could during each effective efficient first good high into
    large larger many method methods more most much need new not novel one only other our out over
    paper per results review several should simple some state-of-the-art study such survey than
    there these they through toward towards two under up us use used using very via we well will
    within without work worth would you your""".split()  # noqa: SIM905
)


def phrases_in(text: str) -> Iterator[str]:
    for clause in _CLAUSE.findall(text):
        for pared in dict.fromkeys(map(pared_down, (clause, _INSIDE.split(clause)[-1]))):
            if SHORTEST <= len(pared) <= LONGEST and not _EMPTY.search(pared):
                yield pared
    run: list[str] = []
    for word in (*_WORDS.findall(text), ""):
        if len(word) > 1 and word.lower() not in _NO_TOPIC:
            run.append(word)
            continue
        for size in range(2, LONGEST_WORDS + 1):
            yield from (" ".join(run[at : at + size]) for at in range(len(run) - size + 1))
        run = []


def pared_down(clause: str) -> str:
    return _CLOSING.sub("", _URGING.sub("", clause))


def comparable(text: str) -> str:
    """So that `in` finds a phrase whatever its case, hyphens and plurals, but only whole words."""
    words = re.findall(rf"[{HAN}]|[^\W_{HAN}]+|[^\w\s-]", text.casefold())
    return f" {' '.join(w.removesuffix('s') if len(w) > 3 else w for w in words)} "
