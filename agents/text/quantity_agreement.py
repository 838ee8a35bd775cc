"""When two quantities say the same, allowing for units, rounding and limits."""

import math

from msgspec.structs import replace

from factdesk.agents.text.currencies import FAMILIES
from factdesk.agents.text.quantities import Quantity, bare_number, date_parts
from factdesk.agents.text.units import base_unit

MAX_ROUNDING = 0.05  # 5% may stand for 5.2%, but "2 million" not for 2.4 million
MAX_ROUNDING_IF_ABOUT = 0.2


def comparable(one: Quantity, other: Quantity) -> bool:
    """Whether they measure the same kind of thing."""
    if one.unit == FAMILIES.get(other.unit) or other.unit == FAMILIES.get(one.unit):
        return True
    return base_unit(one.unit)[0] == base_unit(other.unit)[0]


def agree(one: Quantity, other: Quantity) -> bool:
    """Whether they can be reports of the same thing: 3.5万 and 35,210; 2023 and 1 May 2023."""
    return implies(one, other) or implies(other, one)


def implies(stated: Quantity, claimed: Quantity) -> bool:
    """Whether a text that says `stated` bears out `claimed`, which may be rounder, never finer."""
    if stated.unit == claimed.unit == "date":
        return _date_implies(stated, claimed)
    if "time" in (stated.unit, claimed.unit):
        apart = (stated.value - claimed.value) % min(stated.step, claimed.step)
        return stated.unit == claimed.unit and not apart
    if {stated.bound, claimed.bound} == {"at_least", "at_most"}:
        return False
    if not comparable(stated, claimed):
        # A unit may stand elsewhere, as in a table's head, and "1500" may be a year or a count.
        return "" in (stated.unit, claimed.unit) and bare_number(stated) == bare_number(claimed)
    value = stated.value * base_unit(stated.unit)[1] / base_unit(claimed.unit)[1]
    if math.isclose(value, claimed.value):
        return True
    if claimed.bound in ("at_least", "at_most"):
        # Two limits that differ are different rules, so only a plain figure can meet a limit.
        meets = (value > claimed.value) == (claimed.bound == "at_least")
        return meets and (stated.bound != claimed.bound or _rounds_to(value, claimed))
    if stated.bound == claimed.bound == "about":  # 5%左右 and 5.5%左右 are two targets
        claimed = replace(claimed, bound="exact")
    return claimed.unit != "ordinal" and _rounds_to(value, claimed)


def _rounds_to(value: float, claimed: Quantity) -> bool:
    size, step, most = abs(claimed.value), claimed.step, MAX_ROUNDING
    if claimed.bound == "about":
        step, most = max(step, _last_place(size)), MAX_ROUNDING_IF_ABOUT
    elif size >= 10_000 and step == 1:  # 35,000 is a round figure; 60 days is not
        step = min(_last_place(size), 10 ** (int(math.log10(size)) - 1))
    return abs(value - claimed.value) <= min(step / 2, most * size) * (1 + 1e-9)


def _last_place(size: float) -> float:
    digits = str(int(size))
    return (
        float(10 ** (len(digits) - len(digits.rstrip("0")))) if size >= 1 and size % 1 == 0 else 0
    )


def _date_implies(stated: Quantity, claimed: Quantity) -> bool:
    have, want = date_parts(stated), date_parts(claimed)
    if claimed.step > 1 or stated.step > 1:
        return want[0] <= have[0] and have[0] + stated.step <= want[0] + claimed.step
    return all(wanted in (0, had) for had, wanted in zip(have, want, strict=True))
