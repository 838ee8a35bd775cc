"""Chooses the few lines of sources of any length that a model should read."""

import heapq
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

from factdesk.agents.evidence.reading import Line, Reading, rarity
from factdesk.agents.evidence.wording import content_terms, latin_names
from factdesk.agents.text.clauses import CLAUSE_END
from factdesk.agents.text.quantities import Quantity, date_parts, implies, quantities
from factdesk.agents.text.terms import terms
from factdesk.contracts.language import count_words, language_of
from factdesk.contracts.sources import Citation

SHORTLIST = 30
WINDOW_WORDS = 130
LONGEST_EXCERPT_WORDS = 80
NEAR_BONUS = 1.5
REPEATED = 0.2  # what a word is worth when another line has it already
LEAST_GAIN = 0.06  # of the claim's weight, for a line to be worth its tokens
LEAST_GAIN_FROM_OTHER_SOURCE = 0.25

_LEANS_BACK = re.compile(
    r"(?:[^,.]{1,30}, )?(?i:he|she|it|they|his|her|its|their|this|these)\b"
    r"|[他她它其该这此]|前款|上述"
)


@dataclass(frozen=True)
class Wanted:
    """What a claim needs its evidence to hold."""

    text: str

    @cached_property
    def terms(self) -> set[str]:
        return content_terms(self.text)

    @cached_property
    def common_terms(self) -> set[str]:
        return self.terms.difference(terms(" ".join(latin_names(self.text))))

    @cached_property
    def figures(self) -> list[Quantity]:
        return quantities(self.text)


@dataclass(frozen=True)
class Evidence:
    wanted: Wanted
    lines: list[Line]  # the best first
    shortlist: list[Line]

    @cached_property
    def readings(self) -> list[Reading]:
        return list(dict.fromkeys(line.reading for line in self.lines))

    @property
    def spans(self) -> tuple[Citation, ...]:
        return tuple(line.cite() for line in self.lines)

    @cached_property
    def premise(self) -> str:
        pieces = []
        in_order = sorted(self.lines, key=lambda x: (self.readings.index(x.reading), x.start))
        for _, group in groupby(in_order, key=lambda line: line.reading):
            lines = list(group)
            pieces += self._context(lines) + [_excerpt(line, self.wanted) for line in lines]
        *earlier, last = filter(None, pieces)
        return " ".join([*map(_closed, earlier), last])

    def _context(self, lines: list[Line]) -> list[str]:
        """The title and headings, where the claim has words from them that the lines lack."""
        lacking = set(terms(self.wanted.text)).difference(*(line.terms for line in lines))
        above = [lines[0].reading.title]
        for line in lines:
            above += [*line.block.locator.headings, line.block.locator.article]
        return [text[:200] for text in dict.fromkeys(above) if lacking.intersection(terms(text))]

    @cached_property
    def missing_figures(self) -> list[Quantity]:
        near = [line for line in self.shortlist if line.reading in self.readings]
        stated = [figure for line in {*self.lines, *near} for figure in line.figures]
        stated += quantities(self.premise)
        stated += [date for reading in self.readings for date in reading.dateline]
        return [figure for figure in self.wanted.figures if not self._gives(stated, figure)]

    def _gives(self, stated: list[Quantity], claimed: Quantity) -> bool:
        if any(implies(figure, claimed) for figure in stated):
            return True
        if claimed.unit != "date" or claimed.step > 1:
            return False
        # A text often gives the year once, and then only days and months.
        year, month, day = date_parts(claimed)
        if not any(reading.has(str(year)) for reading in self.readings):
            return False
        yearless = Quantity(month * 100 + day, "date", 0, 0)
        return not month or any(f.value < 10_000 and implies(f, yearless) for f in stated)


def shortlist(wanted: Wanted, readings: list[Reading]) -> list[Line]:
    """The lines that share most with the claim, the best first."""
    weights = rarity(set(terms(wanted.text)), readings)
    scores: Counter[Line] = Counter()
    for reading in readings:
        found: dict[Line, float] = {}
        for term, weight in weights.items():
            for line in reading.holding(term):
                found[line] = found.get(line, 0) + weight * (term not in reading.title_terms or 0.1)
        in_title = sum(weights[term] for term in weights.keys() & reading.title_terms)
        scores.update({line: score + in_title - line.words / 500 for line, score in found.items()})
    return heapq.nlargest(SHORTLIST, scores, key=scores.__getitem__)


