"""Who asks a language model when `factdesk check` runs with no data folder behind it."""

from typing import Self

from factdesk.contracts.events import Event
from factdesk.contracts.usage import Meter, ModelCall


class LocalCaller:
    """A `Caller` whose budget lasts for one command."""

    def __init__(self, tokens: int) -> None:
        self._left = tokens

    @property
    def budget(self) -> Self:
        return self

    async def tell(self, *events: Event) -> None:
        """A failure reaches the user in the verdicts."""

    async def reads_local_only(self) -> bool:
        return False  # the files are in no library

    async def left(self, meter: Meter) -> int:
        return self._left

    async def begin_call(self, call: ModelCall, tokens: int) -> int | None:
        if tokens > self._left:
            return None
        self._left -= tokens
        return 0

    async def end_call(self, call_id: int, call: ModelCall, reserved: int) -> None:
        self._left += reserved - call.prompt_tokens - call.completion_tokens
