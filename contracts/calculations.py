"""A figure that code works out from figures in the sources."""

from typing import Literal

from factdesk.contracts.values import Language, Value

# The first operand is the one that is asked about: the later year, the part of a whole.
Arithmetic = Literal["difference", "growth", "sum", "average", "share", "ratio"]


class Term(Value, frozen=True):
    """One operand."""

    figure: str  # as its source writes it
    of: str  # what tells it from the others: a year, a subject or a row's label
    citation: int  # which of the claim's citations holds it
    unit: str = ""  # that its table gives it, as written there


class Program(Value, frozen=True):
    """A language model's code, the table that it ran on, and one figure that it gave."""

    code: str
    source_id: str
    table_digest: str
    rows: int  # of the table
    language: Language
    result: str


class Calculation(Value, frozen=True):
    operation: Arithmetic | Literal["program"]
    label: str  # what is measured
    terms: tuple[Term, ...]
    program: Program | None = None  # over a whole table, in place of terms
