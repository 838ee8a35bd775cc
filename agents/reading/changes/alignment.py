"""Which units of one edition became which of the next, wherever they went."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from itertools import pairwise

from factdesk.agents.reading.changes.units import FIGURE, Unit
from factdesk.agents.reading.context.outline import without_numbering

ALIKE = 0.45  # from here two units are one, reworded
ALIKE_IN_PLACE = 0.25  # and from here, where their provisions or neighbours correspond
SAME_PLACE = 0.3  # the bonus by which a reworded unit in place beats a copy elsewhere
CONTAINED = 0.6  # of a unit's terms in another, which it was split from or merged into
FIGURE_WEIGHT = 0.3  # figures change while a unit stays the same unit
COMMON = 60  # a term in more units than this is no way to find one
MOST_TRIED = 6


@dataclass
class Match:
    """Several units on one side are a split or a merge."""

    old: list[Unit] = field(default_factory=list)
    new: list[Unit] = field(default_factory=list)


class _Likeness:
    """By shared words and pairs of words, the rarer the weightier."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self.terms = {unit: _terms(unit) for unit in units}
        counts = Counter(term for terms in self.terms.values() for term in terms)
        self.weights = {
            term: math.log(2 + len(units) / count) * (FIGURE_WEIGHT if FIGURE in term else 1)
            for term, count in counts.items()
        }
        self._sizes = {unit: self._size(terms) for unit, terms in self.terms.items()}

    def _size(self, terms: frozenset[str]) -> float:
        return math.fsum(self.weights[term] for term in terms)

    def of(self, one: Unit, other: Unit) -> float:
        shared = self._size(self.terms[one] & self.terms[other])
        return 2 * shared / (self._sizes[one] + self._sizes[other] or 1)

    def contained(self, part: Unit, whole: Unit) -> float:
        return self._size(self.terms[part] & self.terms[whole]) / (self._sizes[part] or 1)

    def nearest(self, units: Sequence[Unit], among: Sequence[Unit]) -> Iterator[tuple[Unit, Unit]]:
        holders = defaultdict(list)
        for other in among:
            for term in self.terms[other]:
                holders[term].append(other)
        for unit in units:
            scores: dict[Unit, float] = defaultdict(float)
            for term in sorted(self.terms[unit]):
                if len(holders[term]) <= COMMON:
                    for other in holders[term]:
                        scores[other] += self.weights[term] / math.sqrt(self._sizes[other])
            for other in nlargest(MOST_TRIED, scores, key=scores.__getitem__):
                yield unit, other


def align(old: Sequence[Unit], new: Sequence[Unit]) -> list[Match]:
    """Every unit is in one match. One with an empty side was added or dropped."""
    likeness = _Likeness([*old, *new])
    paired = _copies(old, new, in_place=True)
    taken = set(paired.values())
    left_old, left_new = [u for u in old if u not in paired], [u for u in new if u not in taken]
    tried = [*likeness.nearest(left_old, left_new), *_copies(left_old, left_new).items()]
    alike = {pair: likeness.of(*pair) for pair in tried}
    # The first round only shows which provisions correspond; the second prefers those.
    rough = paired | _best({pair: score for pair, score in alike.items() if score >= ALIKE})
    provisions = {(one.provision, other.provision) for one, other in rough.items()}
    between = set(_between(old, new, rough))
    scores = {}
    for one, other in dict.fromkeys([*alike, *sorted(between, key=lambda pair: pair[0].place)]):
        score = likeness.of(one, other)
        in_place = (one.provision, other.provision) in provisions or (one, other) in between
        if score >= (ALIKE_IN_PLACE if in_place else ALIKE) and _may_pair(one, other, score):
            scores[one, other] = score + SAME_PLACE * (_setting(one) == _setting(other))
    paired |= _best(scores)
    return _with_parts(old, new, paired, likeness)


def _terms(unit: Unit) -> frozenset[str]:
    return frozenset([*unit.tokens, *map(" ".join, pairwise(unit.tokens))])


