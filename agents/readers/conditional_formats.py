"""The cells that a spreadsheet's conditional formats strike out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from openpyxl.utils.cell import get_column_letter, range_boundaries

from factdesk.agents.readers.conditions import CellValue, Place, Unknown, is_true, parsed

Area = tuple[range, range]  # rows and columns, from 0

LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
MOST_PAINTED = 1000  # areas of a sheet where a colour may lie behind white text
_MOST_TESTS = 1_000_000  # of one sheet's cells


@dataclass(frozen=True, slots=True)
class Rule:
    areas: Sequence[Area]
    formula: str  # in Excel's notation. Empty for a kind of rule that is not worked out
    origin: Place  # the cell that the formula was written for
    strikes: bool
    is_last: bool = False  # where it holds, no later rule strikes


def area_of(reference: str) -> Area:
    left, top, right, bottom = range_boundaries(reference)
    return range((top or 1) - 1, bottom or LAST_ROW), range((left or 1) - 1, right or LAST_COLUMN)


def is_within(place: Place, areas: Sequence[Area]) -> bool:
    return any(place[0] in rows and place[1] in columns for rows, columns in areas)


def on_own_value(test: str, origin: Place, *bounds: str) -> str:
    """The formula of a rule that compares a cell's own value. `test` is a sign, or "between"."""
    own = f"{get_column_letter(origin[1] + 1)}{origin[0] + 1}"
    if len(bounds) == 2:
        first, last = bounds
        within = f"OR(AND({own}>=({first}),{own}<=({last})),AND({own}<=({first}),{own}>=({last})))"
        return within if test == "between" else f"NOT({within})"
    return f"{own}{test}({bounds[0]})" if bounds else ""


def struck_cells(
    rules: Sequence[Rule], values: Mapping[Place, CellValue]
) -> tuple[set[Place], set[Place]]:
    """Those that are struck out, and those that may be. `rules` are in order of priority."""
    struck: set[Place] = set()
    spared: set[Place] = set()
    maybe_struck: set[Place] = set()
    maybe_spared: set[Place] = set()
    height, width = (max((place[at] + 1 for place in values), default=0) for at in (0, 1))
    tests = 0
    for rule in (each for each in rules if each.strikes or each.is_last):
        try:
            formula = parsed(rule.formula)
        except Unknown:
            formula = None
        for place in _places(rule.areas, height, width):
            if (tests := tests + 1) > _MOST_TESTS:
                return struck, values.keys() - struck - spared
            if place not in values or place in struck or place in spared:
                continue
            moved = place[0] - rule.origin[0], place[1] - rule.origin[1]
            try:
                holds = formula and is_true(formula(values, moved))
            except Unknown:
                holds = None
            if holds is None or (holds and rule.strikes and place in maybe_spared):
                (maybe_struck if rule.strikes else maybe_spared).add(place)
            elif holds:
                (struck if rule.strikes else spared).add(place)
    return struck, maybe_struck - struck


def _places(areas: Sequence[Area], height: int, width: int) -> Iterator[Place]:
    for rows, columns in areas:
        for row in range(rows.start, min(rows.stop, height)):
            yield from ((row, at) for at in range(columns.start, min(columns.stop, width)))
