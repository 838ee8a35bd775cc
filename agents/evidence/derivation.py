"""Derived figures. A model may pick the operands; code does the sum and writes the sentence."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from factdesk.agents.text.quantities import Quantity
from factdesk.agents.text.years import dated_figures
from factdesk.contracts.draft import Derivation, Operand
from factdesk.contracts.errors import BadInput
from factdesk.contracts.phrases import phrase
from factdesk.contracts.values import Language

_WRITTEN = re.compile(
    r"(?P<sign>[^\d\s]{0,3} ?)(?P<number>\d[\d,]{0,20}(?:\.(?P<decimals>\d{1,6}))?)"
    r"(?P<unit>[^\d,，.。;；:：()（）]{0,24})"
)


@dataclass(frozen=True)
class _Figure:
    written: re.Match[str]
    quantity: Quantity
    year: int | None

    @property
    def number(self) -> float:
        return float(self.written["number"].replace(",", ""))


def derive(derivation: Derivation, passages: Mapping[str, str], language: Language) -> str:
    """The sentence, from the operands' passages by claim id. Raises BadInput with the reason."""
    if len(derivation.operands) != 2:
        raise BadInput("a calculation takes two figures")
    a, b = (_read(operand, passages.get(operand.claim_id, "")) for operand in derivation.operands)
    same_words = a.written["unit"] == b.written["unit"]
    # "2.1 million" may leave its unit to "2.4 million passengers", but only in one passage.
    together = len({operand.claim_id for operand in derivation.operands}) == 1
    short, long = sorted((a, b), key=lambda figure: len(figure.written["unit"]))
    elided = together and long.written["unit"].startswith(short.written["unit"])
    if a.quantity.unit != b.quantity.unit or not (same_words or elided):
        raise BadInput("the two figures are not in the same unit")
    if a.quantity.value == b.quantity.value:
        raise BadInput("the two figures are the same")
    if not math.isclose(a.quantity.value * b.number, b.quantity.value * a.number):
        raise BadInput("the two figures are not written on the same scale")
    if derivation.operation == "difference" or a.quantity.unit == "%":
        return _difference(a, b, long, language)
    return _growth(a, b, language)


def _read(operand: Operand, passage: str) -> _Figure:
    written = _WRITTEN.fullmatch(operand.figure)
    for place in re.finditer(re.escape(operand.figure), passage):
        for quantity, year in dated_figures(passage):
            whole = place.start() <= quantity.start and quantity.end <= place.end()
            if written and whole and quantity.bound == "exact" and quantity.value >= 0:
                return _Figure(written, quantity, year)
    raise BadInput(f"“{operand.figure}” is not an exact figure of the cited passage")


def _difference(a: _Figure, b: _Figure, fuller: _Figure, language: Language) -> str:
    decimals = max(len(figure.written["decimals"] or "") for figure in (a, b))
    grouped = "," if "," in a.written["number"] + b.written["number"] else ""
    number = f"{abs(a.number - b.number):{grouped}.{decimals}f}"
    unit = phrase("writer.points", language) if a.quantity.unit == "%" else fuller.written["unit"]
    result = fuller.written["sign"] + number + unit
    return phrase("writer.difference", language, a=a.written[0], b=b.written[0], result=result)


def _growth(a: _Figure, b: _Figure, language: Language) -> str:
    """The source's dates give the direction, so swapped operands cannot turn a fall into a rise."""
    if not a.year or not b.year or a.year == b.year:
        raise BadInput("a growth rate needs two figures that the source gives for two years")
    a, b = (a, b) if a.year < b.year else (b, a)
    if not a.number:
        raise BadInput("there is no growth rate from zero")
    rate = 100 * (b.number - a.number) / a.number
    return phrase(
        "writer.growth",
        language,
        a=a.written[0],
        a_year=a.year,
        b=b.written[0],
        b_year=b.year,
        way=phrase("writer.rise" if rate > 0 else "writer.fall", language),
        result=f"{abs(rate):.1f}%" if abs(rate) >= 0.1 else f"{abs(rate):.1g}%",
    )
