"""A table's cell is a whole sentence that names its row and column; readers see only its value."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from factdesk.contracts.values import Language

_JOINTS: dict[Language, tuple[str, str]] = {"en": (", ", ": "), "zh": ("，", "：")}


@dataclass(frozen=True)
class Cell:
    sentence_id: str
    row: int
    column: int
    row_head: str
    column_head: str
    value: str


def cell_sentence(subject: str, aspect: str, value: str, language: Language) -> str:
    comma, colon = _JOINTS[language]
    is_word = aspect[1:] == aspect[1:].lower()  # a capital would make a name of it
    return f"{subject}{comma}{aspect.lower() if is_word else aspect}{colon}{value}"


def cells_of(rows: Sequence[Sequence[str]], texts: Mapping[str, str]) -> Iterator[Cell]:
    """The cells whose sentences begin with their heads. Any other is shown whole."""
    for row, ids in enumerate(rows[1:], 1):
        for column, (id_, head_id) in enumerate(zip(ids, rows[0], strict=False)):
            text, side, top = (texts.get(each, "") for each in (id_, ids[0], head_id))
            leads = (
                cell_sentence(*heads, "", language)
                for heads in ((side, top), (top, side))
                for language in _JOINTS
            )
            if column and side and top and (lead := next(filter(text.startswith, leads), "")):
                yield Cell(id_, row, column, side, top, text.removeprefix(lead))
