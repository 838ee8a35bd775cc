"""Ids, and contract values as they are stored."""

import secrets

import msgspec


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(8)}"


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()
