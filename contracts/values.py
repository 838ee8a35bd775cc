"""The base of every contract type, and the digest that identifies one."""

import hashlib
import json
from typing import Literal

import msgspec

Language = Literal["zh", "en"]


class Value(msgspec.Struct, frozen=True):
    """Immutable and comparable. A field added after a release needs a default."""


def digest_of(value: object) -> str:
    """SHA-256 of the value as JSON with sorted keys, no spaces and no ASCII escapes."""
    text = json.dumps(
        msgspec.to_builtins(value), sort_keys=True, separators=(",", ":"), ensure_ascii=False
    )
    return text_digest(text)


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def short_id(prefix: str, *parts: object) -> str:
    """An id that is the same whenever its parts are, so that repeated work is recognised."""
    return prefix + digest_of(parts)[:10]


def one_line(text: str) -> str:
    """For names and titles: no line breaks, control characters or lone surrogates."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def shortened(text: str, most: int) -> str:
    """At most `most` characters, the last of them an ellipsis if some were left out."""
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
