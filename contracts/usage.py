"""What a run may spend, and what it has spent."""

from typing import Literal

from factdesk.contracts.task import Mode
from factdesk.contracts.values import Value

Meter = Literal["searches", "fetches", "tool_calls", "calculations", "tokens"]

TOOL_BUDGETS: dict[Mode, dict[Meter, int]] = {
    "quick": {"searches": 16, "fetches": 12, "tool_calls": 48, "calculations": 8},
    "deep": {"searches": 40, "fetches": 25, "tool_calls": 150, "calculations": 8},
}


class Spending(Value, frozen=True):
    used: int
    limit: int


class ModelCall(Value, frozen=True):
    """Noted before it is made, with estimates, so that a run which is stopped still shows it."""

    role: str
    model: str
    prompt_tokens: int
    completion_tokens: int = 0
    cost: float | None = None  # where the model's prices are set
    estimated: bool = True  # the provider gave no count
    ending: str = "started"

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens


class Usage(Value, frozen=True):
    meters: dict[Meter, Spending]
    calls: int
    prompt_tokens: int
    completion_tokens: int
    cost: float | None
    model_calls: tuple[ModelCall, ...]
