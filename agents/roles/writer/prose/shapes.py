"""The replies that the prompts ask for."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict

from factdesk.contracts.draft import Operation


def _as_list(value: object) -> object:
    """Models write one id without its list, and nothing as null."""
    return [] if value is None else [value] if isinstance(value, str | int) else value


Ids = Annotated[list[str], BeforeValidator(_as_list)]


class _Shape(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Calculation(_Shape):
    operation: Operation
    figures: list[str]


class Offered(_Shape):
    kind: Literal["fact", "judgement"] = "fact"
    text: str
    evidence: Ids = []
    calculate: Calculation | None = None


class Paragraph(_Shape):
    part: str = ""
    sentences: list[Offered]


class Prose(_Shape):
    paragraphs: list[Paragraph]
    skip: Ids = []


class Cell(_Shape):
    subject: str
    aspect: str
    text: str
    evidence: Ids = []


class Table(_Shape):
    cells: list[Cell]


class Revision(_Shape):
    id: str
    action: Literal["narrow", "remove", "verify", "object"]
    text: str | None = None


class Revisions(_Shape):
    revisions: list[Revision]
