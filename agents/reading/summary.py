"""Chooses what stands for some parts of a document, within a number of words."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from factdesk.agents.reading import cues
from factdesk.agents.reading.figures import amounts_in
from factdesk.agents.reading.library import Spot, terms_of
from factdesk.agents.reading.outline import Line, Part
from factdesk.agents.reading.quoting import leans_back
from factdesk.agents.text.normal import fold
from factdesk.contracts.language import count_words

Range = tuple[int, int]

SHORTEST_WORDS = 5
EASY_WORDS = 28  # a longer sentence must say more to earn its place
WORTH = 0.04  # of the best piece's score; below it, the room is better left empty
OPENING_SHARE = 0.15
ASKER = 0.2  # of whose sentences are questions
MOST_PIECES = 4_000  # that are weighed against each other

# Speech that leans on what was just said.
_LOOSE = re.compile(
    r"^(?:[^:]{1,40}: )?(?:and|but|well|yes|no|just|again|also|or)\b|\byou(?:r|'ve)?\b"
)
_SEMICOLON = re.compile(r"[^；]+；?")


@dataclass(frozen=True)
class Piece:
    """A statement, or one of the clauses that semicolons part."""

    line: Line
    part: int
    span: Range
    text: str
    prior: float  # by what it is and where it stands, before its words are weighed
    speaks_for_itself: bool  # a heading, or Chinese figures: its words need no weighing

    @property
    def spot(self) -> Spot:
        return self.line.spot


class _Talk(NamedTuple):
    names: set[str]  # by which the speakers address each other
    askers: set[str]


def summary_of(
    parts: Sequence[Part], words: float, bearing: Mapping[Spot, float] | None = None
) -> list[Piece]:
    """Weightiest first. With `bearing`, only what bears on a topic, from 0 to 1, is taken."""
    opening, talk = _opening_parts(parts), _talk_of(parts)
    pieces = [
        piece
        for at, part in enumerate(parts)
        for piece in _pieces(part, at, at in opening, talk)
        if bearing is None or bearing.get(piece.spot)
    ]
    pieces = sorted(pieces, key=lambda piece: -piece.prior)[:MOST_PIECES]
    weights, novelty = _term_weights(pieces, len(parts)), dict[str, float]()
    costs = {piece: _cost(piece) for piece in pieces}
    sizes = dict.fromkeys((piece.part for piece in pieces), 0.0)
    for piece in pieces:
        sizes[piece.part] += (costs[piece] + 1) * (bearing[piece.spot] ** 4 if bearing else 1)
    roots = {at: size**0.45 for at, size in sizes.items()}
    for at in opening.intersection(roots) if bearing is None else ():
        roots[at] *= 1 + 3 / (1 + sum(other < at for other in opening)) ** 0.7
    shares = {at: words * root / sum(roots.values()) for at, root in roots.items()}
    own_terms = {piece: terms_of(piece.text) for piece in pieces}

    def density(piece: Piece) -> float:
        own = (weights[piece.part, term] * novelty.get(term, 1) for term in own_terms[piece])
        return sum(own) / max(costs[piece], 0.7 * EASY_WORDS)

    # Each part is measured by its own best, so that a quiet one is heard too.
    usual = dict.fromkeys(shares, 0.0)
    for piece in pieces:
        usual[piece.part] = max(usual[piece.part], density(piece))

    def score(piece: Piece) -> float:
        content = (
            1.0 if piece.speaks_for_itself else 0.2 + density(piece) / (usual[piece.part] or 1)
        )
        crowding = 1 + (spent[piece.part] / shares[piece.part]) ** 2
        length = math.pow(max(costs[piece] / EASY_WORDS, 1), 0.7)
        on_topic = bearing[piece.spot] ** 2 if bearing else 1
        return piece.prior * content * on_topic / crowding / length

    chosen: list[Piece] = []
    spent = dict.fromkeys(shares, 0.0)
    said: set[str] = set()
    waiting = {piece: score(piece) for piece in pieces}
    least = (WORTH if bearing else 2 * WORTH) * max(waiting.values(), default=0)
    while waiting:
        # Scores only fall, so a piece that still leads after it is weighed again is the best.
        piece = max(waiting, key=waiting.__getitem__)
        if (now := score(piece)) < waiting[piece] - 1e-9:
            waiting[piece] = now
            continue
        if waiting.pop(piece) < least:
            break
        if costs[piece] <= words - sum(spent.values()) and piece.text not in said:
            chosen.append(piece)
            said.add(piece.text)
            spent[piece.part] += costs[piece]
            for term in own_terms[piece]:
                novelty[term] = novelty.get(term, 1) * 0.3
            left = words - sum(spent.values())
            waiting = {each: value for each, value in waiting.items() if costs[each] <= left}
    return chosen


def _cost(piece: Piece) -> float:
    lead = piece.spot.statement.lead
    return count_words(piece.text) + (
        count_words(lead.quote) if lead and piece.spot.origin.law else 0
    )


def _opening_parts(parts: Sequence[Part]) -> set[int]:
    """A section that has sub-parts sums itself up first, and gives its main figures there."""
    opening = set()
    for _, run in groupby(enumerate(parts), key=lambda each: each[1].headings[:1]):
        section = list(run)
        room = OPENING_SHARE * sum(part.words for _, part in section)
        for at, part in section if len(section) > 2 and section[0][1].headings else ():
            if room > 0 and sum(amounts_in(line.text) for line in part.lines) >= 2:
                opening.add(at)
            room -= part.words
    return opening


def _term_weights(pieces: Sequence[Piece], parts: int) -> dict[tuple[int, str], float]:
    """A word counts in a part for being said often there, and more where few other parts say it."""
    counts = Counter((piece.part, term) for piece in pieces for term in terms_of(piece.text))
    spread = Counter(term for _, term in counts)

    def weight(count: int, term: str) -> float:
        # Short words are mostly those that any text has: "think", "going", 们.
        substance = min(max(len(term) - 3, 0) / 3, 1) if term.isascii() else float(len(term) > 1)
        return substance * math.log1p(count - 0.7) * math.log(1.5 + parts / spread[term])

    return {(part, term): weight(count, term) for (part, term), count in counts.items()}


def _of_talk(line: Line, talk: _Talk) -> float:
    """In a meeting, answers and decisions outweigh the asking and the running of it."""
    folded = fold(line.text)
    if cues.COURTESY.search(folded) or not talk.names.isdisjoint(
        line.text.split(": ", 1)[-1].replace(",", " ").split()
    ):
        return 0.15
    if line.text.endswith("—") or line.text.startswith(("—", "[")):  # broken off
        return 0.05
    is_loose = "—" in line.text or _LOOSE.search(folded)
    return (
        (1 + bool(cues.DECISION.search(folded)) / 2)
        * (0.5 if line.context.speaker in talk.askers else 1)
        / (1 + bool(is_loose) / 2)
    )


def _talk_of(parts: Sequence[Part]) -> _Talk:
    lines = [line for part in parts for line in part.lines if line.context.speaker]
    said = Counter(line.context.speaker for line in lines)
    asked = Counter(line.context.speaker for line in lines if line.text.endswith(("?", "？")))
    askers = {speaker for speaker, count in asked.items() if count > ASKER * said[speaker]}
    return _Talk({speaker.split()[0] for speaker in said}, askers)


def _pieces(part: Part, at: int, opens: bool, talk: _Talk) -> Iterator[Piece]:
    figures_before = provisions = 0.0
    sizes = Counter(line.spot.row for line in part.lines)
    for number, line in enumerate(part.lines):
        statement, origin = line.spot.statement, line.spot.origin
        provisions += line.spot.at == 0
        cuttable = origin.language == "zh" and not origin.law
        clauses = _SEMICOLON.finditer(statement.text) if cuttable else ()
        for start, end in [each.span() for each in clauses] or [(0, len(statement.text))]:
            text = statement.text[start:end]
            figures = 0 if origin.law else min(amounts_in(text), 3)
            if count_words(text) < SHORTEST_WORDS and not (figures or line.is_heading):
                continue
            if origin.law:
                prior = _of_provision(line, sizes[line.spot.row], provisions)
            elif line.is_heading and number == 0 and len(part.headings) > 1:
                prior = 2.0
            elif line.context.speaker and len(talk.names) > 1:
                prior = _of_talk(line, talk) * (0.6 + 0.2 * bool(figures))
            elif origin.language != "zh":
                prior = 0.6 + 0.2 * bool(figures)
            elif figures:
                # A writer gives the figures that matter most first.
                prior = 0.6 + (0.5 + opens) * math.sqrt(figures) / (1 + figures_before / 10)
                figures_before += 1
            else:
                # With no figure, a review's sentence about "us" is rhetoric.
                is_rhetoric = (
                    "我们" in text
                    and line.context.mood != "plan"
                    and not cues.PROBLEMS.search(text)
                )
                prior = (
                    0.02
                    if is_rhetoric or cues.COURTESY.search(text)
                    else 0.25 + 0.15 * line.is_heading
                )
            prior += 0.4 * (origin.language == "zh" and "“" in text)  # it names a programme
            prior += 0.4 * bool(
                cues.DECISION.search(text) and not (origin.law or line.context.speaker)
            )
            if text.endswith(("?", "？", "！")) or (text.endswith(("：", ":")) and not origin.law):
                prior *= 0.4
            elif leans_back(text):
                prior *= 0.6
            span = statement.start + start, statement.start + end
            yield Piece(line, at, span, text, prior, (bool(figures) and cuttable) or prior >= 2)


def _of_provision(line: Line, statements: int, place: float) -> float:
    """A chapter opens with its main rule, and a rule that matters is spelled out at length."""
    if line.context.mood != "rule" or line.text.endswith(("：", ":")):
        return 0
    opens = line.spot.at == 0 or (line.spot.at == 1 and bool(line.spot.statement.lead))
    refers = "条" in line.text[8:].replace("条件", "").replace("条例", "")
    return (1 if opens else 0.4) * (1 + math.log2(statements) / 4) / (1 + place / 12) / (1 + refers)
