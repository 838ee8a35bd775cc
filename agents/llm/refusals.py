"""A provider's error, sorted by our next move. Providers agree on neither status nor code."""

import math
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from factdesk.agents.llm.failures import (
    PromptTooLong,
    RateLimited,
    RequestRefused,
    TransientError,
)
from factdesk.agents.settings.language_models import Endpoint
from factdesk.contracts.errors import FactdeskError, SetupNeeded
from factdesk.contracts.values import one_line

LONGEST_REASON = 300
SHORTEST_SECRET = 8  # a shorter key is a stand-in such as "ollama", and an ordinary word

_OVERFLOW = re.compile(
    r"context[ _](?:length|size|window)|exceed_context|maximum context|too many tokens"
    r"|(?:prompt|input) (?:is )?too long|reduce the length|range of input length"
    r"|input token count|token limit"
)
_WINDOW = re.compile(r"(?:context (?:length|size|window)(?: is| of)? \(?|be \[1, ?)(\d{3,7})")
_SETUP = {
    "the provider has no such model": re.compile(
        r"model_not_found|(?:invalid|unknown|no such) model|supported api model names"
        r"|model.{0,80}(?:not (?:exist|found)|decommissioned|retired)"
    ),
    "the account has no credit": re.compile(
        r"insufficient[_ ]balance|arrearage|credit balance|insufficient_quota"
    ),
    "the key is refused": re.compile(
        r"valid[_ ]api[_ ]key|api key (?:is )?(?:not valid|invalid|expired)"
    ),
}
_SETUP_STATUS = {401: "the key is refused", 402: "the account has no credit"}
_KEY_LIKE = re.compile(r"\bsk-[\w*.-]{4,}")  # providers echo a part of the key


def without_key(text: str, key: str) -> str:
    return text.replace(key, "[key]") if len(key) >= SHORTEST_SECRET else text


def safe(text: str, key: str) -> str:
    return one_line(_KEY_LIKE.sub("[key]", without_key(text, key)))[:LONGEST_REASON]


def cannot_use(endpoint: Endpoint, why: str) -> SetupNeeded:
    return SetupNeeded(
        f"the language model {endpoint.model} at {endpoint.url} cannot be used: {why}",
        code="model_setup",
    )


def error_for(
    endpoint: Endpoint, status: int, body: object, headers: Mapping[str, str]
) -> FactdeskError:
    reason = _reason(body)
    told = f"HTTP {status}: {safe(reason, endpoint.secret())}".rstrip(": ")
    words = reason[:2000].lower()
    if status == 413 or (status != 429 and _OVERFLOW.search(words)):
        window = _WINDOW.search(words)
        return PromptTooLong(told, int(window[1]) if window else None)
    # OpenAI's code for an empty account is Qwen's for its limit of tokens a minute.
    if status == 429 and "insufficient_quota" in words and "openai.com" not in words + endpoint.url:
        return RateLimited(told, _wait(headers))
    cause = next((cause for cause, sign in _SETUP.items() if sign.search(words)), None)
    if cause := cause or _SETUP_STATUS.get(status):
        return cannot_use(endpoint, f"{cause} ({told})")
    if status in (403, 404, 405, 407) or status < 400:
        return cannot_use(endpoint, told)
    if status == 429:
        return RateLimited(told, _wait(headers))
    if status in (408, 409) or status >= 500:
        return TransientError("busy", told, _wait(headers))
    return RequestRefused(told)


def _reason(body: object) -> str:
    if isinstance(body, list) and body:  # Gemini's
        body = body[0]
    if isinstance(body, dict):
        body = body.get("error") or body.get("detail") or body
    if isinstance(body, dict) and "message" in body:
        code = body.get("code") if isinstance(body.get("code"), str) else body.get("type")
        return f"{body['message']} ({code})" if code else str(body["message"])
    return re.sub(r"<[^<>]*>", " ", str(body or ""))


def _wait(headers: Mapping[str, str]) -> float | None:
    for name, per_second in (("retry-after-ms", 1000), ("retry-after", 1)):
        if re.fullmatch(r"\d{1,9}(?:\.\d+)?", headers.get(name, "")):
            return float(headers[name]) / per_second
    try:
        then = parsedate_to_datetime(headers.get("retry-after", ""))
    except ValueError:
        return None
    left = then.replace(tzinfo=then.tzinfo or UTC) - datetime.now(UTC)
    return max(math.ceil(left.total_seconds()), 0)
