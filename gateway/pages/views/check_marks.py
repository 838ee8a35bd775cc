"""Where the audited sentences stand in the draft's text.

An audit gives each sentence without its reference marks and with its spaces tidied, so they are
found by their letters and digits: whole if possible, and otherwise piece by piece.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

LONGEST_REFERENCE = 250  # letters and digits that may stand between two pieces of a sentence
FIRST_PIECE, LATER_PIECE = 12, 4
CLOSING = ".!?。！？；;:：”’\"')）」』》%％"
OPENING = '“‘"(（「『《$£€¥'


class Piece(NamedTuple):
    text: str
    sentence: int | None  # its place among the audit's sentences


def paragraphs_of(text: str, sentences: Sequence[str]) -> list[list[Piece]]:
    """All of the text, and each sentence once. One that cannot be found is put after the text."""
    paragraphs: list[list[Piece]] = [[]]
    lost, at = [], 0

    def plain(between: str) -> None:
        first, *others = between.split("\n")
        paragraphs[-1].append(Piece(first, None))
        paragraphs.extend([Piece(line, None)] for line in others)

    for number, span in enumerate(_spans(text, sentences)):
        if span is None:
            lost.append([Piece(sentences[number], number)])
            continue
        start = max(span[0], at)
        plain(text[at:start])
        paragraphs[-1].append(Piece(text[start : span[1]], number))
        at = span[1]
    plain(text[at:])
    return [each for each in paragraphs if any(piece.text.strip() for piece in each)] + lost


def _spans(text: str, sentences: Sequence[str]) -> Iterator[tuple[int, int] | None]:
    places = [at for at, character in enumerate(text) if character.isalnum()]
    letters, after = "".join(text[at] for at in places), 0
    for sentence in sentences:
        found = _find("".join(filter(str.isalnum, sentence)), letters, after)
        if found is None:
            yield None
            continue
        after = found[1]
        start, end = places[found[0]], places[after - 1] + 1
        while start and text[start - 1] in OPENING:
            start -= 1
        while end < len(text) and text[end] in CLOSING:
            end += 1
        yield start, end


def _find(wanted: str, letters: str, after: int) -> tuple[int, int] | None:
    """The nearest place: a repeat further on must not draw it past the sentences between."""
    if not wanted:
        return None
    whole = letters.find(wanted, after)
    until = whole if whole >= 0 else len(letters)
    for size in (FIRST_PIECE, LATER_PIECE, 1):
        start = letters.find(wanted[:size], after, until)
        if start >= 0 and (end := _end_of_pieces(wanted, letters, start, until)):
            return start, end
    return (whole, whole + len(wanted)) if whole >= 0 else None


def _end_of_pieces(wanted: str, letters: str, at: int, until: int) -> int | None:
    done = 0
    while done < len(wanted):
        piece = wanted[done : done + (LATER_PIECE if done else 1)]
        at = letters.find(piece, at, min(at + LONGEST_REFERENCE, until))
        if at < 0:
            return None
        while done < len(wanted) and at < until and letters[at] == wanted[done]:
            at, done = at + 1, done + 1
    return at
