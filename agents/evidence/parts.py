"""Cuts a claim into the parts that can fail alone."""

import re

from factdesk.agents.evidence.qualifiers import cue
from factdesk.agents.evidence.wording import content_terms
from factdesk.agents.text.clauses import CLAUSE_END
from factdesk.agents.text.sentences import sentences
from factdesk.contracts.language import count_words

LONG_CLAIM_WORDS = 50
SHORTEST_PART_WORDS = 5
SHORTEST_CHUNK_WORDS = 20

_SEMICOLON = re.compile(r"(?<=[;；])|…+")
_JOINT = re.compile(r"(?<=，)|(?<=,)(?= (?:and|but|while|whereas) )")
_PHRASE = re.compile(rf"{CLAUSE_END.pattern}|[()（）]| (?:and|but|while|which|who|where|after) ")


def parts_of(text: str) -> list[str]:
    """Its sentences; those that are long, by clause, unless a condition ties them together."""
    parts = []
    for sentence in _joined(sentences(text), SHORTEST_PART_WORDS, " "):
        if count_words(sentence) <= LONG_CLAIM_WORDS:
            parts.append(sentence)
            continue
        for piece in _joined(_SEMICOLON.split(sentence), SHORTEST_PART_WORDS, ""):
            whole = count_words(piece) <= LONG_CLAIM_WORDS or cue("condition", piece)
            parts += [piece] if whole else _joined(_JOINT.split(piece), SHORTEST_CHUNK_WORDS, "")
    return [part.strip() for part in parts]


def _joined(pieces: list[str], shortest: int, between: str) -> list[str]:
    joined: list[str] = []
    for piece in pieces:
        if joined and count_words(joined[-1]) < shortest:
            joined[-1] += between + piece
        else:
            joined.append(piece)
    if len(joined) > 1 and count_words(joined[-1]) < shortest:
        joined[-2:] = [between.join(joined[-2:])]
    return joined


def least_covered(text: str, held: set[str]) -> str:
    """The phrase with most words that the evidence lacks; empty if the claim is one phrase."""
    phrases = [phrase for phrase in _PHRASE.split(text) if content_terms(phrase)]
    lacking = [len(content_terms(phrase) - held) for phrase in phrases]
    return phrases[lacking.index(max(lacking))] if len(phrases) > 1 and max(lacking) else ""
