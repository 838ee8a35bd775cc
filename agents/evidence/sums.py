"""Whether a figure that no source gives is a right sum of figures that one does."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from factdesk.agents.evidence.figures import RELATED, Binding, Claimed, Stated
from factdesk.agents.text.quantities import Quantity
from factdesk.agents.text.quantity_agreement import comparable, implies
from factdesk.agents.text.units import base_unit

NEARLY_AS_FITTING = 0.75
MOST_OPERANDS = 4  # among more figures, some two give any result by chance

_UP = re.compile(
    r"[增涨升多高超]|\b(?:r[io]se[ns]?|gr[eo]w\w*|increas\w+|up|more|higher|above|gain\w*|exceed\w*)\b"
)
_DOWN = re.compile(
    r"[减降跌少低]|\b(?:f[ae]ll\w*|drop\w*|de(?:creas|clin)\w+|down|less|fewer|lower|below|cut)\b"
)
_TOTAL = re.compile(r"[合共总累]计|共|总[和共]|\b(?:total\w*|combined|together|in all)\b")
_SHARE = re.compile(r"占|比[重例]|\b(?:share|of|account\w*)\b")
_IS_BASE = re.compile(r"(?:[从由比较]|\b(?:from|than|against) )[^,，;；]{0,24}$")


@dataclass(frozen=True)
class Sum:
    operands: tuple[Stated, ...]
    way: str  # "rise", "fall", "difference", "total", "share" or "ratio"


def sum_for(claimed: Claimed, bindings: Sequence[Binding], stated: Sequence[Stated]) -> Sum | None:
    """From the figures that the claim gives itself, or else from those for the same thing."""
    own = [(b.match, b.claimed) for b in bindings if b.match]
    bases = {s for s, its in own if _IS_BASE.search(its.text, 0, its.figure.start)}
    pools = [list(dict.fromkeys(match for match, _ in own))]
    for unit in dict.fromkeys(each.values[0].unit for each in stated):
        fits = {s: claimed.fit(s) for s in stated if _may_be_operand(claimed, s, unit)}
        best = max(fits.values(), default=0)
        pools.append([s for s, fit in fits.items() if fit >= NEARLY_AS_FITTING * best])
    for pool in pools:
        for found, value, unit in _results(
            claimed, pool if len(pool) <= MOST_OPERANDS else [], bases
        ):
            result = Quantity(round(value, 9), unit, 0, 0)
            if comparable(result, claimed.figure) and implies(result, claimed.figure):
                return found
    return None


def _may_be_operand(claimed: Claimed, stated: Stated, unit: str) -> bool:
    if stated.values[0].unit != unit or claimed.share(stated) < 2 * RELATED:
        return False
    mismatch = claimed.mismatch(stated)
    return not mismatch or mismatch[0] == "other_year"


def _results(
    claimed: Claimed, pool: list[Stated], bases: set[Stated]
) -> Iterator[tuple[Sum, float, str]]:
    words = claimed.text[slice(*claimed.slot.clause)].lower()
    for size in range(2, len(pool) + 1):
        for operands in combinations(pool, size):
            first, unit = operands[0].values[0], operands[0].values[0].unit
            if not all(comparable(each.values[0], first) for each in operands):
                continue
            values = {each: _in(unit, each.values[0]) for each in operands}
            if _TOTAL.search(words):
                yield Sum(operands, "total"), sum(values.values()), unit
            if size > 2 or not all(values.values()):
                continue
            small, large = sorted(values.values())
            if _SHARE.search(words) and unit != "%":
                yield Sum(operands, "share"), 100 * small / large, "%"
            base, other = _base_first(operands, bases)
            yield Sum(operands, "ratio"), values[other] / values[base], "times"
            dated = {year for each in operands for year in each.years}
            if claimed.year and dated and claimed.year != max(dated):
                continue
            way = "rise" if values[other] > values[base] else "fall"
            said = _way_said(words, claimed.figure.start - claimed.slot.clause[0])
            if said in (way, "difference"):
                yield Sum(operands, said), large - small, "point" if unit == "%" else unit
            if said == way and unit != "%":
                yield Sum(operands, way), 100 * (large - small) / abs(values[base]), "%"


def _in(unit: str, figure: Quantity) -> float:
    return figure.value * base_unit(figure.unit)[1] / base_unit(unit)[1]


def _base_first(operands: tuple[Stated, ...], bases: set[Stated]) -> list[Stated]:
    """The one that the claim compares with, or else the earlier, or else the one named last."""
    return sorted(operands, key=lambda x: (x not in bases, x.years, -operands.index(x)))


def _way_said(words: str, at: int) -> str:
    """By the word nearest to the figure."""
    cues = [(found, "rise") for found in _UP.finditer(words)]
    cues += [(found, "fall") for found in _DOWN.finditer(words)]
    return min(cues, key=lambda cue: abs(cue[0].end() - at))[1] if cues else "difference"
