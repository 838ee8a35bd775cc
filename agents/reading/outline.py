"""A document's main parts: by its headings, or by its shifts of topic where it has none."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, groupby, pairwise

from factdesk.agents.reading import cues
from factdesk.agents.reading.library import Opened, Spot, terms_of
from factdesk.agents.text.normal import fold
from factdesk.agents.text.words import Word, words_in
from factdesk.contracts.context import Context
from factdesk.contracts.language import count_words

DEPTH = 2
WINDOW_WORDS = 250  # compared on each side of a possible shift
SHORTEST_PART_WORDS = 300

_AFTER_ARTICLE = re.compile(r"\b(?:[Tt]he|[Aa]n?) ([\w-]+)")
_FILLERS = frozenset(
    """think going very really just also some those them than then into could because being make
    sure need know like said quite more other things actually well""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Line:
    """A statement in its place in the outline."""

    spot: Spot
    context: Context
    is_heading: bool  # it only names the topic of what follows

    @property
    def text(self) -> str:
        return self.spot.statement.text

    @property
    def is_appended(self) -> bool:
        return cues.is_appended(self.context.headings)


@dataclass(frozen=True)
class Part:
    headings: tuple[str, ...]  # outermost first; none in a document that has none
    lines: tuple[Line, ...]

    @property
    def words(self) -> float:
        return sum(count_words(line.text) for line in self.lines)


def lines_of(spots: Sequence[Spot], opened: Opened) -> list[Line]:
    contexts = opened.contexts
    return [Line(spot, contexts.at(*spot.span), contexts.is_heading(*spot.span)) for spot in spots]


def parts_of(lines: Sequence[Line], most: int) -> list[Part]:
    """`most` limits only the parts that are told by topic."""
    by_heading = groupby(lines, key=lambda line: line.context.headings[:DEPTH])
    parts = [Part(headings, tuple(own)) for headings, own in by_heading]
    total = sum(part.words for part in parts) or 1
    return [
        piece
        for part in parts
        for piece in _by_topic(part, round(most * part.words / total) if len(parts) < 3 else 1)
    ]


def _by_topic(part: Part, pieces: int) -> list[Part]:
    """Cuts where the words before have least in common with the words after."""
    lines = part.lines
    ends = [0.0, *accumulate(count_words(line.text) for line in lines)]
    shortest = max(SHORTEST_PART_WORDS, ends[-1] / max(pieces, 1) / 2)
    gaps = [at for at in range(1, len(lines)) if lines[at].spot.at == 0] if pieces > 1 else []
    spread = Counter(term for line in lines for term in line.spot.terms)

    def window(at: int, step: int) -> dict[str, float]:
        counts: Counter[str] = Counter()
        start = at
        while 0 <= at < len(lines) and abs(ends[at] - ends[start]) < WINDOW_WORDS:
            counts.update(lines[at].spot.terms)
            at += step
        return {term: n * math.log(len(lines) / spread[term]) for term, n in counts.items()}

    cuts = [0, len(lines)]
    for gap in sorted(gaps, key=lambda at: _cosine(window(at - 1, -1), window(at, 1))):
        if len(cuts) <= pieces and all(abs(ends[gap] - ends[cut]) >= shortest for cut in cuts):
            cuts.append(gap)
    return [Part(part.headings, lines[start:end]) for start, end in pairwise(sorted(cuts))]


def _cosine(one: dict[str, float], other: dict[str, float]) -> float:
    shared = sum(weight * other.get(term, 0) for term, weight in one.items())
    return shared / (math.hypot(*one.values()) * math.hypot(*other.values()) or 1)


def key_phrases(parts: Sequence[Part], quoted: Sequence[str]) -> list[str]:
    """For each part, the run of words that it keeps returning to; empty if there is none.

    It is to stand over what is `quoted` of the part, so one that the quotes have goes first.
    """
    names = {
        word for part in parts for line in part.lines for word in fold(line.context.speaker).split()
    }
    counts = [
        Counter(p for line in part.lines for p in _phrases(line.text, names)) for part in parts
    ]
    spread = Counter(fold(phrase) for own in counts for phrase in own)
    text = " ".join(line.text for part in parts for line in part.lines)
    nominal = {word.lower() for word in _AFTER_ARTICLE.findall(text)}

    def worth(phrase: str, shown: frozenset[str]) -> float:
        own, first = terms_of(phrase), phrase.split()[0]
        names_a_thing = not first.isascii() or first.lower() in nominal  # not "such legislation"
        rarity = math.log((len(parts) + 1) / spread[fold(phrase)])
        is_shown = 0.05 + (len(own & shown) / (len(own) or 1)) ** 3
        return math.sqrt(len(phrase)) * rarity * is_shown * (1 if names_a_thing else 0.03)

    chosen: list[str] = []
    for own, shown in zip(counts, map(terms_of, quoted), strict=True):
        scores = {
            phrase: (count - 1) * worth(phrase, shown)
            for phrase, count in own.items()
            if count > 1 and phrase not in chosen
        }
        chosen.append(max(scores, key=scores.__getitem__, default=""))
    return [phrase[:1].upper() + phrase[1:] for phrase in chosen]


def _phrases(text: str, names: set[str]) -> set[str]:
    """Two or three content words in a row."""
    found, run = set(), list[Word]()
    for word in words_in(text):
        is_vague = cues.VAGUE.fullmatch(word.text) or cues.COURTESY.fullmatch(word.text)
        is_plain = word.tag == "eng" and (len(word.text) < 4 or word.text in _FILLERS)
        if not word.is_content or is_vague or is_plain or word.text in names:
            run = []
            continue
        run = [*run[-2:], word] if run and word.start - run[-1].end <= 1 else [word]
        found |= {text[first.start : word.end] for first in run[:-1]}
    return found
