"""Works a formula out from a table's cells, and notes what each part of it covered."""

import operator
import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from factdesk.agents.evidence.tables.cells import Amount, Cells, shared_unit
from factdesk.agents.evidence.tables.formulas import OF_TWO, RANKINGS, Condition, Formula
from factdesk.contracts.errors import BadInput

MOST_STEPS = 3_000_000  # rows looked at, for all the figures of one piece of code
POINTS = " pp"  # the unit of a difference between percentages

_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_NUMBER = re.compile(r"-?\d{1,24}(?:\.\d{1,18})?", re.ASCII)
_ISO_DATE = re.compile(r"\d{4}-\d\d(?:-\d\d)?")


class Undefined(BadInput):
    """These rows have no such figure, though others may."""


@dataclass(frozen=True)
class Worked:
    formula: Formula
    amount: Amount
    rows: tuple[int, ...]  # whose cells went into it; in a ranking, those of the ranked
    operands: tuple["Worked", ...] = ()
    counted: int = 0  # rows, or in a ranking the values that were compared
    lacking: int = 0  # those left out for want of a figure
    totals: tuple[int, ...] = ()  # rows left out because they add others up
    ranked: tuple[str, ...] = ()  # who holds the place; several if they are level
    place: int = 0


class Working:
    def __init__(self, cells: Cells) -> None:
        self._cells, self._steps = cells, 0

    def of(self, formula: Formula, rows: Sequence[int]) -> Worked:
        """Over these rows. Raises BadInput, in words for the model."""
        self._spend(len(rows))
        if formula.operation == "column":
            return self._column(formula, rows)
        if formula.operation in OF_TWO:
            one, other = operands = tuple(self.of(each, rows) for each in formula.operands)
            amount = _combined(formula.operation, one.amount, other.amount)
            return Worked(formula, amount, (*one.rows, *other.rows), operands)
        for condition in formula.where:
            rows = self._meeting(condition, rows)
        if formula.operation == "cell":
            own = self.of(formula.operands[0], [self._only(rows)])
            return Worked(formula, own.amount, own.rows, (own,))
        totals = tuple(row for row in rows if row in self._cells.totals)
        totals = totals if len(totals) < len(rows) else ()
        rows = [row for row in rows if row not in self._cells.totals] or rows
        if formula.operation == "count":
            return Worked(formula, Amount(Decimal(len(rows))), tuple(rows), totals=totals)
        summed_up = self._ranking if formula.operation in RANKINGS else self._aggregate
        return summed_up(formula, rows, totals)

    def _column(self, formula: Formula, rows: Sequence[int]) -> Worked:
        row = self._only(rows)
        if not (amount := self._cells.amounts(self._cells.place_of(formula.column))[row]):
            raise Undefined(f"that row has no figure under {formula.column!r}")
        return Worked(formula, amount, (row,))

    def _only(self, rows: Sequence[int]) -> int:
        if len(rows) > 1:
            raise BadInput(f"{len(rows)} rows are chosen where one is needed; narrow them, or sum")
        if not rows:
            raise Undefined("no row meets the conditions")
        return rows[0]

    def _each(self, formula: Formula, groups: Sequence[Sequence[int]]) -> dict[int, Worked]:
        """By the group's place, for those that have the figure."""
        found = {}
        for at, rows in enumerate(groups):
            try:
                found[at] = self.of(formula, rows)
            except Undefined:
                continue
        if not found:
            raise Undefined("no row that meets the conditions has such a figure")
        return found

    def _aggregate(self, formula: Formula, rows: Sequence[int], totals: tuple[int, ...]) -> Worked:
        each = self._each(formula.operands[0], [[row] for row in rows])
        amounts = [own.amount for own in each.values()]
        values = [amount.value for amount in amounts]
        how = {"mean": statistics.mean, "median": statistics.median}.get(formula.operation)
        value = how(values) if how else sum(values, Decimal(0))
        exact = formula.operation != "mean" and all(amount.exact for amount in amounts)
        return Worked(
            formula,
            Amount(value, *shared_unit(amounts), exact),
            tuple(rows[at] for at in each),
            counted=len(each),
            lacking=len(rows) - len(each),
            totals=totals,
        )

    def _ranking(self, formula: Formula, rows: Sequence[int], totals: tuple[int, ...]) -> Worked:
        groups: dict[tuple[str, int], list[int]] = defaultdict(list)
        by = self._cells.place_of(formula.column) if formula.column else None
        for row in rows:
            key = (self._cells.label(row), row) if by is None else (self._cells.rows[row][by], 0)
            groups[key].append(row)
        names = [name for name, _ in groups]
        each = self._each(formula.operands[0], list(groups.values()))
        shared_unit([own.amount for own in each.values()])
        values = sorted(
            (w.amount.value for w in each.values()), reverse=formula.operation == "highest"
        )
        if not 0 < formula.place <= len(values):
            raise BadInput(f"there are only {len(values)} to rank")
        value = values[formula.place - 1]
        level = {at: own for at, own in each.items() if own.amount.value == value}
        first = next(iter(level.values()))
        return Worked(
            formula,
            first.amount,
            tuple(row for own in level.values() for row in own.rows),
            counted=len(each),
            lacking=len(groups) - len(each),
            totals=totals,
            ranked=tuple(names[at] for at in level),
            place=values.index(value) + 1,
        )

    def _meeting(self, condition: Condition, rows: Sequence[int]) -> list[int]:
        self._spend(len(rows))
        column, table = self._cells.place_of(condition.column), self._cells.rows
        test, values = condition.test, condition.values
        if test in ("in", "not in"):
            return [row for row in rows if (table[row][column] in values) == (test == "in")]
        if test == "contains":
            return [row for row in rows if values[0] in table[row][column]]
        if _ISO_DATE.fullmatch(bound := values[0]):
            dates = {row: table[row][column][: len(bound)] for row in rows if table[row][column]}
            if not all(_ISO_DATE.fullmatch(d) and len(d) == len(bound) for d in dates.values()):
                raise BadInput("only dates written as 2024-03-01 can be compared; use 'contains'")
            return [row for row, date in dates.items() if _ORDERS[test](date, bound)]
        amounts = {row: own for row in rows if (own := self._cells.amounts(column)[row])}
        shared_unit(list(amounts.values()))
        if len(amounts) < sum(any(map(str.isdigit, table[row][column])) for row in rows):
            raise BadInput(f"not all that stands under {condition.column!r} is a number")
        return [row for row, own in amounts.items() if _ORDERS[test](own.value, Decimal(bound))]

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            raise BadInput("that is too much work for one calculation; report fewer figures")


