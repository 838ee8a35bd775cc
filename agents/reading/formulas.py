"""Standard indicators and the measures of accounts, from `formulas.toml`."""

import re
import tomllib
from importlib import resources
from typing import NamedTuple

from factdesk.contracts.calculations import Arithmetic

_DATA = tomllib.loads(resources.files(__package__).joinpath("formulas.toml").read_text("utf-8"))
_FORMAL = {name: formal for formal, names in _DATA["names"].items() for name in names}
_EVERYDAY = re.compile(rf"(?<![a-z])(?:{'|'.join(map(re.escape, _FORMAL))})(?![a-z])")


class Formula(NamedTuple):
    name: str
    operation: Arithmetic
    rows: tuple[list[str], ...]  # for each operand, the labels that its row may have


def formula_in(folded: str) -> Formula | None:
    for measure in _DATA["measures"]:
        if name := next((name for name in measure["names"] if name in folded), None):
            rows = tuple(_DATA["rows"][row] for row in measure["rows"])
            return Formula(name, measure["operation"], rows)
    return None


def formal_names(folded: str) -> list[tuple[tuple[int, int], str]]:
    """Where it calls an indicator by an everyday name, and the name that documents use."""
    return [(found.span(), _FORMAL[found.group()]) for found in _EVERYDAY.finditer(folded)]
