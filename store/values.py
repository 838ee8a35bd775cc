"""Ids, times, and contract values as they are stored."""

import secrets
from datetime import UTC, datetime

import msgspec


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(8)}"


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def today() -> str:
    """Returns the date by the machine's own clock and zone, as a report's reader would expect."""
    return datetime.now(UTC).astimezone().date().isoformat()
