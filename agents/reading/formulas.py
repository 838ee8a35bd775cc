"""The standard measures of accounts, from `formulas.toml`."""

import tomllib
from importlib import resources
from typing import NamedTuple

from factdesk.contracts.calculations import Arithmetic

_DATA = tomllib.loads(resources.files(__package__).joinpath("formulas.toml").read_text("utf-8"))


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
