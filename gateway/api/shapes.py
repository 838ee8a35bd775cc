"""What several routes' bodies and replies have in common."""

from typing import Annotated, Generic, TypeVar

import msgspec
from litestar.openapi import ResponseSpec
from litestar.params import QueryParameter
from pydantic import BaseModel, ConfigDict

T = TypeVar("T")

PageSize = Annotated[int, QueryParameter(ge=1, le=200)]


class Body(BaseModel):
    """A mistyped field is refused, since ignoring it would quietly change the research."""

    model_config = ConfigDict(extra="forbid")


class Page(msgspec.Struct, Generic[T]):
    items: list[T]
    next_cursor: str | None = None


class Started(msgspec.Struct):
    run_id: str


def typed(json_type: type) -> dict[int, ResponseSpec]:
    """For a route that encodes its own reply: what that holds when it is JSON."""
    return {
        200: ResponseSpec(json_type, generate_examples=False, description="In the format asked for")
    }
