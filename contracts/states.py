"""The states of records, runs and work items."""

from typing import Literal

RecordStatus = Literal[
    "draft", "clarifying", "planned", "running", "cancelled", "completed", "failed"
]
RunKind = Literal["plan", "research", "check", "rerun", "refresh"]
RunEnding = Literal["completed", "cancelled", "failed"]
RunStatus = Literal["queued", "running", "completed", "cancelled", "failed"]
WorkStatus = Literal["queued", "leased", "done", "stale_input", "dead", "cancelled"]
RunRole = Literal[
    "planner", "searcher", "verifier", "writer", "reviewer", "fact_checker", "supervisor", "gate"
]
Role = Literal[RunRole, "mapper", "story_reviewer"]  # the last two work outside any run

LIVE_RUN: tuple[RunStatus, ...] = ("queued", "running")
OPEN_WORK: tuple[WorkStatus, ...] = ("queued", "leased")


def record_status_after(
    kind: RunKind, ending: RunEnding, *, had_report: bool, outline_held: bool
) -> RecordStatus:
    """A record that has a report stays `completed`, unless a whole new run fails."""
    if kind == "research" and ending == "failed":
        return "failed"
    if had_report:
        return "completed"
    return "planned" if outline_held else ending
