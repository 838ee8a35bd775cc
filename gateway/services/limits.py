"""Limits on the names and lifetimes that people type."""

from factdesk.contracts.errors import BadInput
from factdesk.contracts.values import one_line

MAX_NAME_CHARACTERS = 100
MAX_DAYS = 3650


def checked_name(name: str, whose: str, most: int = MAX_NAME_CHARACTERS) -> str:
    name = one_line(name)
    if not 0 < len(name) <= most:
        raise BadInput(f"{whose} name must have 1 to {most} characters")
    return name


def lifetime(days: float | None) -> float | None:
    """Returns the days in seconds. None stands for ever."""
    if days is not None and not 0 < days <= MAX_DAYS:
        raise BadInput(f"days must be above 0 and at most {MAX_DAYS:,}")
    return days and days * 24 * 60 * 60
