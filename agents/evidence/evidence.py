"""Chooses the few lines of sources of any length that a model should read."""

import heapq
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from factdesk.agents.evidence.figures import Binding, Claimed, Stated
from factdesk.agents.evidence.parties import Parties
from factdesk.agents.evidence.qualifiers import governed_spans
from factdesk.agents.evidence.reading import SHORT_WORDS, Line, Reading, rarity
from factdesk.agents.evidence.sums import Sum
from factdesk.agents.evidence.wording import content_terms, latin_names
from factdesk.agents.text.quantities import Quantity, date_parts, quantities
from factdesk.agents.text.quantity_agreement import implies
from factdesk.agents.text.terms import terms
from factdesk.agents.text.words import words_in
from factdesk.contracts.language import language_of
from factdesk.contracts.sources import Citation

SHORTLIST = 30
WINDOW_WORDS = SHORT_WORDS
LONGEST_EXCERPT_WORDS = 80
OF_STRANGERS = 5  # lines about other parties, kept to say whose a figure really is
SAYS_ENOUGH = 3  # words, besides names
CORE = 0.85  # of the words that a line shares with a claim
NEAR_BONUS = 1.5
REPEATED = 0.2  # what a word is worth when another line has it already
LEAST_GAIN = 0.06  # of the claim's weight, for a line to be worth its tokens
LEAST_GAIN_FROM_OTHER_SOURCE = 0.25
COVERED = 0.6
LEAST_GAIN_WHEN_COVERED = 0.15
BEARS_ON_REST = 0.25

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
    def words(self) -> set[str]:
        """Its terms, without the pairs of characters that straddle two Chinese words."""
        if language_of(self.text) != "zh":
            return self.terms
        within = {term for word in words_in(self.text) for term in terms(word.text)}
        return self.terms & within or self.terms

    @cached_property
    def common_terms(self) -> set[str]:
        return self.terms.difference(terms(" ".join(latin_names(self.text))))

    @cached_property
    def figures(self) -> list[Quantity]:
        return quantities(self.text)

    @cached_property
    def years(self) -> set[int]:
        return {date_parts(figure)[0] for figure in self.figures if figure.unit == "date"} - {0}


@dataclass(frozen=True)
class Evidence:
    wanted: Wanted
    lines: list[Line]  # the best first
    shortlist: list[Line]
    parties: Parties
    same_language: bool = True
    bindings: list[Binding] = field(default_factory=list)
    sums: dict[Claimed, Sum] = field(default_factory=dict)

    @cached_property
    def readings(self) -> list[Reading]:
        return list(dict.fromkeys(line.reading for line in self.lines))

    @property
    def spans(self) -> tuple[Citation, ...]:
        return tuple(line.cite() for line in self.lines)

    @cached_property
    def stated(self) -> list[Stated]:
        """The source's figures that the claim's rest on."""
        operands = (operand for each in self.sums.values() for operand in each.operands)
        return [*(binding.match for binding in self.bindings if binding.match), *operands]

    def core(self, line: Line) -> tuple[int, int]:
        """The shortest run of its clauses that holds what the line has of the claim."""
        spans, sought = governed_spans(line.text), self.wanted.terms - self.parties.terms
        found = [sought.intersection(terms(line.text[start:end])) for start, end in spans]
        slots = [each.slot for each in self.stated if each.line is line]
        since = min((s.since for s in slots), default=len(line.text))
        until = max((s.clause[1] for s in slots), default=0)
        enough, runs = CORE * len(set().union(*found)), [(0, len(line.text))]
        for first in range(len(spans)):
            held: set[str] = set()
            for last in range(first, len(spans)) if spans[first][0] <= since else ():
                held |= found[last]
                if len(held) >= enough and spans[last][1] >= until:
                    runs.append((spans[first][0], spans[last][1]))
                    break
        return min(runs, key=lambda run: run[1] - run[0])

    @cached_property
    def _dates(self) -> list[Quantity]:
        near = [line for line in self.shortlist if line.reading in self.readings]
        stated = [figure for line in {*self.lines, *near} for figure in line.figures]
        for line in self.lines:
            stated += quantities("\n".join((*line.context.headings, line.block.locator.article)))
        for reading in self.readings:
            stated += [*reading.dateline, *quantities(reading.title)]
        return stated

    def gives(self, claimed: Quantity) -> bool:
        """Whether a date or an ordinal is in the lines or their context."""
        stated, known = self._dates, [line.context.years for line in self.lines]
        if claimed.unit == "date" and claimed.value % 10_000 == 0 and claimed.step == 1:
            if any(date_parts(claimed)[0] in years for years in known):
                return True
            if all(known) and all(line.context.subject for line in self.lines):
                # Their own year is known, so one from elsewhere in the source says nothing.
                return any(line.gives(claimed) for line in self.lines)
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


