"""What a source may be used for."""

from dataclasses import dataclass
from datetime import date
from typing import Literal


@dataclass(frozen=True)
class SourcePolicy:
    """Set by people, so it is a dataclass: Pydantic validates it and msgspec carries it."""

    allowed_use: tuple[str, ...] = ()  # subjects it may support; empty allows any
    limits: tuple[str, ...] = ()  # subjects that may not be drawn from it
    rank: Literal["primary", "secondary"] | None = None
    expires: date | None = None
