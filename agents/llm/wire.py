"""One HTTP exchange with a chat endpoint: its stream read, its errors sorted by the next move."""

import asyncio
import json
import math
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any
from urllib.parse import urlsplit

import httpx
import msgspec

from factdesk.agents.llm.failures import ModelFailed, NotUnderstood, Passing, PromptTooLong
from factdesk.agents.settings.language_models import Endpoint
from factdesk.contracts.errors import FactdeskError, SetupNeeded
from factdesk.contracts.values import Value, one_line

MOST_TOKENS = 100_000_000  # in one call
LONGEST_TEXT = 200_000  # characters of one reply, thinking included
LONGEST_BODY = 2_000_000  # bytes of one line of a stream, or of a reply that is not streamed
LONGEST_REASON = 300
SHORTEST_SECRET = 8  # a shorter key is a stand-in such as "ollama", and an ordinary word

Listener = Callable[[str], Awaitable[None]]  # gets the whole text so far

_OVERFLOW = re.compile(
    r"context[ _](?:length|size|window)|exceed_context|maximum context|too many tokens"
    r"|(?:prompt|input) (?:is )?too long|reduce the length"
)
_WINDOW = re.compile(r"context (?:length|size|window)(?: is| of)? \(?(\d{3,7})")
_NO_SUCH_MODEL = re.compile(
    r"model_not_found|(?:invalid|unknown|no such) model|model.{0,80}not (?:exist|found)"
)
_NO_CREDIT = re.compile(r"insufficient[_ ](?:quota|balance)")
_BAD_KEY = re.compile(r"invalid[_ ]api[_ ]key|api key (?:is )?(?:not valid|invalid)")
_KEY_LIKE = re.compile(r"\bsk-[\w*.-]{4,}")  # providers echo a part of the key


class _Delta(Value, frozen=True):
    content: str | None = None
    reasoning_content: str | None = None
    reasoning: str | None = None
    refusal: str | None = None


class _Choice(Value, frozen=True):
    delta: _Delta | None = None
    message: _Delta | None = None
    finish_reason: str | None = None


class Counted(Value, frozen=True):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Chunk(Value, frozen=True):
    choices: list[_Choice] | None = None
    usage: Counted | None = None
    error: Any = None


@dataclass
class Received:
    """Filled as the reply arrives, so that a broken call can still be accounted for."""

    text: str = ""
    thinking: str = ""
    refusal: str = ""
    finish: str = ""
    usage: Counted | None = None
    turned_away: bool = False  # the server did no work, so nothing is owed


def without_key(text: str, key: str) -> str:
    return text.replace(key, "[key]") if len(key) >= SHORTEST_SECRET else text


async def exchange(
    endpoint: Endpoint, body: dict[str, Any], into: Received, listener: Listener | None = None
) -> None:
    key = endpoint.secret()
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    # A proxy cannot reach a server on this machine.
    local = urlsplit(endpoint.url).hostname in ("localhost", "127.0.0.1", "::1")
    whole = asyncio.timeout(endpoint.seconds)
    url = f"{endpoint.url}/chat/completions"
    try:
        async with (
            httpx.AsyncClient(timeout=None, trust_env=not local) as client,
            whole,
            asyncio.timeout(endpoint.stall_seconds if body["stream"] else None) as stall,
            client.stream("POST", url, json=body, headers=headers) as reply,
        ):
            if not reply.is_success:
                into.turned_away = True
                told = _reason(await _body(reply))
                raise _error(endpoint, reply.status_code, told, _wait(reply.headers))
            async for data in _events(reply, into):
                # Keep-alives and empty chunks are no progress.
                if _take(endpoint, data, into):
                    stall.reschedule(asyncio.get_running_loop().time() + endpoint.stall_seconds)
                    if listener:
                        await listener(without_key(into.text, key))
    except TimeoutError:
        if whole.expired():
            raise ModelFailed("slow", f"no whole reply in {endpoint.seconds:g} s") from None
        if not into.finish:
            raise Passing("slow", f"the reply stalled for {endpoint.stall_seconds:g} s") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        into.turned_away = isinstance(error, httpx.ConnectError)
        if not into.finish:  # after it, only the count of tokens is lost
            raise Passing("unreachable", f"the connection failed: {type(error).__name__}") from None
    if not into.finish:
        raise Passing("unreachable", "the reply broke off")
    into.text = without_key(into.text, key)
    if into.refusal or into.finish == "content_filter":
        raise ModelFailed("refused", _safe(into.refusal or "a content filter stopped it", key))


