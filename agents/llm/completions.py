"""A request to a chat endpoint, and its reply as it arrives."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

import msgspec

from factdesk.agents.llm.failures import ModelFailed, TransientError
from factdesk.contracts.values import Value

MOST_TOKENS = 100_000_000  # in one call
LONGEST_TEXT = 200_000  # characters of one reply, thinking included

Message = dict[str, Any]
Schema = dict[str, Any]
Listener = Callable[[str], Awaitable[None]]  # gets the whole text so far


@dataclass(frozen=True)
class Request:
    messages: list[Message]
    limit: int  # of the reply, in tokens
    schema: Schema | None = None
    whole_documents: bool = False


class _Delta(Value, frozen=True):
    content: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    refusal: str | None = None


class _Choice(Value, frozen=True):
    delta: _Delta | None = None
    message: _Delta | None = None
    finish_reason: str | None = None


class TokenCount(Value, frozen=True):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Chunk(Value, frozen=True):
    choices: list[_Choice] | None = None
    usage: TokenCount | None = None


@dataclass
class Completion:
    """Filled as the reply arrives, so that a broken call can still be accounted for."""

    text: str = ""
    thinking: str = ""
    refusal: str = ""
    finish: str = ""
    usage: TokenCount | None = None
    turned_away: bool = False  # the server did no work, so nothing is owed

    @property
    def size(self) -> int:
        return len(self.text) + len(self.thinking) + len(self.refusal)

    def add(self, data: object) -> bool:
        """Takes one chunk, or a whole reply. False if it brought nothing, as a keep-alive."""
        try:
            chunk = msgspec.convert(data, _Chunk, strict=False)
        except ValueError:
            raise TransientError(
                "bad_reply", "the server's reply is not a chat completion"
            ) from None
        if chunk.usage and _is_credible(chunk.usage):
            self.usage = chunk.usage
        before = self.size
        for choice in (chunk.choices or [])[:1]:
            said = choice.delta or choice.message or _Delta()
            self.text += (said.content or "").encode(errors="ignore").decode()
            self.thinking += said.reasoning_content or said.reasoning or ""
            self.refusal += said.refusal or ""
            self.finish = choice.finish_reason or self.finish
        if self.size > LONGEST_TEXT:
            raise ModelFailed("bad_reply", "the reply is too long")
        return self.size > before


def _is_credible(usage: TokenCount) -> bool:
    """A count below nought would refill the budget, and a vast one overflow its column."""
    return all(0 <= (count or 0) <= MOST_TOKENS for count in msgspec.structs.astuple(usage))
