"""Users, their groups and their tokens. A token is stored only as its SHA-256."""

import secrets
import time

from sqlalchemy import ColumnElement, delete, insert, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.people import User, UserRole
from factdesk.contracts.values import text_digest
from factdesk.store.tables import groups, memberships, tokens, users
from factdesk.store.values import new_id

DEFAULT_GROUP = "default"
_USER = select(users.c.id, users.c.name, users.c.role)


async def named(connection: AsyncConnection, name: str) -> User | None:
    row = (await connection.execute(_USER.where(users.c.name == name))).first()
    return User(*row) if row else None


async def add(connection: AsyncConnection, name: str, role: UserRole) -> User:
    user = User(new_id("usr"), name, role)
    await connection.execute(
        insert(users).values(id=user.id, name=name, role=role, created_at=time.time())
    )
    if not await connection.scalar(select(groups.c.id).where(groups.c.id == DEFAULT_GROUP)):
        await connection.execute(insert(groups).values(id=DEFAULT_GROUP, name=DEFAULT_GROUP))
    await connection.execute(insert(memberships).values(user_id=user.id, group_id=DEFAULT_GROUP))
    return user


async def issue_token(
    connection: AsyncConnection, user: User, purpose: str, seconds: float | None = None
) -> str:
    token, now = f"fd_{secrets.token_urlsafe(32)}", time.time()
    await connection.execute(delete(tokens).where(tokens.c.expires_at < now))
    await connection.execute(
        insert(tokens).values(
            digest=text_digest(token),
            user_id=user.id,
            purpose=purpose,
            created_at=now,
            expires_at=None if seconds is None else now + seconds,
        )
    )
    return token


async def revoke_tokens(connection: AsyncConnection, user: User, purpose: str) -> None:
    await connection.execute(
        delete(tokens).where(tokens.c.user_id == user.id, tokens.c.purpose == purpose)
    )


async def holder_of(connection: AsyncConnection, token: str, *purposes: str) -> User | None:
    query = _USER.join(tokens).where(
        tokens.c.digest == text_digest(token),
        tokens.c.purpose.in_(purposes),
        or_(tokens.c.expires_at.is_(None), tokens.c.expires_at > time.time()),
    )
    row = (await connection.execute(query)).first()
    return User(*row) if row else None


def may_see_records_of(user: User, owner_id: ColumnElement[str]) -> ColumnElement[bool]:
    """A researcher sees their own records; an editor or admin also those of their groups."""
    if not user.may_decide:
        return owner_id == user.id
    mine, theirs = memberships.alias(), memberships.alias()
    colleagues = (
        select(theirs.c.user_id)
        .join(mine, mine.c.group_id == theirs.c.group_id)
        .where(mine.c.user_id == user.id)
    )
    return or_(owner_id == user.id, owner_id.in_(colleagues))
