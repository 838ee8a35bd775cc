"""The states of records, runs and work items."""

from typing import Literal

RecordStatus = Literal[
    "draft", "clarifying", "planned", "running", "cancelled", "completed", "failed"
]
RunKind = Literal["plan", "research"]
RunEnding = Literal["completed", "cancelled", "failed"]
RunStatus = Literal["queued", "running", "completed", "cancelled", "failed"]
WorkStatus = Literal["queued", "leased", "done", "stale_input", "dead", "cancelled"]
Role = Literal[
    "planner", "searcher", "verifier", "writer", "reviewer", "fact_checker", "supervisor", "gate"
]

LIVE_RUN: tuple[RunStatus, ...] = ("queued", "running")
OPEN_WORK: tuple[WorkStatus, ...] = ("queued", "leased")


def record_status_after(ending: RunEnding, *, had_report: bool) -> RecordStatus:
    """Cancelling a later run leaves the record with the report that it had."""
    return "completed" if ending == "cancelled" and had_report else ending
