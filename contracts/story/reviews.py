"""What a user asks of their story reviews, and how each review went.

People write the first three types, so they are dataclasses: Pydantic validates them.
"""

from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Literal

from factdesk.contracts.errors import BadInput
from factdesk.contracts.failures import Failure
from factdesk.contracts.values import Value

ReviewStatus = Literal["queued", "running", "paused", "completed", "cancelled", "failed"]
Trigger = Literal["manual", "heartbeat", "reread"]

LIVE_REVIEW: tuple[ReviewStatus, ...] = ("queued", "running")
DAY_SECONDS = 24 * 60 * 60
MAX_SCOPE = 1000
MAX_PERIOD_DAYS = 36_500
MAX_INTERVAL_MINUTES = 366 * 24 * 60
LIMIT_RANGES = {
    "timeout_seconds": (1, 3600),
    "concurrency": (1, 8),
    "page_size": (1, 500),
    "batch_characters": (500, 200_000),
    "reply_tokens": (64, 32_000),
}


@dataclass(frozen=True)
class Scope:
    """Naming nothing means everything. A record stands for all its versions."""

    library_ids: tuple[str, ...] = ()
    record_ids: tuple[str, ...] = ()

    @property
    def is_everything(self) -> bool:
        return not (self.library_ids or self.record_ids)

    def validate(self) -> None:
        if len(self.library_ids) + len(self.record_ids) > MAX_SCOPE:
            raise BadInput(f"a scope names at most {MAX_SCOPE:,} libraries and records")


@dataclass(frozen=True)
class Period:
    """The last so many days, or two dates (UTC, both included). Naming nothing means all time."""

    days: int | None = None
    start: date | None = None
    end: date | None = None

    def validate(self) -> None:
        if self.days is not None and (self.start or self.end):
            raise BadInput("a period has either `days`, or `start` and `end`")
        if self.days is not None and not 1 <= self.days <= MAX_PERIOD_DAYS:
            raise BadInput(f"a period has 1 to {MAX_PERIOD_DAYS:,} days")
        if self.start and self.end and self.end < self.start:
            raise BadInput("the period ends before it starts")
        if any(day and not 1970 <= day.year < 9999 for day in (self.start, self.end)):
            raise BadInput("a period lies between the years 1970 and 9998")

    def bounds(self, now: float) -> tuple[float | None, float | None]:
        """Its first moment, and the first after it, in seconds since the epoch."""
        if self.days is not None:
            return max(now - self.days * DAY_SECONDS, 0), None
        return (
            _midnight(self.start) if self.start else None,
            _midnight(self.end) + DAY_SECONDS if self.end else None,
        )


def _midnight(day: date) -> float:
    return datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp()


@dataclass(frozen=True)
class Limits:
    timeout_seconds: int = 240  # for one batch, from when its turn comes
    concurrency: int = 1  # batches before the language model at once
    page_size: int = 50  # records and documents taken from the list at a time
    batch_characters: int = 8000
    reply_tokens: int = 1000  # the most that a language model may write about one batch

    def validate(self) -> None:
        for name, (least, most) in LIMIT_RANGES.items():
            if not least <= getattr(self, name) <= most:
                raise BadInput(f"{name} must be between {least:,} and {most:,}")


class Preferences(Value, frozen=True):
    enabled: bool = False
    scope: Scope = Scope()
    period: Period = Period()
    limits: Limits = Limits()
    use_model: bool = True  # where one is configured and the user's group may use it


class StoryStatus(Preferences, frozen=True):
    model: str | None = None  # the language model that reviews may use
    last_result_id: str | None = None  # the last review that completed and found something


class Progress(Value, frozen=True):
    """In records and documents that had something unread."""

    total: int | None  # null until they have been listed
    done: int
    failed: int
    batches: int


class ReviewResult(Value, frozen=True):
    """What a review added. It holds no words, so it stays true when material is gone."""

    story_lines: int = 0
    decisions: int = 0
    changes: int = 0
    discussions: int = 0
    milestones: int = 0
    entities: int = 0
    relations: int = 0
    summaries: int = 0
    suggestions: int = 0
    model_calls: int = 0
    model_tokens: int = 0
    model_statements_refused: int = 0  # their quotes or figures were not in the source
    model_pieces_withheld: int = 0  # from a remote model; the rules read them alone
    model_replies_unusable: int = 0  # batches that went on with the rules' findings alone


class Review(Value, frozen=True):
    """One row of the activity log."""

    id: str
    status: ReviewStatus
    trigger: Trigger
    plan_id: str | None
    scope: Scope
    period: Period
    suggest: bool
    sources_read: int
    progress: Progress
    error: str | None
    result: ReviewResult | None  # null where nothing was new
    created_at: str
    started_at: str | None
    ended_at: str | None
    failure: Failure | None = None  # the error's code and values


class HeartbeatPlan(Value, frozen=True):
    id: str
    name: str
    scope: Scope
    period: Period
    interval_minutes: int
    suggest: bool  # false: it only updates the story graph
    paused: bool
    next_at: str
    created_at: str


def next_beat(due: float, interval: float, now: float) -> float:
    """Beats that were missed while no server ran count as one, and the rhythm is kept."""
    return due + interval * ((now - due) // interval + 1)
