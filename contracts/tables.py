"""A table's cell is a whole sentence that names its row and column; readers see only its value."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from factdesk.contracts.values import Language

_JOINTS: dict[Language, tuple[str, str]] = {"en": (", ", ": "), "zh": ("，", "：")}


@dataclass(frozen=True)
class Cell:
    sentence_id: str
    row: int
    column: int
    subject: str
    aspect: str  # in a table over time, the date
    value: str


def cell_sentence(subject: str, aspect: str, value: str, language: Language) -> str:
    comma, colon = _JOINTS[language]
    return f"{subject}{comma}{mid_sentence(aspect)}{colon}{value}"


def mid_sentence(head: str) -> str:
    """Its opening capital would make a name of it."""
    return head.lower() if head[1:] == head[1:].lower() else head


def cells_of(rows: Sequence[Sequence[str]], texts: Mapping[str, str]) -> Iterator[Cell]:
    """The cells whose sentences begin with their heads. Any other is shown whole."""
    for row, ids in enumerate(rows[1:], 1):
        for column, (id_, head_id) in enumerate(zip(ids, rows[0], strict=False)):
            text, side, top = (texts.get(each, "") for each in (id_, ids[0], head_id))
            for heads, language in product(((side, top), (top, side)), _JOINTS):
                if (
                    column
                    and side
                    and top
                    and text.startswith(lead := cell_sentence(*heads, "", language))
                ):
                    yield Cell(id_, row, column, *heads, text.removeprefix(lead))
                    break
