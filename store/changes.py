"""Tells those who wait that something has been committed, so that they need not keep asking.

It says nothing of what changed, and may be lost on the way from another process. So whoever waits
reads the database when woken, and reads it now and then regardless.
"""

import asyncio
from typing import Literal
from weakref import WeakSet

# `outside` is a command or another gateway.
Committer = Literal["here", "actor", "outside"]


class Watch:
    def __init__(self, *committers: Committer) -> None:
        self.committers = committers
        self._is_woken = False
        self._waiting: asyncio.Future[None] | None = None

    def wake(self) -> None:
        self._is_woken = True
        if waiting := self._waiting:
            waiting.get_loop().call_soon_threadsafe(waiting.cancel)

    async def wait(self, seconds: float | None) -> bool:
        """Returns True if woken, now or since the last call. One task may wait at a time."""
        self._waiting = asyncio.get_running_loop().create_future()
        try:
            if not self._is_woken:
                await asyncio.wait([self._waiting], timeout=seconds)
        finally:
            self._waiting = None
        was_woken, self._is_woken = self._is_woken, False
        return was_woken


class Changes:
    def __init__(self) -> None:
        self._watches: WeakSet[Watch] = WeakSet()
        self.hears_others = False  # whether other processes' commits are noted here

    def watch(self, *committers: Committer) -> Watch:
        self._watches.add(watch := Watch(*committers))
        return watch

    def note(self, committer: Committer) -> None:
        for watch in list(self._watches):
            if committer in watch.committers:
                watch.wake()
