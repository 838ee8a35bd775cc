"""Which words of a text stand out: what was asked for, a heading, and what differs."""

import re
import unicodedata
from difflib import SequenceMatcher
from itertools import groupby

from factdesk.agents.text.numerals import CHINESE_NUMERAL
from factdesk.contracts.report import ReportSentence

# A figure is one token, so that 2.4 against 2.6 is marked whole; Chinese goes by characters.
_TOKEN = re.compile(rf"\d+(?:[.,]\d+)*|[A-Za-zÀ-ɏ]+|{CHINESE_NUMERAL}|\s+|.")
MAX_TOKENS = 2_000
CHANCE_MATCH = 2  # characters; so few between two differences do not part them

Pieces = list[tuple[str, bool]]  # each with whether it is marked


def differences(before: str, after: str) -> tuple[Pieces, Pieces]:
    """Each text, with what the other lacks marked."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    if len(old) + len(new) > MAX_TOKENS:  # matching takes quadratic time
        return [(before, before != after)], [(after, before != after)]
    # A colon that was set in full width is the same colon.
    one, other = ([unicodedata.normalize("NFKC", token) for token in each] for each in (old, new))
    steps = SequenceMatcher(None, one, other, autojunk=False).get_opcodes()
    was: Pieces = []
    now: Pieces = []
    for at, (step, a, b, c, d) in enumerate(steps):
        text = "".join(old[a:b])
        by_chance = 0 < at < len(steps) - 1 and len(text) <= CHANCE_MATCH
        was.append((text, step != "equal" or by_chance))
        now.append(("".join(new[c:d]), step != "equal" or by_chance))
    return joined(was), joined(now)


def emphasised(text: str, sentence: ReportSentence) -> Pieces:
    """`text` is the sentence as it is set out. A result closes its sum."""
    answer = " ".join((sentence.answer or sentence.heading or sentence.stress).split())
    if not answer or answer not in text or (answer == text and not sentence.stress):
        return [(text, False)]
    before, _, after = text.rpartition(answer) if sentence.derived else _around(text, answer)
    return joined([(before, False), (answer, True), (after, False)])


def _around(text: str, answer: str) -> tuple[str, str, str]:
    """5% is not the end of 15%, nor 20 the start of 2024."""
    whole = re.search(rf"(?<![\d.]){re.escape(answer)}(?![.,]?\d)", text)
    at = whole.start() if whole else text.index(answer)
    return text[:at], answer, text[at + len(answer) :]


def joined(pieces: Pieces) -> Pieces:
    runs = groupby((piece for piece in pieces if piece[0]), key=lambda piece: piece[1])
    return [("".join(text for text, _ in run), marked) for marked, run in runs]
