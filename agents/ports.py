"""What a role may ask of the store and of the run that it works for."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

from factdesk.agents.models.client import Engine
from factdesk.agents.settings import Settings
from factdesk.contracts.events import Event
from factdesk.contracts.orders import Result
from factdesk.contracts.sources import Source
from factdesk.contracts.usage import Meter, ModelCall
from factdesk.store.database import Database
from factdesk.store.leases import Lease


class SourceLoader(Protocol):
    async def source(self, source_id: str) -> Source:
        """The stored snapshot. Raises NotFound."""


class TokenBudget(Protocol):
    async def left(self, meter: Meter) -> int: ...

    async def begin_call(self, call: ModelCall, tokens: int) -> int | None:
        """Reserves the most that it can use and notes it. Its id, or None if it cannot be paid."""

    async def end_call(self, call_id: int, call: ModelCall, reserved: int) -> None:
        """Notes how it ended, and gives back the tokens that it did not use."""


class Budget(TokenBudget, Protocol):
    """The run's, shared by every actor. Nothing can be reserved once the run has ended."""

    async def reserve(self, amounts: Mapping[Meter, int]) -> bool: ...


class Caller(Protocol):
    """Whoever a language model is asked for: pays for the calls, and hears of setbacks."""

    @property
    def budget(self) -> TokenBudget: ...

    async def tell(self, *events: Event) -> None: ...

    async def reads_local_only(self) -> bool:
        """Whether its prompts may draw on a library that is never sent to a remote model."""


class Job(Caller, Protocol):
    """One attempt at one work item."""

    @property
    def run_id(self) -> str: ...

    @property
    def work_id(self) -> str: ...

    @property
    def lease(self) -> Lease: ...

    @property
    def budget(self) -> Budget: ...

    async def tell(self, *events: Event) -> None:
        """Stores events at once, unless this attempt has lost its lease."""

    async def next_attempt(self, section_id: str) -> int:
        """A number above that of every earlier `section_delta` of this section."""


Handler = Callable[[Any, Job], Awaitable[Result]]


@dataclass(frozen=True)
class RoleContext:
    """What a role's `handler.build` chooses its ports from, once for each actor."""

    settings: Settings
    db: Database
    loader: SourceLoader
    engine: Engine
