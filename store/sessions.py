"""Tokens that end when they are used or given up: sign-in codes, and the pages' sessions."""

import math
import time

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.values import text_digest
from factdesk.store.tables import tokens


async def spend(connection: AsyncConnection, token: str, purpose: str) -> bool:
    """Deletes a token. Returns False if it was not there, as for the second user of one code."""
    gone = await connection.execute(
        delete(tokens).where(tokens.c.digest == text_digest(token), tokens.c.purpose == purpose)
    )
    return gone.rowcount == 1


async def seconds_left(connection: AsyncConnection, token: str) -> float:
    """Returns a token's remaining life, which is infinite if it does not expire or is not there."""
    query = select(tokens.c.expires_at).where(tokens.c.digest == text_digest(token))
    expires_at: float | None = await connection.scalar(query)
    return math.inf if expires_at is None else expires_at - time.time()
