"""The replies that the prompts ask for."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from factdesk.agents.llm.replies import Ids
from factdesk.contracts.draft import Operation

Text = Annotated[str, BeforeValidator(lambda value: value or "")]  # models write nothing as null
_NONE_IS_EMPTY = BeforeValidator(lambda value: value or [])


class _Shape(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Calculation(_Shape):
    operation: Operation
    figures: list[str]


class Offered(_Shape):
    kind: Literal["fact", "comment", "judgement", "link"] = "fact"
    text: str
    evidence: Ids = []
    calculate: Calculation | None = None


class Cell(_Shape):
    subject: str
    aspect: str
    text: str
    evidence: Ids = []


class Paragraph(_Shape):
    heading: Text = ""
    as_list: bool = Field(False, alias="list")
    sentences: Annotated[list[Offered], _NONE_IS_EMPTY] = []
    table: Annotated[list[Cell], _NONE_IS_EMPTY] = []
    chart: Text = ""
    show: Ids = []


class Prose(_Shape):
    id: Text = ""
    heading: Text = ""
    paragraphs: list[Paragraph]
    skip: Ids = []


class Document(_Shape):
    sections: list[Prose]


class Revision(_Shape):
    id: str
    action: Literal["narrow", "remove", "verify", "object"]
    text: str | None = None
    evidence: Ids = []


class Revisions(_Shape):
    revisions: list[Revision]
