"""What a run tells those who follow it."""

from typing import Literal

import msgspec

from factdesk.contracts.claims import Shortfall
from factdesk.contracts.draft import Section
from factdesk.contracts.failures import Failure, in_english
from factdesk.contracts.gate import ReviewState
from factdesk.contracts.maps.model import EdgeKind, NodeKind
from factdesk.contracts.review import VerdictKind
from factdesk.contracts.sources import Grade
from factdesk.contracts.states import Role, RunEnding, RunStatus, WorkStatus
from factdesk.contracts.values import Value


class _Event(msgspec.Struct, frozen=True, tag_field="type"):
    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


class StatusEvent(_Event, frozen=True, tag="status"):
    status: RunStatus
    message: str = ""  # a retry, a dropped step or a new package version
    failure: Failure | None = None  # here and below: the code and values of the English text


class PartProgress(Value, frozen=True):
    id: str
    text: str
    state: Literal["waiting", "searched"]


class PlanEvent(_Event, frozen=True, tag="plan"):
    done: int
    total: int
    sub_questions: tuple[PartProgress, ...]


class SourceEvent(_Event, frozen=True, tag="source"):
    """A source that was found, or with `error` one that could not be used."""

    name: str
    source_id: str | None = None
    sub_question_id: str | None = None
    url: str | None = None
    grade: Grade | None = None
    error: str | None = None
    partly_read: bool = False  # it is searched, and `error` names only the parts left out
    failure: Failure | None = None

    @classmethod
    def of(cls, shortfall: Shortfall, sub_question_id: str | None = None) -> "SourceEvent":
        error, cause = in_english(shortfall.detail)
        partly = shortfall.kind == "file_partly_read"
        return cls(
            shortfall.subject, None, sub_question_id, error=error, partly_read=partly, failure=cause
        )


class HandoffEvent(_Event, frozen=True, tag="handoff"):
    """Work was handed to a role (`queued`), or handed back with the way it ended."""

    work_id: str
    from_role: Role
    to_role: Role
    step: str
    subject: str
    state: WorkStatus


class SectionDeltaEvent(_Event, frozen=True, tag="section_delta"):
    """Unchecked text. Pieces of one `attempt` are joined; a higher one replaces them all."""

    section_id: str
    attempt: int
    text: str
    section: Section | None = None  # once it is whole


class SectionCheckedEvent(_Event, frozen=True, tag="section_checked"):
    section_id: str
    verdicts: dict[str, VerdictKind]  # by sentence id


class SketchedNode(Value, frozen=True):
    id: str
    label: str
    kind: NodeKind


class SketchedEdge(Value, frozen=True):
    from_node: str
    to_node: str
    kind: EdgeKind
    label: str = ""


class SketchedBranch(Value, frozen=True):
    id: str
    label: str
    parent: str | None


class SketchedMoment(Value, frozen=True):
    id: str
    label: str
    time: str


class MapEvent(_Event, frozen=True, tag="map"):
    """The map so far, cut down if it is large. Each replaces the one before it."""

    stage: Literal["sources", "checked"]
    nodes: tuple[SketchedNode, ...]
    edges: tuple[SketchedEdge, ...]
    total_nodes: int
    total_edges: int
    total_events: int
    branches: tuple[SketchedBranch, ...] = ()  # depth first
    events: tuple[SketchedMoment, ...] = ()  # oldest first
    total_branches: int = 0


class DoneEvent(_Event, frozen=True, tag="done"):
    status: RunEnding
    review_state: ReviewState | None = None
    error: str | None = None
    failure: Failure | None = None


Event = (
    StatusEvent
    | PlanEvent
    | SourceEvent
    | HandoffEvent
    | SectionDeltaEvent
    | SectionCheckedEvent
    | MapEvent
    | DoneEvent
)