def _setting(unit: Unit) -> tuple[str, str]:
    heading = without_numbering(unit.headings[-1]) if unit.headings else ""
    return heading, without_numbering(unit.lead.quote)[-20:] if unit.lead else ""


def _may_pair(one: Unit, other: Unit, score: float) -> bool:
    """Rows of one table share their heads, so only their labels tell them apart."""
    if one.block.kind == other.block.kind == "table_row" and score < 1 - ALIKE_IN_PLACE:
        first, second = (unit.span.quote.replace("；", ";").split(";")[0] for unit in (one, other))
        return first in second or second in first
    return True


def _copies(old: Sequence[Unit], new: Sequence[Unit], in_place: bool = False) -> dict[Unit, Unit]:
    def key(unit: Unit) -> object:
        return "".join(unit.tokens), in_place and _setting(unit)

    waiting: dict[object, deque[Unit]] = defaultdict(deque)
    for unit in new:
        waiting[key(unit)].append(unit)
    return {unit: waiting[key(unit)].popleft() for unit in old if waiting[key(unit)]}


def _best(scores: dict[tuple[Unit, Unit], float]) -> dict[Unit, Unit]:
    paired: dict[Unit, Unit] = {}
    taken = set()
    for one, other in sorted(scores, key=lambda pair: -scores[pair]):
        if one not in paired and other not in taken:
            paired[one] = other
            taken.add(other)
    return paired


def _between(
    old: Sequence[Unit], new: Sequence[Unit], paired: dict[Unit, Unit]
) -> Iterator[tuple[Unit, Unit]]:
    """Units left over in a short gap between two pairs that follow each other on both sides."""
    places = sorted((one.place, other.place) for one, other in paired.items())
    taken = set(paired.values())
    for (a, b), (c, d) in pairwise([(-1, -1), *places, (len(old), len(new))]):
        if 1 < c - a <= MOST_TRIED and 1 < d - b <= MOST_TRIED:
            others = [unit for unit in new[b + 1 : d] if unit not in taken]
            yield from ((one, other) for one in old[a + 1 : c] for other in others)


def _with_parts(
    old: Sequence[Unit], new: Sequence[Unit], paired: dict[Unit, Unit], likeness: _Likeness
) -> list[Match]:
    matches = [Match([one], [other]) for one, other in paired.items()]
    match_of = {unit: match for match in matches for unit in (*match.old, *match.new)}
    for own, others in ((new, old), (old, new)):
        left = [unit for unit in own if unit not in match_of]
        wholes = defaultdict(list)
        for unit, whole in likeness.nearest(left, others):
            if _is_part(unit, whole, match_of.get(whole), likeness):
                wholes[unit].append(whole)
        for unit in left:
            if not wholes[unit]:
                continue
            whole = max(wholes[unit], key=lambda whole: likeness.contained(unit, whole))
            if whole not in match_of:
                match_of[whole] = Match([whole], []) if own is new else Match([], [whole])
                matches.append(match_of[whole])
            match = match_of[unit] = match_of[whole]
            side = match.new if own is new else match.old
            side.append(unit)
            side.sort(key=lambda unit: unit.place)
    matches += [Match([unit], []) for unit in old if unit not in match_of]
    return matches + [Match([], [unit]) for unit in new if unit not in match_of]


def _is_part(unit: Unit, whole: Unit, match: Match | None, likeness: _Likeness) -> bool:
    """It holds words of `whole` that the unit already paired with `whole` does not."""
    if "table_row" in (unit.block.kind, whole.block.kind) or len(unit.tokens) < 3:
        return False
    if likeness.contained(unit, whole) < CONTAINED:
        return False
    if match is None:
        return True
    others = match.new if whole in match.old else match.old
    shared = likeness.terms[unit] & likeness.terms[whole]
    fresh = shared.difference(*(likeness.terms[other] for other in others))
    return 2 * len(fresh) >= len(shared)
