"""What a model's code may ask for. There is no place in it for a number of the model's own."""

from typing import Literal

from factdesk.contracts.values import Value

Test = Literal["in", "not in", "contains", "<", "<=", ">", ">="]
Operation = Literal[
    "column",
    "cell",
    "sum",
    "mean",
    "median",
    "count",
    "highest",
    "lowest",
    "+",
    "-",
    "*",
    "/",
    "share",
    "growth",
]

RANKINGS = ("highest", "lowest")
OF_TWO = ("+", "-", "*", "/", "share", "growth")


class Condition(Value, frozen=True):
    column: str
    test: Test
    values: tuple[str, ...]


class Formula(Value, frozen=True):
    operation: Operation
    operands: tuple["Formula", ...] = ()
    column: str = ""  # in a ranking, the one whose values are ranked
    where: tuple[Condition, ...] = ()
    place: int = 1  # in a ranking

    @property
    def size(self) -> int:
        """How much its sentence has to name."""
        parts = [self]
        for part in parts:  # not by recursion, since code can nest a formula to any depth
            parts += part.operands
        return sum(1 + sum(len(each.values) for each in part.where) for part in parts)

    @property
    def is_whole(self) -> bool:
        """Whether each operation has its operands, and a ranking is no operand."""
        wanted = 2 if self.operation in OF_TWO else self.operation not in ("column", "count")
        return len(self.operands) == wanted and all(
            each.is_whole and each.operation not in RANKINGS for each in self.operands
        )
