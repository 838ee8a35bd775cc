"""Lists of records: what people type as filters, and the cursors that they are given."""

import base64
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import msgspec

from factdesk.contracts.errors import BadInput
from factdesk.contracts.people import User
from factdesk.contracts.values import one_line
from factdesk.store import listing, users
from factdesk.store.database import Database
from factdesk.store.listing import NOT_ARCHIVED, Filters, Position, Sort
from factdesk.store.records import Record

MAX_PAGE = 500
MAX_SEARCH_CHARACTERS = 200


class Listing:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def page(
        self,
        user: User,
        limit: int,
        cursor: str | None = None,
        filters: Filters = NOT_ARCHIVED,
        sort: Sort = "-created",
    ) -> tuple[list[Record], str | None]:
        after = _position(cursor, sort) if cursor else None
        async with self._db.read() as connection:
            found, last = await listing.page(connection, user, limit, after, filters, sort)
        return found, last and _cursor(last, sort)


def words_of(search: str | None) -> tuple[str, ...]:
    if len(search or "") > MAX_SEARCH_CHARACTERS:
        raise BadInput(f"the search is longer than {MAX_SEARCH_CHARACTERS} characters")
    return tuple(dict.fromkeys(one_line(search or "").split()))


def zone_named(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise BadInput(
            f"{name[:40]!r} is no time zone like Asia/Shanghai", code="bad_zone"
        ) from None


def start_of(moment: str | None, zone: tzinfo | None = UTC) -> float | None:
    """Returns when an ISO date or time starts. If it names no zone, `zone` or local time holds."""
    return period_of(moment, zone)[0] if moment else None


def end_of(moment: str | None, zone: tzinfo | None = UTC) -> float | None:
    """The first instant after it, so that a day or a second that is named is included whole."""
    return period_of(moment, zone)[1] if moment else None


def period_of(moment: str, zone: tzinfo | None) -> tuple[float, float]:
    """A date stands for its whole day, and a time for its whole second."""
    try:
        if len(moment) <= len("2025-01-31"):
            day = date.fromisoformat(moment)
            start = datetime.combine(day, time(), zone)
            last = datetime.combine(day, time(23, 59, 59, fold=1), zone)  # not always 24 hours on
        else:
            start = datetime.fromisoformat(moment)
            start = last = start.replace(tzinfo=start.tzinfo or zone)
        return start.timestamp(), last.timestamp() + 1
    except (ValueError, OverflowError):
        raise BadInput(
            f"{moment[:40]!r} is no date like 2025-01-31, or time like 2025-01-31T09:00:00+08:00",
            code="bad_date",
        ) from None


def _cursor(position: Position, sort: Sort) -> str:
    return base64.urlsafe_b64encode(msgspec.json.encode((sort, *position))).decode().rstrip("=")


def _position(cursor: str, sort: Sort) -> Position:
    try:
        made_for, value, record_id = msgspec.json.decode(
            base64.urlsafe_b64decode(cursor + "=="), type=tuple[str, float | str, str]
        )
    except (ValueError, msgspec.DecodeError):
        raise BadInput("this is not a cursor that we gave", code="bad_cursor") from None
    if made_for != sort or isinstance(value, str) != sort.endswith("title"):
        raise BadInput("this cursor was given for another sort order", code="bad_cursor")
    return value, record_id


async def colleagues_of(db: Database, user: User, visible: Iterable[Record]) -> dict[str, str]:
    """The names of the owners other than the user, by id."""
    others = {record.owner_id for record in visible} - {user.id}
    if not others:
        return {}
    async with db.read() as connection:
        return await users.names_of(connection, others)
