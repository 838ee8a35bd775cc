"""Holds each figure of a claim against the source's figure for the same thing.

The same thing means the same words around it, subject, period and mood. Only that figure bears a
claim out, and only that one contradicts it.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from factdesk.agents.evidence.parties import Parties
from factdesk.agents.evidence.qualifiers import qualifiers
from factdesk.agents.evidence.reading import Line
from factdesk.agents.evidence.slots import FAR, Bearing, Slot, slots, weight
from factdesk.agents.evidence.wording import looks_ahead
from factdesk.agents.reading.context.moods import mood_of_words
from factdesk.agents.text.quantities import Quantity, in_unit
from factdesk.agents.text.quantity_agreement import agree, comparable, implies
from factdesk.agents.text.years import dated_figures
from factdesk.contracts.language import language_of

RELATED = 0.15  # of the words around a figure; with less, the same value is chance
SAME_THING = 0.55
# In words: how much better another figure must fit before the claim has the wrong one.
CLEARLY_SWAPPED = 0.5
CLEARLY_OTHER = 0.5
CLEARLY_ELSEWHERE = 1.5
ALIKE_COUNTS = 12  # times as large

_FISCAL = re.compile(r"fiscal|\bFY|财年", re.IGNORECASE)
_NOT_SCALED = re.compile(r"per (?:\w+ )?share|\bEPS\b|每股")


@dataclass(frozen=True, eq=False)
class Stated:
    """A figure of a source."""

    line: Line
    slot: Slot

    @property
    def written(self) -> str:
        return self.line.text[slice(*self.slot.figure.span)]

    @cached_property
    def values(self) -> list[Quantity]:
        """As written, and in its table's unit."""
        figure, unit = self.slot.figure, self.line.context.unit
        scaled = (
            in_unit(figure, unit) if unit and not _NOT_SCALED.search(self.line.text) else figure
        )
        return list(dict.fromkeys([scaled, figure]))

    @cached_property
    def years(self) -> tuple[int, ...]:
        own = self.line.years.get(self.slot.figure.start)
        return (own,) if own else self.line.context_of(*self.slot.figure.span).years

    @cached_property
    def is_plan(self) -> bool:
        span = self.slot.figure.span
        led_in = (each.kind for each in qualifiers(self.line.text, *span))
        return self.line.context_of(*span).mood == "plan" or "plan" in led_in

    @cached_property
    def words(self) -> Bearing:
        """A title covers things that its parts tell apart, such as a quarter and the year."""
        titled = dict.fromkeys(self.line.reading.title_terms, FAR)
        return titled | self.slot.words | dict.fromkeys(self.line.context_terms, 1)


@dataclass(frozen=True, eq=False)
class Claimed:
    """A figure of a claim."""

    text: str  # the whole claim
    slot: Slot
    year: int | None
    parties: Parties

    @property
    def figure(self) -> Quantity:
        return self.slot.figure

    @property
    def written(self) -> str:
        return self.text[slice(*self.figure.span)]

    @cached_property
    def words(self) -> Bearing:
        named = self.parties.terms.union(*(t for t in self.parties.terms if not t.isascii()))
        return {t: weight(t) * near for t, near in self.slot.words.items() if t not in named}

    @cached_property
    def _reports_a_result(self) -> bool:
        """English says so by its tense. In Chinese a bare figure reads as one."""
        is_past = language_of(self.text) == "zh" or mood_of_words(self.text) == "result"
        return is_past and not looks_ahead(self.text)

    def fit(self, stated: Stated) -> float:
        return sum(worth * stated.words.get(term, 0) for term, worth in self.words.items())

    def share(self, stated: Stated) -> float:
        total = sum(self.words.values())
        return self.fit(stated) / total if total else 1

    def is_given_by(self, stated: Stated) -> bool:
        # "Fell 0.3%" is what a table writes as -0.3%, and an accountant's (7.1)% is -7.1%.
        figure = self.figure
        if figure.value < 0 and stated.line.text.endswith("(", 0, stated.slot.figure.start):
            figure = replace(figure, value=-figure.value)
        values = stated.values
        if values[0].bound == "at_most" and figure.bound == "about":
            return False  # a ceiling is no estimate
        if values[0].value < 0 < figure.value and stated.line.block.kind == "table_row":
            values = [replace(value, value=-value.value) for value in values]
        return any(implies(value, figure) for value in values)

    def mismatch(self, stated: Stated) -> tuple[str, str] | None:
        """What sets it apart whatever its value, as the key of a reason and its detail."""
        if stranger := self.parties.stranger(stated.line):
            return "other_party", stranger
        if self.year and stated.years and self.year not in stated.years:
            # A fiscal year is named for either of the calendar years that it runs through.
            by_calendar = _FISCAL.search(self.text) and not _FISCAL.search(stated.line.text)
            if not (by_calendar and any(abs(self.year - year) == 1 for year in stated.years)):
                return "other_year", "–".join(map(str, sorted({stated.years[0], stated.years[-1]})))
        if self._reports_a_result and stated.is_plan:
            return "drops_plan", stated.line.text[slice(*stated.slot.clause)]
        return None


@dataclass(frozen=True)
class Binding:
    claimed: Claimed
    match: Stated | None = None
    rival: Stated | None = None  # the source's figure for this, where that is another
    near_miss: Stated | None = None  # the same value, of another party, year or mood


def claimed_figures(text: str, figures: list[Quantity], parties: Parties) -> Iterator[Claimed]:
    years = {figure.start: year for figure, year in dated_figures(text)}
    own, done = parties, 0
    for slot in slots(text, figures):
        own = parties.named_in(text[done : slot.clause[1]]) or own
        done = slot.clause[1]
        yield Claimed(text, slot, years.get(slot.figure.start), own)


