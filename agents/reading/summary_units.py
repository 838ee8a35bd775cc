"""What a summary can be made of, and what each piece is worth by its kind and its place."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from factdesk.agents.reading import cues
from factdesk.agents.reading.figures import amounts_in
from factdesk.agents.reading.library import Spot
from factdesk.agents.reading.outline import Line, Part
from factdesk.agents.reading.quoting import Range, leans_back
from factdesk.agents.reading.talk import Talk, spoken_words
from factdesk.agents.text.clauses import SEMICOLON, clause_spans
from factdesk.agents.text.normal import fold
from factdesk.contracts.language import count_words

SHORTEST_WORDS = 5
OPENING_SHARE = 0.15


@dataclass(frozen=True)
class Piece:
    """A statement, or one of the clauses that semicolons part."""

    line: Line
    part: int
    span: Range
    text: str
    prior: float  # by what it is and where it stands, before its words are weighed
    speaks_for_itself: bool  # a heading, or Chinese figures: its words need no weighing
    introduces: bool  # it opens a meeting, and is on none of its topics

    @property
    def spot(self) -> Spot:
        return self.line.spot


def pieces_of(parts: Sequence[Part], opening: set[int]) -> list[Piece]:
    talk = Talk([line for part in parts for line in part.lines])
    return [
        each for at, part in enumerate(parts) for each in _pieces(part, at, at in opening, talk)
    ]


def opening_parts(parts: Sequence[Part]) -> set[int]:
    """A document, and a section that has sub-parts, sums itself up first with its main figures."""
    numbered = list(enumerate(parts))
    sections = [list(run) for _, run in groupby(numbered, key=lambda each: each[1].headings[:1])]
    if not any(part.headings for part in parts):
        return set()
    opening = set()
    for section in [each for each in sections if len(each) > 2] or [numbered]:
        room = OPENING_SHARE * sum(part.words for _, part in section)
        for at, part in section:
            if room > 0 and sum(amounts_in(line.text) for line in part.lines) >= 2:
                opening.add(at)
            room -= part.words
    return opening


def _pieces(part: Part, at: int, opens: bool, talk: Talk) -> Iterator[Piece]:
    figures_before = provisions = 0
    sizes = Counter(line.spot.row for line in part.lines)
    for number, line in enumerate(part.lines):
        origin = line.spot.origin
        provisions += line.spot.at == 0
        for span, text in _clauses(line):
            figures = 0 if origin.law else min(amounts_in(text), 3)
            if count_words(text) < SHORTEST_WORDS and not (figures or line.is_heading):
                continue
            is_main_point = line.is_heading and number == 0 and len(part.headings) > 1
            if origin.law:
                prior = _of_provision(line, sizes[line.spot.row], provisions)
            elif any(cues.DECISION.search(fold(heading)) for heading in part.headings[-1:]):
                prior = 2.0
            elif talk.has(line):
                prior = talk.weight_of(line) * (1.3 if figures else 1)
                span, text = spoken_words(line) if text == line.text else (span, text)
            elif is_main_point:
                prior = 2.0
            elif figures:
                # A writer gives the figures that matter most first.
                prior = 0.6 + (0.5 + opens) * math.sqrt(figures) / (1 + figures_before / 10)
                figures_before += 1
            else:
                prior = _without_figures(line, text)
            prior += 0.4 * (origin.language == "zh" and "“" in text and prior > 0.1)  # a programme
            if text.endswith(("?", "？", "！", "：", ":")):
                prior *= 0.4
            elif leans_back(text) and not talk.has(line):
                prior *= 0.6
            is_plain = is_main_point or bool(figures and origin.language == "zh")
            introduces = line.spot in talk.opening
            yield Piece(line, at, span, text, prior, is_plain or introduces, introduces)


def _clauses(line: Line) -> list[tuple[Range, str]]:
    """A provision is never cut: its clauses qualify each other."""
    start, origin = line.spot.statement.start, line.spot.origin
    if origin.language != "zh" or origin.law:
        return [(line.spot.span, line.text)]
    spans = clause_spans(line.text, SEMICOLON)
    return [((start + first, start + last), line.text[first:last]) for first, last in spans]


def _without_figures(line: Line, text: str) -> float:
    folded = fold(text)
    if cues.DECISION.search(folded) or len(cues.PROBLEMS.findall(folded)) > 1:
        return 0.9
    if line.spot.origin.language != "zh":
        return 0.6
    # A review's sentence about "us" is rhetoric, unless it admits a fault.
    is_of_us = "我们" in text and line.context.mood != "plan" and not cues.PROBLEMS.search(folded)
    return 0.02 if is_of_us or cues.COURTESY.search(folded) else 0.4 if line.is_heading else 0.25


def _of_provision(line: Line, statements: int, place: float) -> float:
    """A chapter opens with its main rule, and a rule that matters is spelled out at length."""
    if line.context.mood != "rule" or line.text.endswith(("：", ":")):
        return 0
    opens = line.spot.at == 0 or (line.spot.at == 1 and bool(line.spot.statement.lead))
    refers = "条" in line.text[8:].replace("条件", "").replace("条例", "")
    return (1 if opens else 0.4) * (1 + math.log2(statements) / 4) / (1 + place / 12) / (1 + refers)