def shortlist(wanted: Wanted, readings: list[Reading], parties: Parties) -> list[Line]:
    """The lines that share most with the claim, the best first."""
    weights = rarity(set(terms(wanted.text)), readings)
    if len(wanted.terms - parties.speaker_terms) >= SAYS_ENOUGH:  # a label opens every turn
        weights |= {term: weights[term] / 10 for term in weights.keys() & parties.speaker_terms}
    scores: Counter[Line] = Counter()
    for reading in readings:
        found: dict[Line, float] = {}
        for term, weight in weights.items():
            for line in reading.holding(term):
                found[line] = found.get(line, 0) + weight * (term not in reading.title_terms or 0.1)
        in_title = sum(weights[term] for term in weights.keys() & reading.title_terms)
        scores.update({line: score + in_title - line.words / 500 for line, score in found.items()})
    lines, strangers = [], 0
    for line in heapq.nlargest(10 * SHORTLIST, scores, key=scores.__getitem__):
        is_stranger = bool(parties.stranger(line))
        if not is_stranger or strangers < OF_STRANGERS:
            lines.append(line)
            strangers += is_stranger
        if len(lines) - strangers == SHORTLIST:
            break
    return lines


def gather(
    wanted: Wanted,
    readings: list[Reading],
    lines: Sequence[Line],
    needed: Sequence[Line],
    whole: Sequence[Reading],
) -> list[Line]:
    """After the `needed`, takes the line that adds most, until the claim or the window is full.

    The sources in `whole` are read whole, if they fit.
    """
    if whole and all(r.is_short for r in whole) and sum(r.words for r in whole) <= WINDOW_WORDS:
        everything = (line for reading in whole for line in reading.lines)
        return list(dict.fromkeys([*lines, *everything]))
    chinese = language_of(wanted.text) == "zh"
    needs: dict[str | Quantity, float] = dict(rarity(wanted.words, readings).items())
    needs |= dict.fromkeys(wanted.figures, max(needs.values(), default=1))
    total = sum(needs.values())
    holds = {line: _holds(line, wanted) for line in lines}
    related = {
        x: sum(needs.get(need, 0) for need in held) / (total or 1) for x, held in holds.items()
    }
    chosen = list(dict.fromkeys(needed))
    if len({line.reading for line in chosen}) == 1:  # otherwise in the order of the claim
        chosen.sort(key=lambda line: -related.get(line, 0))
    for line in chosen:
        held = holds.pop(line, set()) | line.context_terms
        needs = {need: weight for need, weight in needs.items() if need not in held}

    def gain(line: Line) -> float:
        """One shared word far from the rest is more often chance than evidence."""
        elsewhere = chosen and all(line.reading is not other.reading for other in chosen)
        least = LEAST_GAIN_FROM_OTHER_SOURCE if elsewhere else LEAST_GAIN
        adds = sum(needs.get(need, 0) for need in holds[line]) / (total or 1)
        if any(line.is_near(other) for other in chosen):
            adds *= NEAR_BONUS
        elif chosen and len(holds[line]) == 1 and holds[line] <= wanted.common_terms:
            adds = 0
        if chosen and (chinese or sum(needs.values()) <= (1 - COVERED) * total):
            # More of the same would only give a model other figures and cases to mix up.
            is_apart = not any(line.is_near(other) for other in chosen)
            adds *= not is_apart or related[line] >= BEARS_ON_REST
            return adds - max(least, LEAST_GAIN_WHEN_COVERED)
        return adds + REPEATED * related[line] - least - _cost(line) / 2000

    while holds:
        best = max(holds, key=gain)
        if chosen and gain(best) <= 0:
            break
        if not chosen or sum(map(_cost, [*chosen, best])) <= WINDOW_WORDS:
            chosen.append(best)
            held = holds[best] | best.context_terms
            needs = {need: weight for need, weight in needs.items() if need not in held}
        del holds[best]
    return with_surroundings(chosen)


def with_surroundings(chosen: list[Line]) -> list[Line]:
    """Adds the lead-ins of items, and while there is room, the sentences that pronouns point to."""
    lines = list(dict.fromkeys([*chosen, *(line.lead for line in chosen if line.lead)]))
    for line in chosen:
        before = line.beside(-1) if _LEANS_BACK.match(line.text) else None
        if before and before not in lines and sum(map(_cost, [*lines, before])) <= WINDOW_WORDS:
            lines.append(before)
    return lines


def _cost(line: Line) -> float:
    return min(line.words, LONGEST_EXCERPT_WORDS)


def _holds(line: Line, wanted: Wanted) -> set[str | Quantity]:
    figures = filter(line.gives, wanted.figures)
    held = wanted.terms & (line.terms | line.reading.title_terms)
    return {*held, *figures, *_years_of(line, wanted)}


def _years_of(line: Line, wanted: Wanted) -> set[Quantity]:
    dates = (f for f in wanted.figures if f.unit == "date" and not f.value % 10_000)
    return {date for date in dates if date_parts(date)[0] in line.context.years}
