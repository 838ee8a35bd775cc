"""The replies that the prompts ask for."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from factdesk.agents.llm.replies import Ids
from factdesk.contracts.draft import Operation

Text = Annotated[str, BeforeValidator(lambda value: value or "")]  # models write nothing as null


class _Shape(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Calculation(_Shape):
    operation: Operation
    figures: list[str]


class Offered(_Shape):
    kind: Literal["fact", "judgement", "link"] = "fact"
    text: str
    evidence: Ids = []
    calculate: Calculation | None = None


class Paragraph(_Shape):
    heading: Text = ""
    as_list: bool = Field(False, alias="list")
    code: Text = ""
    sentences: list[Offered]


class Prose(_Shape):
    heading: Text = ""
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
    evidence: Ids = []


class Revisions(_Shape):
    revisions: list[Revision]
