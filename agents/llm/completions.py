"""A request to a chat endpoint, and its reply as it arrives."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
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
    functions: tuple[Schema, ...] = ()


class _Function(Value, frozen=True):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class _ToolCall(Value, frozen=True):
    function: _Function = _Function()


class _Delta(Value, frozen=True):
    content: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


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
    calls: list[tuple[str, str]] = field(default_factory=list)  # names and JSON arguments
    usage: TokenCount | None = None
    turned_away: bool = False  # the server did no work, so nothing is owed

    @property
    def size(self) -> int:
        called = sum(len(name) + len(arguments) for name, arguments in self.calls)
        return len(self.text) + len(self.thinking) + len(self.refusal) + called

    def calls_as_json(self) -> str:
        """As a server without tool calls is asked to write them. Empty if there are none."""
        calls = (f'{{"name": {json.dumps(n)}, "arguments": {a or "{}"}}}' for n, a in self.calls)
        return f'{{"calls": [{", ".join(calls)}]}}' if self.calls else ""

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
            for call in said.tool_calls or ():
                self._add_call(call.function)
            self.finish = choice.finish_reason or self.finish
        if self.size > LONGEST_TEXT:
            raise ModelFailed("bad_reply", "the reply is too long")
        return self.size > before

    def _add_call(self, piece: _Function) -> None:
        """A name opens a call. Not every server numbers the pieces of its arguments."""
        more = json.dumps(piece.arguments) if isinstance(piece.arguments, dict) else piece.arguments
        name, arguments = (piece.name, "") if piece.name or not self.calls else self.calls.pop()
        self.calls.append((name or "", arguments + (more or "").encode(errors="ignore").decode()))


def _is_credible(usage: TokenCount) -> bool:
    """A count below nought would refill the budget, and a vast one overflow its column."""
    return all(0 <= (count or 0) <= MOST_TOKENS for count in msgspec.structs.astuple(usage))
