"""Runs a command's work on the data folder, as the command line's own user."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from factdesk.contracts.people import User
    from factdesk.gateway.services.desk import Desk

T = TypeVar("T")


def at_desk(work: "Callable[[Desk, User], Awaitable[T]]") -> T:
    """Needs no server: the database is the truth, and a running server reads the same one."""
    from factdesk.agents.settings import load_settings
    from factdesk.gateway.services.desk import open_desk

    async def run() -> T:
        async with open_desk(load_settings()) as desk:
            return await work(desk, await desk.accounts.local_user())

    return asyncio.run(run())
