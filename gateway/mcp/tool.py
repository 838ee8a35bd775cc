"""What a tool is, and what it is given."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Protocol, get_type_hints

from pydantic import BaseModel, ConfigDict, Field

from factdesk.agents.models.client import Engine
from factdesk.contracts.people import User
from factdesk.gateway.services.desk import Desk
from factdesk.gateway.services.papers import FIRST_YEAR, LAST_YEAR

Tell = Callable[[str], Awaitable[None]]
Effect = Literal["reads", "adds", "changes"]
Id = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00]*$")]
Year = Annotated[int, Field(ge=FIRST_YEAR, le=LAST_YEAR)]


class Host(Protocol):
    """All that differs between the two doors."""

    is_local: bool  # the caller is this machine's user, and so may name its files

    def need_roles(self) -> None:
        """Call it while waiting for them, too: it raises if they cannot be had."""

    def engine(self) -> Engine: ...


@dataclass(frozen=True)
class Caller:
    desk: Desk
    user: User
    host: Host
    tell: Tell  # progress, for a client that asked for it


class Arguments(BaseModel):
    """A mistyped name is refused, so that the model can mend its call."""

    model_config = ConfigDict(extra="forbid")


Run = Callable[[Caller, Any], Awaitable[object]]


@dataclass(frozen=True)
class Tool:
    """`run` returns text, or anything that becomes a JSON object. Its docstring is the model's."""

    run: Run
    effect: Effect = "reads"
    goes_outside: bool = False
    needs: Literal["files", "story"] | None = None

    @property
    def name(self) -> str:
        return self.run.__name__

    @property
    def description(self) -> str:
        return " ".join((inspect.getdoc(self.run) or "").split())

    @property
    def arguments(self) -> type[Arguments]:
        kind: type[Arguments] = get_type_hints(self.run)["given"]
        return kind
