"""Spares aiosqlite's thread the calls that cannot block.

It sends every call there and back, which costs more than most of our statements do. A statement is
three or four calls, and only executing it and fetching its rows can wait for a lock or the disk.
"""

import asyncio
import sqlite3
from collections.abc import Callable
from typing import Any


def spare_the_thread(connection: Any) -> None:
    """`connection` is aiosqlite's, opened with `check_same_thread` off."""
    in_thread, unfinished = connection._execute, 0

    async def execute(call: Callable[..., Any], *given: Any, **named: Any) -> Any:
        nonlocal unfinished
        if not unfinished and _cannot_block(call, given):
            return call(*given, **named)
        unfinished += 1
        try:
            return await in_thread(call, *given, **named)
        except asyncio.CancelledError:
            unfinished += 1  # for good, since the thread may still be at it
            raise
        finally:
            unfinished -= 1

    connection._execute = execute


def _cannot_block(call: Callable[..., Any], given: tuple[Any, ...]) -> bool:
    match getattr(call, "__self__", None), getattr(call, "__name__", ""):
        case (sqlite3.Connection(), "cursor") | (sqlite3.Cursor(), "close"):
            return True
        case sqlite3.Cursor(), "execute":
            return given[:1] == ("BEGIN",)  # a reader's, which takes no lock yet
        case sqlite3.Connection() as raw, "rollback":
            return not raw.in_transaction
    return False
