"""Links that show one report to whoever has them. A token is stored only as its SHA-256."""

import secrets
import time
from typing import Any

from sqlalchemy import ColumnElement, Row, delete, insert, or_, select
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.errors import NotFound
from factdesk.contracts.people import User
from factdesk.contracts.values import Value, text_digest
from factdesk.store.admin_tables import share_links
from factdesk.store.tables import users
from factdesk.store.users import IS_ACTIVE
from factdesk.store.values import iso_time, new_id

_link = share_links.c
_LINKS = select(share_links, users.c.name).join(users)


class Link(Value, frozen=True):
    id: str
    record_id: str
    version: int | None  # of the package; none follows the record
    made_by: str
    created_at: str
    expires_at: str | None


async def make(
    connection: AsyncConnection,
    user: User,
    record_id: str,
    version: int | None,
    seconds: float | None,
) -> tuple[Link, str]:
    link_id, token, now = new_id("lnk"), secrets.token_urlsafe(32), time.time()
    await connection.execute(
        insert(share_links).values(
            id=link_id,
            digest=text_digest(token),
            record_id=record_id,
            user_id=user.id,
            version=version,
            created_at=now,
            expires_at=None if seconds is None else now + seconds,
        )
    )
    return _link_of((await connection.execute(_LINKS.where(_link.id == link_id))).one()), token


async def of_record(connection: AsyncConnection, record_id: str) -> list[Link]:
    query = _LINKS.where(_link.record_id == record_id, _unexpired()).order_by(_link.created_at)
    return [_link_of(row) for row in await connection.execute(query)]


async def revoke(connection: AsyncConnection, record_id: str, link_id: str) -> None:
    removed = await connection.execute(
        delete(share_links).where(_link.record_id == record_id, _link.id == link_id)
    )
    if not removed.rowcount:
        raise NotFound(f"there is no link {link_id}")


async def opened_by(connection: AsyncConnection, token: str) -> Link:
    query = _LINKS.where(_link.digest == text_digest(token), _unexpired(), IS_ACTIVE)
    row = (await connection.execute(query)).first()
    if row is None:
        raise NotFound("this link is unknown, has expired or was revoked")
    return _link_of(row)


def _unexpired() -> ColumnElement[bool]:
    return or_(_link.expires_at.is_(None), _link.expires_at > time.time())


def _link_of(row: Row[Any]) -> Link:
    expires_at = row.expires_at and iso_time(row.expires_at)
    return Link(row.id, row.record_id, row.version, row.name, iso_time(row.created_at), expires_at)