async def _body(reply: httpx.Response) -> bytes:
    body = bytearray()
    async for piece in reply.aiter_bytes():
        body += piece
        if len(body) > LONGEST_BODY:
            raise ModelFailed("bad_reply", "the reply is too long")
    return bytes(body)


async def _events(reply: httpx.Response, into: Received) -> AsyncIterator[bytes]:
    """Some servers answer in one piece although a stream was asked for."""
    if "event-stream" not in reply.headers.get("content-type", ""):
        yield await _body(reply)
        into.finish = into.finish or "stop"
        return
    async for line in _lines(reply):
        if line.startswith(b"data:") and (data := line[5:].strip()):
            if data == b"[DONE]":
                into.finish = into.finish or "stop"
                return
            yield data


async def _lines(reply: httpx.Response) -> AsyncIterator[bytes]:
    """Split as bytes: `str.splitlines` would also break at separators inside the JSON."""
    rest = b""
    async for piece in reply.aiter_bytes():
        *lines, rest = re.split(rb"[\r\n]", rest + piece)
        for line in lines:
            yield line
        if len(rest) > LONGEST_BODY:
            raise ModelFailed("bad_reply", "the reply is too long")
    yield rest


def _is_credible(usage: Counted) -> bool:
    """A count below nought would refill the budget, and a vast one overflow its column."""
    return all(0 <= (count or 0) <= MOST_TOKENS for count in msgspec.structs.astuple(usage))


def _take(endpoint: Endpoint, data: bytes, into: Received) -> bool:
    try:
        chunk = msgspec.convert(json.loads(data), _Chunk, strict=False)
    except (ValueError, RecursionError):
        raise Passing("bad_reply", "the server's reply is not a chat completion") from None
    if chunk.error:
        raise _error(endpoint, 500, _reason(data), None)
    if chunk.usage and _is_credible(chunk.usage):
        into.usage = chunk.usage
    before = len(into.text) + len(into.thinking)
    for choice in (chunk.choices or [])[:1]:
        said = choice.delta or choice.message or _Delta()
        into.text += (said.content or "").encode(errors="ignore").decode()
        into.thinking += said.reasoning_content or said.reasoning or ""
        into.refusal += said.refusal or ""
        into.finish = choice.finish_reason or into.finish
    if len(into.text) + len(into.thinking) + len(into.refusal) > LONGEST_TEXT:
        raise ModelFailed("bad_reply", "the reply is too long")
    return len(into.text) + len(into.thinking) > before


def _reason(body: bytes) -> str:
    try:
        told = json.loads(body)
    except (ValueError, RecursionError):
        return re.sub(r"<[^<>]*>", " ", body.decode(errors="replace"))
    if isinstance(told, dict):
        told = told.get("error") or told.get("detail") or told
    if isinstance(told, dict) and "message" in told:
        code = told.get("code") if isinstance(told.get("code"), str) else told.get("type")
        return f"{told['message']} ({code})" if code else str(told["message"])
    return str(told)


def _safe(text: str, key: str) -> str:
    return one_line(_KEY_LIKE.sub("[key]", without_key(text, key)))[:LONGEST_REASON]


def _error(endpoint: Endpoint, status: int, reason: str, wait: float | None) -> FactdeskError:
    told = f"HTTP {status}: {_safe(reason, endpoint.secret())}".rstrip(": ")
    words = reason[:2000].lower()
    if status == 413 or (status != 429 and _OVERFLOW.search(words)):
        window = _WINDOW.search(words)
        return PromptTooLong(told, int(window[1]) if window else None)
    misconfigured = any(sign.search(words) for sign in (_NO_SUCH_MODEL, _NO_CREDIT, _BAD_KEY))
    if misconfigured or status in (401, 402, 403, 404, 405) or status < 400:
        return SetupNeeded(
            f"the language model {endpoint.model} at {endpoint.url} cannot be used ({told})",
            code="model_setup",
        )
    if status in (408, 409, 429) or status >= 500:
        return Passing("busy", told, wait)
    return NotUnderstood(told)


def _wait(headers: httpx.Headers) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(?:\.\d+)?", headers.get(name, "")):
            return float(headers[name]) / per_second
    try:
        then = parsedate_to_datetime(headers.get("retry-after", ""))
    except ValueError:
        return None
    left = then.replace(tzinfo=then.tzinfo or UTC) - datetime.now(UTC)
    return max(math.ceil(left.total_seconds()), 0)
