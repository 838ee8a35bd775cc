"""Reading services' replies, where any value at any depth may be null or missing."""

import json
import time
from email.utils import parsedate_to_datetime
from typing import Any

from factdesk.agents.sources.web.faults import Fault, TransientFault
from factdesk.agents.sources.web.http import Reply
from factdesk.contracts.values import one_line

MAX_REASON_CHARACTERS = 200


def json_of(reply: Reply) -> dict[str, Any]:
    """The body of a call that worked."""
    if reply.status != 200:
        raise refusal(reply)
    if not isinstance(body := parsed(reply), dict):
        raise Fault("bad_reply")
    return body


def parsed(reply: Reply) -> object:
    """None where it is not JSON, as an error page may not be."""
    try:
        return json.loads(reply.body)
    except (ValueError, RecursionError):
        return None


def dig(value: object, *path: str) -> object:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def text(value: object, *path: str) -> str:
    found = dig(value, *path)
    return one_line(found) if isinstance(found, str) else ""


def number(value: object, *path: str) -> int | None:
    found = dig(value, *path)
    return found if type(found) is int and 0 <= found < 2**31 else None


def items(value: object, *path: str) -> list[Any]:
    found = dig(value, *path)
    return found if isinstance(found, list) else []


def required_items(value: object, *path: str) -> list[Any]:
    """Where a missing list is a fault, and not a lack of results."""
    if not isinstance(found := dig(value, *path), list):
        raise Fault("bad_reply")
    return found


def reason_of(reply: Reply) -> str:
    """The service's own words, ready to be appended to ours."""
    body = parsed(reply)
    return as_reason(text(body, "message") or text(body, "error"))


def as_reason(said: str) -> str:
    return f": {said[:MAX_REASON_CHARACTERS]}" if said else ""


def refusal(reply: Reply) -> Fault:
    """What a status means where the service has no meaning of its own for it."""
    if reply.status == 429:
        return TransientFault("rate_limited", wait=retry_after(reply))
    reason = reason_of(reply)
    if reply.status == 408 or reply.status >= 500:
        wait = retry_after(reply)
        return TransientFault("service_status", wait=wait, status=reply.status, reason=reason)
    return Fault("service_status", status=reply.status, reason=reason)


def retry_after(reply: Reply) -> float | None:
    said = reply.headers.get("retry-after", "").strip()
    if said.isdecimal():
        return float(said)
    try:
        return max(parsedate_to_datetime(said).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return None
