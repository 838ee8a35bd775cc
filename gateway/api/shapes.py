"""What several routes' bodies and replies have in common."""

from typing import Annotated, Generic, TypeVar

import msgspec
from litestar.params import Parameter
from pydantic import BaseModel, ConfigDict

T = TypeVar("T")

PageSize = Annotated[int, Parameter(ge=1, le=200)]


class Body(BaseModel):
    """A mistyped field is refused, since ignoring it would quietly change the research."""

    model_config = ConfigDict(extra="forbid")


class Page(msgspec.Struct, Generic[T]):
    items: list[T]
    next_cursor: str | None = None


class Started(msgspec.Struct):
    run_id: str
