"""One exchange with a chat endpoint, through the OpenAI SDK. Imported at the first call."""

import asyncio
import ssl
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing
from functools import cache
from typing import Any
from urllib.request import getproxies

import httpx2
import openai

from factdesk.agents.llm.completions import Completion, Listener
from factdesk.agents.llm.failures import ModelFailed, TransientError
from factdesk.agents.llm.refusals import cannot_use, error_for, safe, without_key
from factdesk.agents.settings.language_models import Endpoint
from factdesk.contracts.network import proxy_for

CONNECT_SECONDS = 20
LONGEST_BODY = 64_000_000  # bytes; a stream spends some hundreds on each token

# Any other reason, such as DeepSeek's `insufficient_system_resource`, leaves a reply unfinished.
_ENDINGS = ("stop", "tool_calls", "length", "eos", "eos_token", "end_turn", "stop_sequence")
_FILTERED = ("content_filter", "sensitive")
_HEADERS = ("host", "accept", "content-type", "content-length", "user-agent")


async def exchange(
    endpoint: Endpoint, body: dict[str, Any], into: Completion, listener: Listener | None = None
) -> None:
    """Silence before the first piece may be a queue, as at Ollama, so it is no stall."""
    key, now = endpoint.secret(), asyncio.get_running_loop().time
    whole, stall = asyncio.timeout(endpoint.seconds), asyncio.timeout(None)
    try:
        async with whole, stall, aclosing(_chunks(endpoint, key, body, into)) as chunks:
            async for chunk in chunks:
                if not into.add(chunk):
                    continue
                if stall.when() is None:
                    whole.reschedule(now() + endpoint.seconds)
                stall.reschedule(now() + endpoint.stall_seconds)
                if listener:
                    await listener(without_key(into.text, key))
    except TimeoutError:
        if not into.finish:  # after it, only the count of tokens is lost
            if whole.expired():
                raise ModelFailed("slow", f"no whole reply in {endpoint.seconds:g} s") from None
            told = f"the reply stalled for {endpoint.stall_seconds:g} s"
            raise TransientError("slow", told) from None
    except openai.APIStatusError as error:
        into.turned_away = True
        raise error_for(endpoint, error.status_code, error.body, error.response.headers) from None
    except (openai.APIConnectionError, httpx2.HTTPError) as error:
        cause = error.__cause__ if isinstance(error, openai.APIError) else error
        into.turned_away = isinstance(cause, httpx2.ConnectError | httpx2.ProxyError)
        if not into.finish:
            told = f"the connection failed: {type(cause).__name__}"
            raise TransientError("unreachable", told) from None
    except openai.APIError as error:  # told inside a stream
        raise error_for(endpoint, 500, error.body, {}) from None
    except (ValueError, RecursionError):
        raise TransientError("bad_reply", "the server's reply is not a chat completion") from None
    into.text = without_key(into.text, key)
    if into.refusal or into.finish in _FILTERED:
        raise ModelFailed("refused", safe(into.refusal or "a content filter stopped it", key))
    if not into.finish:
        raise TransientError("unreachable", "the reply broke off")
    if into.finish.lower() not in _ENDINGS:
        raise TransientError("busy", f"the reply is unfinished: {safe(into.finish, key)}")


async def _chunks(
    endpoint: Endpoint, key: str, body: dict[str, Any], into: Completion
) -> AsyncGenerator[object, None]:
    async with _client(endpoint, key) as client:
        stream = await client.post(
            "/chat/completions",
            body=body,
            cast_to=object,
            stream=True,
            stream_cls=openai.AsyncStream[object],
        )
        async with stream:
            if "event-stream" in stream.response.headers.get("content-type", ""):
                async for chunk in stream:
                    yield chunk
                return
            # Some servers answer in one piece although a stream was asked for.
            await stream.response.aread()
            reply = stream.response.json()
            if isinstance(reply, dict) and reply.get("error"):
                raise error_for(endpoint, 500, reply, {})
            yield reply
            into.finish = into.finish or "stop"


def _client(endpoint: Endpoint, key: str) -> openai.AsyncOpenAI:
    async def own_headers(request: httpx2.Request) -> None:
        """The SDK would add this machine's make, and OpenAI credentials from the environment."""
        for name in [name for name in request.headers if name not in _HEADERS]:
            del request.headers[name]
        if key:
            request.headers["authorization"] = f"Bearer {key}"

    async def capped(response: httpx2.Response) -> None:
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Capped(response.stream)

    try:
        route = httpx2.AsyncHTTPTransport(_tls(), proxy=proxy_for(endpoint.url, getproxies()))
    except (ValueError, httpx2.InvalidURL):
        raise cannot_use(endpoint, "the environment's proxy is neither HTTP nor SOCKS5") from None
    hooks: dict[str, Any] = {"request": [own_headers], "response": [capped]}
    return openai.AsyncOpenAI(
        base_url=endpoint.url,
        api_key="set by own_headers",
        max_retries=0,  # each send is paid for, so the caller repeats it
        timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
        http_client=httpx2.AsyncClient(transport=route, event_hooks=hooks),
    )


class _Capped(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for piece in self._stream:
            if (size := size + len(piece)) > LONGEST_BODY:
                raise httpx2.ReadError("the reply is too long")
            yield piece

    async def aclose(self) -> None:
        await self._stream.aclose()


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