def check_conditions(formula: Formula, cells: Cells) -> None:
    """A condition is printed, so it may hold only the table's own words, or a plain bound."""
    for condition in formula.where:
        column, values = cells.place_of(condition.column), condition.values
        held = {row[column] for row in cells.rows}
        if not values or (len(values) > 1 and condition.test not in ("in", "not in")):
            raise BadInput(f"{condition.test!r} was given {len(values)} values")
        for value in values:
            if condition.test in _ORDERS:
                if not (_NUMBER.fullmatch(value) or _ISO_DATE.fullmatch(value)):
                    raise BadInput(f"{condition.test!r} takes a plain number or a date")
            elif not (
                value in held
                or (condition.test == "contains" and value and any(value in cell for cell in held))
            ):
                raise BadInput(f"no cell under {condition.column!r} has {value[:60]!r}")
    for operand in formula.operands:
        check_conditions(operand, cells)


def _combined(operation: str, one: Amount, other: Amount) -> Amount:
    exact = one.exact and other.exact
    if operation == "*":
        if any(each.unit not in ("", "%") for each in (one, other)):
            raise BadInput("figures that carry a unit cannot be multiplied")
        return Amount(_plain(one) * _plain(other), one.currency or other.currency, exact=exact)
    currency, unit = shared_unit([one, other])
    if operation == "+":
        return Amount(one.value + other.value, currency, unit, exact)
    if operation == "-":
        return Amount(one.value - other.value, currency, POINTS if unit == "%" else unit, exact)
    if not other.value or (operation == "growth" and other.value < 0):
        raise Undefined("there is no dividing by zero, and no growth from a loss")
    ratio = one.value / other.value
    if operation == "/":
        return Amount(ratio, exact=False)
    return Amount(100 * (ratio - 1 if operation == "growth" else ratio), unit="%", exact=False)


def _plain(amount: Amount) -> Decimal:
    return amount.value / 100 if amount.unit == "%" else amount.value
