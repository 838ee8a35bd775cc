"""Works out the formula of a spreadsheet's conditional format, from the values that are saved."""

import operator
from collections import deque
from collections.abc import Callable, Mapping
from typing import Any

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError
from openpyxl.utils.cell import column_index_from_string, coordinate_from_string
from openpyxl.utils.exceptions import CellCoordinatesException

CellValue = str | float | bool | None
Place = tuple[int, int]  # row and column, from 0
# From a sheet's values, and how far a cell is from the one that the formula was written for.
Formula = Callable[[Mapping[Place, CellValue], Place], Any]

_LONGEST = 200  # tokens
_ERROR = object()  # #VALUE!, which no condition takes for true


class Unknown(Exception):
    """The formula needs more than is known here, such as today's date or another sheet."""


def _text(value: CellValue) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return value if isinstance(value, str) else "" if value is None else f"{value:.15g}"


def _compared(test: Callable[[Any, Any], bool]) -> Callable[[CellValue, CellValue], bool]:
    """Numbers come before text, and text before truth values. A blank is like the other side."""

    def key(value: CellValue, other: CellValue) -> tuple[int, Any]:
        value = (0 if other is None else type(other)()) if value is None else value
        if isinstance(value, str):
            return 1, value.lower()
        return 2 * isinstance(value, bool), value

    return lambda left, right: test(key(left, right), key(right, left))


def _number(value: CellValue) -> float:
    return float(value or 0)


def _search(wanted: CellValue, within: CellValue) -> int:
    if set(_text(wanted)) & set("*?~"):
        raise Unknown
    return _text(within).lower().index(_text(wanted).lower()) + 1


# From the loosest to the tightest.
_OPERATORS: tuple[dict[str, Callable[..., Any]], ...] = (
    {
        sign: _compared(getattr(operator, name))
        for sign, name in {
            "=": "eq",
            "<>": "ne",
            "<": "lt",
            "<=": "le",
            ">": "gt",
            ">=": "ge",
        }.items()
    },
    {"&": lambda a, b: _text(a) + _text(b)},
    {"+": lambda a, b: _number(a) + _number(b), "-": lambda a, b: _number(a) - _number(b)},
    {"*": lambda a, b: _number(a) * _number(b), "/": lambda a, b: _number(a) / _number(b)},
)
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "AND": lambda *each: all(map(is_true, each)),
    "OR": lambda *each: any(map(is_true, each)),
    "NOT": lambda value: not is_true(value),
    "IF": lambda test, then, otherwise=False: then if is_true(test) else otherwise,
    "ISBLANK": lambda value: value is None,
    "ISERROR": lambda value: value is _ERROR,
    "ISNUMBER": lambda value: type(value) in (int, float),
    "ISTEXT": lambda value: isinstance(value, str),
    "LEN": lambda value: len(_text(value)),
    "TRIM": lambda value: " ".join(_text(value).split()),
    "UPPER": lambda value: _text(value).upper(),
    "LOWER": lambda value: _text(value).lower(),
    "LEFT": lambda value, count=1: _text(value)[: int(count)],
    "RIGHT": lambda value, count=1: _text(value)[::-1][: int(count)][::-1],
    "FIND": lambda wanted, within: _text(within).index(_text(wanted)) + 1,
    "SEARCH": _search,
}


def is_true(value: object) -> bool:
    return isinstance(value, int | float) and bool(value)


def parsed(formula: str) -> Formula:
    """Raises `Unknown`, as calling the result may."""
    try:
        tokens = deque(t for t in Tokenizer(f"={formula}").items if t.type != Token.WSPACE)
        whole = _expression(tokens) if len(tokens) <= _LONGEST else None
    except (TokenizerError, CellCoordinatesException, LookupError, ValueError, RecursionError):
        raise Unknown from None
    if whole is None or tokens:
        raise Unknown
    return whole


def _expression(tokens: deque[Token], level: int = 0) -> Formula:
    if level == len(_OPERATORS):
        return _operand(tokens)
    left = _expression(tokens, level + 1)
    while tokens and tokens[0].type == Token.OP_IN and tokens[0].value in _OPERATORS[level]:
        function = _OPERATORS[level][tokens.popleft().value]
        left = _applied(function, [left, _expression(tokens, level + 1)])
    return left


def _operand(tokens: deque[Token]) -> Formula:
    token = tokens.popleft()
    if token.type == Token.OP_PRE:
        return _applied(_OPERATORS[2][token.value], [lambda *_: 0, _operand(tokens)])
    if token.subtype == Token.OPEN and token.type != Token.ARRAY:
        arguments = [_expression(tokens)]
        while (after := tokens.popleft()).type == Token.SEP:
            arguments.append(_expression(tokens))
        if after.subtype != Token.CLOSE:
            raise Unknown
        name = token.value.removesuffix("(").upper()
        if not name:
            return arguments[0]
        return _applied(_FUNCTIONS[name], arguments, takes_errors=name.startswith("IS"))
    if token.subtype == Token.RANGE:
        return _reference(token.value)
    constant: CellValue
    if token.subtype == Token.TEXT:
        constant = token.value[1:-1].replace('""', '"')
    else:
        constant = token.value == "TRUE" if token.subtype == Token.LOGICAL else float(token.value)
    return lambda *_: constant


def _reference(name: str) -> Formula:
    letters, number = coordinate_from_string(name)
    row, column = number - 1, column_index_from_string(letters) - 1
    down, across = "$" not in name[1:], not name.startswith("$")
    return lambda values, moved: values.get((row + moved[0] * down, column + moved[1] * across))


def _applied(
    function: Callable[..., Any], arguments: list[Formula], *, takes_errors: bool = False
) -> Formula:
    def value(values: Mapping[Place, CellValue], moved: Place) -> Any:
        given = [each(values, moved) for each in arguments]
        if _ERROR in given and not takes_errors:
            return _ERROR
        try:
            return function(*given)
        except (ValueError, ArithmeticError):
            return _ERROR
        except TypeError:  # a form of the function that is not known here
            raise Unknown from None

    return value
