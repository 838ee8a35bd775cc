"""Cursors of the story graph's lists."""

from collections.abc import Sequence
from typing import TypeVar

from factdesk.contracts.errors import BadInput

T = TypeVar("T")

MAX_PAGE = 200


def offset_of(cursor: str | None, limit: int, most: int = MAX_PAGE) -> int:
    if not 1 <= limit <= most:
        raise BadInput(f"limit must be between 1 and {most:,}")
    if cursor and not (cursor.isascii() and cursor.isdecimal() and len(cursor) < 10):
        raise BadInput("that is not a cursor of this list", code="bad_cursor")
    return int(cursor or 0)


def paged(found: Sequence[T], limit: int, offset: int) -> tuple[list[T], str | None]:
    """`found` has one more than `limit` if there is another page."""
    return list(found[:limit]), str(offset + limit) if len(found) > limit else None
