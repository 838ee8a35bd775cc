"""Does the arithmetic of a calculation, words it, and checks it against what it cites."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from factdesk.agents.text.quantities import Quantity, in_unit, quantities
from factdesk.agents.text.terms import terms
from factdesk.agents.text.units import base_unit
from factdesk.contracts.calculations import Calculation, Term
from factdesk.contracts.context import Context
from factdesk.contracts.errors import BadInput
from factdesk.contracts.language import language_of
from factdesk.contracts.phrases import Phrases

_DIGITS = frozenset("0123456789.,")
_MINUS = ("-", "−", "–")


@dataclass(frozen=True)
class _Operand:
    value: float  # in its base unit
    unit: str
    scale: float  # what one of its written number is worth
    decimals: int
    before: str  # a currency sign
    after: str  # 亿元, " million"
    exact: bool


def worded(calculation: Calculation) -> tuple[str, str]:
    """The sentence, a formula that names its operands, and the result in it. Raises BadInput."""
    operands = [_read(term) for term in calculation.terms]
    if len(operands) < 2 or len({operand.unit for operand in operands}) > 1:
        raise BadInput("a calculation takes two or more figures in one unit")
    say = Phrases("writer", language_of(calculation.label))
    shown = [_signed(term.figure) + say("aside", text=term.of) for term in calculation.terms]
    first, second = operands[0].value, operands[1].value
    total = math.fsum(operand.value for operand in operands)
    if not second and calculation.operation in ("growth", "share", "ratio"):
        raise BadInput("there is no dividing by zero")
    points = say("points_in_formula")
    match calculation.operation:
        case "difference":
            formula, result = " − ".join(shown), _amount(first - second, operands, points=points)
        case "sum":
            formula, result = " + ".join(shown), _amount(total, operands)
        case "average":
            formula = f"({' + '.join(shown)}) ÷ {len(shown)}"
            result = _amount(total / len(operands), operands, more_decimals=2)
        case "growth":
            formula = f"({' − '.join(shown)}) ÷ {_signed(calculation.terms[1].figure).lstrip('−')}"
            result = _number(100 * (first - second) / abs(second), 1) + "%"
        case "share":
            formula, result = " ÷ ".join(shown), _number(100 * first / second, 1) + "%"
        case "ratio":
            formula, result = " ÷ ".join(shown), _number(first / second, 2)
    sign = "=" if all(operand.exact for operand in operands) else "≈"
    unit = calculation.terms[0].unit
    in_that_unit = calculation.operation in ("difference", "sum", "average")
    if unit and in_that_unit and operands[0].unit != "%":
        result = say.aside(result, unit.strip("()（）"))
    return f"{calculation.label}{say('colon')}{formula} {sign} {result}", result


def is_borne_out(text: str, calculation: Calculation, cited: Sequence[tuple[str, Context]]) -> bool:
    """Whether `text` is this calculation, and each operand stands in its quote as it is named."""
    try:
        if worded(calculation)[0] != text:
            return False
    except BadInput:
        return False
    return all(
        t.citation < len(cited) and _stands(t, *cited[t.citation]) for t in calculation.terms
    )


def _stands(term: Term, quote: str, context: Context) -> bool:
    """A row's other cells belong to other heads, so they cannot name this one."""
    cells = quote.replace("；", ";").split(";")
    around = [context.subject, *context.headings, context.lead]
    if len(context.years) == 1:
        around.append(str(context.years[0]))
    label = "" if len(cells) > 1 and _holds(cells[0], term.figure) else cells[0].rpartition(":")[0]
    label = label if any(map(str.isdigit, term.of)) else cells[0]
    wanted = set(terms(term.of))
    return any(
        _holds(cell, term.figure) and wanted <= set(terms(" ".join([label, cell, *around])))
        for cell in cells
    )


def _holds(text: str, figure: str) -> bool:
    """As a whole number: 196 is not in 9,196."""
    return any(
        not before.rstrip(".,")[-1:].isdigit() or before[-1] not in _DIGITS
        for before, after in zip(text.split(figure), text.split(figure)[1:], strict=False)
        if not (after.lstrip(".,")[:1].isdigit() and after[0] in _DIGITS)
    )


def _read(term: Term) -> _Operand:
    figure = _signed(term.figure)
    bare = figure.removeprefix("−")
    found = quantities(bare)
    digits = [at for at, character in enumerate(bare) if character.isdigit()]
    if len(found) != 1 or not digits:
        raise BadInput(f"“{term.figure}” is not one figure")
    written = bare[digits[0] : digits[-1] + 1].replace(",", "")
    try:
        number = float(written)
    except ValueError:
        raise BadInput(f"“{term.figure}” is not one figure") from None
    quantity = found[0]
    # Alone in a cell, 2,019 or 1987 is a number even where it looks like a year.
    unit, factor = ("", 1.0) if quantity.unit == "date" else base_unit(quantity.unit)
    scale = 1.0 if quantity.unit == "date" or not number else quantity.value / number * factor
    return _Operand(
        value=number * scale * _table_scale(term.unit) * (-1 if figure != bare else 1),
        # In a statement only the first and last rows carry the currency sign.
        unit="" if bare[0] in "$€£¥" and not bare[-1].isalpha() else unit,
        scale=scale * _table_scale(term.unit),
        decimals=len(written.partition(".")[2]),
        before=bare[min(quantity.start, digits[0]) : digits[0]],
        after=bare[digits[-1] + 1 : max(quantity.end, digits[-1] + 1)].lstrip("多余"),
        exact=quantity.bound == "exact" and quantity.start == 0,
    )


def _table_scale(unit: str) -> float:
    """1000 for "in thousands", 10,000 for 万元."""
    return in_unit(Quantity(1, "", 0, 1), unit).value


def _signed(figure: str) -> str:
    """Accountants put a negative number in brackets."""
    bare = figure.replace("(", "").replace(")", "").strip()
    if bare != figure.strip() or bare.startswith(_MINUS):
        return "−" + bare.lstrip("".join(_MINUS)).replace("$ ", "$")
    return figure


def _amount(
    value: float, operands: list[_Operand], *, points: str = "", more_decimals: int = 0
) -> str:
    """In the finest unit that an operand is written in, or the first one's where tables say it."""
    finest = min(operands, key=lambda operand: operand.scale) if operands[0].after else operands[0]
    decimals = max(
        each.decimals - round(math.log10(each.scale / finest.scale)) for each in operands
    )
    number = _number(value / finest.scale, decimals + more_decimals)
    if more_decimals and "." in number:
        number = number.rstrip("0").rstrip(".")
    after = points if points and finest.unit == "%" else finest.after
    sign = "−" if number.startswith("−") else ""
    if language_of(after) == "zh":
        number = number.replace(",", "")
    return sign + finest.before + number.removeprefix("−") + after


def _number(value: float, decimals: int) -> str:
    return f"{round(value, decimals) or 0:,.{decimals}f}".replace("-", "−")