def stated_figures(lines: Sequence[Line]) -> list[Stated]:
    return [Stated(line, slot) for line in lines for slot in line.slots]


def bind(claimed: Sequence[Claimed], stated: Sequence[Stated], *, by_words: bool) -> list[Binding]:
    """Without `by_words`, as across languages, any figure of the right value will do."""
    matches = {each: _match(each, stated, by_words) for each in claimed}
    matches |= {each: _paired(each, claimed, stated) for each in claimed if not matches[each]}
    bindings = []
    for each, match in matches.items():
        rivals = [s for s in stated if by_words and _may_rival(each, s)]
        if match:
            better = (rival for rival in rivals if _fits_better(each, match, rival, matches))
            bindings.append(Binding(each, match, max(better, key=each.fit, default=None)))
            continue
        taken = set(matches.values())
        same = (s for s in rivals if s not in taken and each.share(s) >= SAME_THING)
        same = (s for s in same if each.fit(s) >= CLEARLY_OTHER)
        close = (s for s in stated if each.is_given_by(s))
        close = (s for s in close if not by_words or each.share(s) >= 2 * RELATED)
        rival, near_miss = (max(found, key=each.fit, default=None) for found in (same, close))
        bindings.append(Binding(each, None, rival, near_miss))
    return bindings


def _match(claimed: Claimed, stated: Sequence[Stated], by_words: bool) -> Stated | None:
    equal = [s for s in stated if claimed.is_given_by(s)]
    given = [s for s in equal if not claimed.mismatch(s)]
    best = max(given, key=claimed.fit, default=None)
    if not best or not by_words:
        return best
    # A row that has lost its heads must not undo what the same source says of the figure in full.
    barred = (s for s in equal if s not in given and s.line.reading is best.line.reading)
    margin = CLEARLY_ELSEWHERE if best.years and best.line.block.kind != "table_row" else 0
    if any(claimed.fit(s) > claimed.fit(best) + margin for s in barred):
        return None
    # Any smaller figure meets "at most 60 days", so only one for the same thing counts.
    only_meets = not implies(best.values[0], replace(claimed.figure, bound="about"))
    least = SAME_THING if only_meets and claimed.figure.bound != "exact" else RELATED
    return best if best.line.reading.is_short or claimed.share(best) >= least else None


def _paired(claimed: Claimed, all_: Sequence[Claimed], stated: Sequence[Stated]) -> Stated | None:
    """Two figures that share a clause on both sides are no chance, whatever the words."""

    def giving(each: Claimed) -> list[Stated]:
        exact = each.figure.bound in ("exact", "about")
        return [s for s in stated if exact and each.is_given_by(s) and not each.mismatch(s)]

    beside = (c for c in all_ if c is not claimed and c.slot.clause == claimed.slot.clause)
    partners = [s for other in beside for s in giving(other)]
    for own in giving(claimed) if partners else ():
        place = (own.line, own.slot.clause)
        if any(s is not own and (s.line, s.slot.clause) == place for s in partners):
            return own
    return None


def _may_rival(claimed: Claimed, stated: Stated) -> bool:
    figure, value = claimed.figure, stated.values[0]
    alike = comparable(value, figure) or {value.unit, figure.unit} == {"%", "point"}
    if (
        not figure.unit
        and not 1 / ALIKE_COUNTS <= value.value / (figure.value or 1) <= ALIKE_COUNTS
    ):
        alike = alike and value.scale != figure.scale  # an age is no count of prizes
    return alike and not (
        claimed.is_given_by(stated) or agree(value, figure) or claimed.mismatch(stated)
    )


def _fits_better(
    claimed: Claimed, match: Stated, rival: Stated, matches: dict[Claimed, Stated | None]
) -> bool:
    """Another source's figure is a conflict between sources, and no fault of the claim."""
    if claimed.figure.unit == "point" and rival.values[0].unit == "%":
        return False  # points are always a change, so no level can stand in for them
    if rival.line is match.line and rival.slot.clause == match.slot.clause:
        its, rivals = (sum(claimed.words.get(t, 0) for t in s.slot.item) for s in (match, rival))
        if abs(its - rivals) >= CLEARLY_SWAPPED:
            return rivals > its
    if claimed.share(rival) >= max(SAME_THING, 2.5 * claimed.share(match)):
        return not any(other.is_given_by(rival) for other in matches)
    if rival.line.reading is not match.line.reading:
        return False
    if rival.years and match.years and rival.years != match.years:
        return False
    for other, its_match in matches.items():
        if its_match and other.is_given_by(rival):
            gain = claimed.fit(rival) + other.fit(match) - claimed.fit(match) - other.fit(its_match)
            return gain >= CLEARLY_SWAPPED
    leads = [
        worth * (rival.words.get(term, 0) - match.words.get(term, 0))
        for term, worth in claimed.words.items()
    ]
    for_rival, for_match = sum(x for x in leads if x > 0), -sum(x for x in leads if x < 0)
    own = {term for term, near in rival.slot.words.items() if near == 1}
    if rival.line is match.line and for_rival and not for_match and own <= claimed.words.keys():
        return True  # it is the rival's very clause: 新增公园4个、总数14个 is not 新增公园14个
    margin = CLEARLY_OTHER if rival.line is match.line else CLEARLY_ELSEWHERE
    return for_rival >= margin + 2 * for_match and claimed.share(rival) >= 2 * RELATED