def gather(wanted: Wanted, readings: list[Reading], lines: Sequence[Line]) -> Evidence:
    """Takes the line that adds most, until the claim is covered or the window is full."""
    if sum(reading.words for reading in readings) <= WINDOW_WORDS:
        everything = [*lines, *(line for reading in readings for line in reading.lines)]
        return Evidence(wanted, list(dict.fromkeys(everything)), list(lines))
    needs: dict[str | Quantity, float] = dict(rarity(wanted.terms, readings).items())
    needs |= dict.fromkeys(wanted.figures, max(needs.values(), default=1))
    total = sum(needs.values())
    holds = {line: _holds(line, wanted) for line in lines}
    related = {x: sum(needs[need] for need in held) / (total or 1) for x, held in holds.items()}
    chosen: list[Line] = []

    def gain(line: Line) -> float:
        """One shared word far from the rest is more often chance than evidence."""
        elsewhere = chosen and all(line.reading is not other.reading for other in chosen)
        least = LEAST_GAIN_FROM_OTHER_SOURCE if elsewhere else LEAST_GAIN
        adds = sum(needs.get(need, 0) for need in holds[line]) / (total or 1)
        if any(line.is_near(other) for other in chosen):
            adds *= NEAR_BONUS
        elif chosen and len(holds[line]) == 1 and holds[line] <= wanted.common_terms:
            adds = 0
        return adds + REPEATED * related[line] - least - _cost(line) / 2000

    while holds:
        best = max(holds, key=gain)
        if chosen and gain(best) <= 0:
            break
        if not chosen or sum(map(_cost, [*chosen, best])) <= WINDOW_WORDS:
            chosen.append(best)
            needs = {need: weight for need, weight in needs.items() if need not in holds[best]}
        del holds[best]
    return Evidence(wanted, with_surroundings(chosen), list(lines))


def with_surroundings(chosen: list[Line]) -> list[Line]:
    """Adds the lead-ins of items, and while there is room, the sentences that pronouns point to."""
    lines = list(dict.fromkeys([*chosen, *(line.lead for line in chosen if line.lead)]))
    for line in chosen:
        before = line.beside(-1) if _LEANS_BACK.match(line.text) else None
        if before and before not in lines and sum(map(_cost, [*lines, before])) <= WINDOW_WORDS:
            lines.append(before)
    return lines


def _closed(piece: str) -> str:
    """A title or a table row has no full stop, and would run on into the next line."""
    if not piece[-1].isalnum():
        return piece
    return piece + ("。" if language_of(piece) == "zh" else ".")


def _cost(line: Line) -> float:
    return min(line.words, LONGEST_EXCERPT_WORDS)


def _holds(line: Line, wanted: Wanted) -> set[str | Quantity]:
    figures = (f for f in wanted.figures if any(implies(stated, f) for stated in line.figures))
    return {*(wanted.terms & (line.terms | line.reading.title_terms)), *figures}


def _excerpt(line: Line, wanted: Wanted) -> str:
    """Of a very long line, the run of clauses that holds most of the claim."""
    if line.words <= max(LONGEST_EXCERPT_WORDS, 1.5 * count_words(wanted.text)):
        return line.text
    cuts = [0, *(found.end() for found in CLAUSE_END.finditer(line.text)), len(line.text)]
    clauses = [
        piece
        for start, end in pairwise(cuts)
        for piece in re.findall(r"(?s).{1,120}(?:\s|$)|.{1,60}", line.text[start:end])
    ]
    sought = set(terms(wanted.text))
    found = [sought.intersection(terms(clause)) for clause in clauses]
    sizes = [count_words(clause) for clause in clauses]
    runs = []
    for first in range(len(clauses)):
        last = first + 1
        while last < len(clauses) and sum(sizes[first : last + 1]) <= LONGEST_EXCERPT_WORDS:
            last += 1
        runs.append((len(set().union(*found[first:last])), -first, last))
    _, first, last = max(runs)
    return "".join(clauses[-first:last]).strip()
