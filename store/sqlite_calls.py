"""Spares aiosqlite's thread the calls that cannot block.

It sends every call there and back, which costs more than most of our statements do. A statement is
three or four calls, and only executing it and fetching its rows can wait for a lock or the disk.
Inside a transaction not even those wait for a lock: a reader never does, and a writer has it.
"""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from typing import Any

TURN_SECONDS = 0.02  # after which a reader in the event loop lets other tasks run


def spare_the_thread(connection: Any, *, writes: bool, in_loop: bool) -> None:
    """`connection` is aiosqlite's, opened with `check_same_thread` off.

    With `in_loop`, the thread only waits for a writer's lock and syncs its commit.
    """
    in_thread, unfinished, turn_began = connection._execute, 0, 0.0

    async def execute(call: Callable[..., Any], *given: Any, **named: Any) -> Any:
        nonlocal unfinished, turn_began
        if not unfinished and (
            _cannot_block(call, given) or (in_loop and _needs_no_lock(call, writes))
        ):
            result = call(*given, **named)
            if in_loop and not writes and time.monotonic() - turn_began > TURN_SECONDS:
                await asyncio.sleep(0)
                turn_began = time.monotonic()
            return result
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


def _needs_no_lock(call: Callable[..., Any], writes: bool) -> bool:
    match getattr(call, "__self__", None), getattr(call, "__name__", ""):
        case sqlite3.Cursor() as cursor, _:
            return cursor.connection.in_transaction
        case sqlite3.Connection(), "commit" | "rollback":
            return not writes
    return False
