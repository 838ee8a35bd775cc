"""Users, their groups and their tokens. A token is stored only as its SHA-256."""

import secrets
import time
import unicodedata
from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Row, delete, insert, or_, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import NotFound
from factdesk.contracts.people import User, UserRole
from factdesk.contracts.values import Value, text_digest
from factdesk.store import locks
from factdesk.store.admin_tables import disabled_users
from factdesk.store.tables import (
    groups,
    memberships,
    tokens,
    users,
)
from factdesk.store.values import iso_time, new_id

DEFAULT_GROUP = "default"
IS_ACTIVE = users.c.id.not_in(select(disabled_users.c.user_id))
_USER = select(users.c.id, users.c.name, users.c.role)
_TOKEN_ID_DIGITS = 16


class Account(Value, frozen=True):
    id: str
    name: str
    role: UserRole
    disabled: bool
    groups: tuple[str, ...]  # their names
    created_at: str


class Token(Value, frozen=True):
    id: str
    created_at: str
    expires_at: str | None


async def named(connection: AsyncConnection, name: str) -> User | None:
    """A writer that finds none may add one."""
    await locks.hold(connection, "user", [name])
    row = (await connection.execute(_USER.where(users.c.name == name))).first()
    return User(*row) if row else None


async def named_alike(connection: AsyncConnection, name: str) -> User | None:
    """Names identify signers, so case, width and spaces must not be all that tells two apart."""
    await locks.hold(connection, "user", [_plain(name)])
    rows = await connection.execute(_USER.order_by(users.c.created_at))
    return next((User(*row) for row in rows if _plain(row.name) == _plain(name)), None)


def _plain(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


async def find(connection: AsyncConnection, id_or_name: str) -> User:
    row = (await connection.execute(_USER.where(users.c.id == id_or_name))).first()
    user = User(*row) if row else await named(connection, id_or_name)
    if user is None:
        raise NotFound(f"there is no user {id_or_name}")
    return user


async def accounts(connection: AsyncConnection, user_id: str | None = None) -> list[Account]:
    """Everybody's, or one user's."""
    whose = [users.c.id == user_id] if user_id else []
    joined: dict[str, list[str]] = {}
    for member, group in await connection.execute(
        select(users.c.id, groups.c.name)
        .select_from(users.join(memberships).join(groups))
        .where(*whose)
        .order_by(groups.c.name)
    ):
        joined.setdefault(member, []).append(group)
    rows = await connection.execute(
        _USER.add_columns(IS_ACTIVE, users.c.created_at).where(*whose).order_by(users.c.name)
    )
    return [
        Account(id_, name, role, not active, tuple(joined.get(id_, ())), iso_time(created))
        for id_, name, role, active, created in rows
    ]


async def active_admins(connection: AsyncConnection) -> list[str]:
    """Returns the admins' ids, locked so that two admins cannot each remove the other."""
    admins = select(users.c.id).where(users.c.role == "admin").order_by(users.c.id)
    await locks.hold(connection, "admins")
    return list(await connection.scalars(admins.where(IS_ACTIVE)))


async def set_role(connection: AsyncConnection, user: User, role: UserRole) -> None:
    await connection.execute(update(users).where(users.c.id == user.id).values(role=role))


async def set_disabled(connection: AsyncConnection, user: User, *, disabled: bool) -> bool:
    """Disables or enables a user, and says whether that is a change."""
    await locks.hold(connection, "disabled", [user.id])
    was = await connection.execute(delete(disabled_users).filter_by(user_id=user.id))
    if disabled:
        await connection.execute(insert(disabled_users).values(user_id=user.id, since=time.time()))
    return bool(was.rowcount) != disabled


async def add(connection: AsyncConnection, name: str, role: UserRole) -> User:
    user = User(new_id("usr"), name, role)
    await connection.execute(
        insert(users).values(id=user.id, name=name, role=role, created_at=time.time())
    )
    await locks.hold(connection, "group", [DEFAULT_GROUP])
    if not await connection.scalar(select(groups.c.id).where(groups.c.id == DEFAULT_GROUP)):
        await connection.execute(insert(groups).values(id=DEFAULT_GROUP, name=DEFAULT_GROUP))
    await connection.execute(insert(memberships).values(user_id=user.id, group_id=DEFAULT_GROUP))
    return user


async def issue_token(
    connection: AsyncConnection, user: User, purpose: str, seconds: float | None = None
) -> str:
    token, now = f"fd_{secrets.token_urlsafe(32)}", time.time()
    await locks.sweep(connection, tokens, tokens.c.expires_at < now)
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
    await locks.hold(connection, "tokens", [user.id])
    await connection.execute(
        delete(tokens).where(tokens.c.user_id == user.id, tokens.c.purpose == purpose)
    )


async def api_tokens(connection: AsyncConnection, user: User) -> list[Token]:
    query = select(tokens).where(tokens.c.user_id == user.id, tokens.c.purpose == "api")
    rows = await connection.execute(query.where(_unexpired()).order_by(tokens.c.created_at))
    return [_token(row) for row in rows]


async def describe_token(connection: AsyncConnection, token: str) -> Token:
    rows = await connection.execute(select(tokens).where(tokens.c.digest == text_digest(token)))
    return _token(rows.one())


def _token(row: Row[Any]) -> Token:
    """The start of its digest names a token without giving it away."""
    expires_at = row.expires_at and iso_time(row.expires_at)
    return Token(row.digest[:_TOKEN_ID_DIGITS], iso_time(row.created_at), expires_at)


async def revoke_token(connection: AsyncConnection, user: User, id_: str) -> None:
    if id_ not in (token.id for token in await api_tokens(connection, user)):
        raise NotFound(f"{user.name} has no token {id_}")
    await connection.execute(
        delete(tokens).where(tokens.c.user_id == user.id, tokens.c.digest.startswith(id_))
    )


def _unexpired() -> ColumnElement[bool]:
    return or_(tokens.c.expires_at.is_(None), tokens.c.expires_at > time.time())


async def holder_of(connection: AsyncConnection, token: str, *purposes: str) -> User | None:
    query = _USER.join(tokens).where(
        tokens.c.digest == text_digest(token),
        tokens.c.purpose.in_(purposes),
        _unexpired(),
        IS_ACTIVE,
    )
    row = (await connection.execute(query)).first()
    return User(*row) if row else None


async def readers_of(connection: AsyncConnection, owner_id: str) -> list[User]:
    """The others who can see that user's records now: `may_see_records_of`, turned round."""
    theirs = select(memberships.c.group_id).where(memberships.c.user_id == owner_id)
    member = memberships.alias()
    colleagues = select(member.c.user_id).where(member.c.group_id.in_(theirs))
    query = _USER.where(users.c.id.in_(colleagues), users.c.id != owner_id, IS_ACTIVE)
    found = (User(*row) for row in await connection.execute(query.order_by(users.c.name)))
    return [user for user in found if user.may_decide]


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


async def names_of(connection: AsyncConnection, user_ids: Collection[str]) -> dict[str, str]:
    rows = await connection.execute(select(users).where(users.c.id.in_(user_ids)))
    return {row.id: row.name for row in rows}
