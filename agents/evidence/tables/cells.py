"""A table's cells as amounts, under heads that tell its columns apart."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from factdesk.agents.readers.table_rows import is_total_label
from factdesk.contracts.documents import Table
from factdesk.contracts.errors import BadInput
from factdesk.contracts.values import Language

FEWEST_PARTS = 3  # one of three figures is too often the sum of the others by chance

_AMOUNT = re.compile(
    r"(?P<before>[-−–+(（ ]*)(?P<currency>[A-Z]{0,3}[$€£¥￥₹])?(?P<between>[-−–(（ ]*)"
    r"(?P<number>(?:\d{1,3}(?:,\d{3}){1,7}|\d{1,24})(?:\.\d{1,18})?|\.\d{1,18})"
    r" ?[)）]?(?P<unit> ?[%‰]| ?[^\W\d_]{1,10})? ?[)）]?"
)
_UNNAMED: dict[Language, tuple[str, str, str]] = {
    "en": ("Item", "Column {}", "Group"),
    "zh": ("项目", "第{}列", "分组"),
}


@dataclass(frozen=True)
class Amount:
    value: Decimal
    currency: str = ""
    unit: str = ""  # as written after it: %, 万元, " million"
    exact: bool = True  # it came of no division, so its own decimals are all there are


def amount_in(cell: str) -> Amount | None:
    """Accountants put a negative number in brackets."""
    if not (found := _AMOUNT.fullmatch(cell)):
        return None
    value = Decimal(found["number"].replace(",", ""))
    is_negative = (found["before"] + found["between"]).strip("+ ")
    unit = (found["unit"] or "").replace(" %", "%")
    return Amount(-value if is_negative else value, found["currency"] or "", unit)


def shared_unit(amounts: Sequence[Amount]) -> tuple[str, str]:
    """The currency and the unit. In a statement, only some rows carry the currency's sign."""
    currencies = {each.currency for each in amounts} - {""}
    units = {each.unit.strip(): each.unit for each in amounts}
    if len(currencies) > 1 or len(units) > 1:
        mixed = ", ".join(
            repr(each) for each in sorted(units if len(units) > 1 else currencies)[:4]
        )
        raise BadInput(f"these figures are in different units ({mixed})")
    return next(iter(currencies), ""), next(iter(units.values()), "")


class Cells:
    def __init__(self, table: Table, language: Language) -> None:
        first, numbered, group = _UNNAMED[language]
        heads = [
            head or (numbered.format(at + 1) if at else first)
            for at, head in enumerate(table.heads)
        ]
        grouped = any(row.group for row in table.rows)
        self.heads = _distinct([*heads, *[group] * grouped])
        self.rows = [(*row.cells, *[row.group] * grouped) for row in table.rows]
        self._amounts: dict[int, list[Amount | None]] = {}

    def place_of(self, head: str) -> int:
        if head not in self.heads:
            raise BadInput(f"there is no column {head[:60]!r}")
        return self.heads.index(head)

    def amounts(self, column: int) -> list[Amount | None]:
        if column not in self._amounts:
            self._amounts[column] = [amount_in(row[column]) for row in self.rows]
        return self._amounts[column]

    def label(self, row: int) -> str:
        return next(filter(None, self.rows[row]), "")

    @cached_property
    def totals(self) -> frozenset[int]:
        """The rows that add others up: by their labels, or by their figures, as 全省 does."""
        named = {at for at in range(len(self.rows)) if is_total_label(self.label(at))}
        rest = [at for at in range(len(self.rows)) if at not in named]
        ends = (rest[0], rest[-1]) if len(rest) > FEWEST_PARTS else ()
        return frozenset(named | {end for end in ends if self._adds_up(end, rest)})

    def _adds_up(self, row: int, among: Sequence[int]) -> bool:
        """In half of its columns, since rates do not add up."""
        matches = []
        for amounts in map(self.amounts, range(1, len(self.heads))):
            parts = [part.value for at in among if at != row and (part := amounts[at])]
            if (own := amounts[row]) and own.value and len(parts) >= FEWEST_PARTS:
                last_digit = Decimal(1).scaleb(int(own.value.as_tuple().exponent))
                rounding = min(last_digit * len(parts) / 2, abs(own.value) / 200)
                matches.append(abs(sum(parts) - own.value) <= rounding)
        return any(matches) and 2 * sum(matches) >= len(matches)


def _distinct(heads: Iterable[str]) -> list[str]:
    named: list[str] = []
    for at, head in enumerate(heads, 1):
        named.append(f"{head} ({at})" if head in named else head)
    return named
