"""How a run is steered: its brief, the steps that have ended, and the orders for the next ones."""

from factdesk.contracts import standalone, work
from factdesk.contracts.claims import Shortfall
from factdesk.contracts.decisions import Decision
from factdesk.contracts.failures import StoredFailure
from factdesk.contracts.gate import Ruling
from factdesk.contracts.package import Content, LibraryScope, Package
from factdesk.contracts.states import Role, RunKind, WorkStatus
from factdesk.contracts.task import Plan, Task
from factdesk.contracts.values import Value


class Brief(Value, frozen=True):
    """Fixed when the run is accepted, so that a restart or a new day changes nothing."""

    record_id: str
    run_id: str
    kind: RunKind
    task: Task
    plan: Plan | None
    date: str
    rework_rounds: int
    libraries: tuple[LibraryScope, ...] = ()
    shortfalls: tuple[Shortfall, ...] = ()
    reads_together: bool = False  # a language model reads for all needs, so they are one step


class Revision(Value, frozen=True):
    """A run that starts from existing content. What it does not name is kept word for word."""

    base: Content
    search: tuple[str, ...] = ()  # sub-questions; with none, the outline stays as it is too
    rewrite: tuple[str, ...] = ()  # sections
    extend: bool = False  # sections may come and go with the evidence
    guidance: str = ""


class Turn(work.Tagged, frozen=True):
    """Calls the Supervisor. The runtime turns it into a SuperviseRequest when it is taken."""

    number: int


class Submission(work.Tagged, frozen=True):
    """Calls the gate on the run's last package. The runtime turns it into a GateRequest."""

    content_key: str


StoredRequest = (
    work.PlanRequest
    | work.SearchRequest
    | work.VerifyRequest
    | work.OutlineRequest
    | work.WriteRequest
    | work.ReviewRequest
    | work.CheckRequest
    | Turn
    | Submission
    | standalone.MapRequest
    | standalone.DiveRequest
    | standalone.StoryRequest
)


class Order(Value, frozen=True):
    key: str  # unique in the run: the same work is never ordered twice
    request: StoredRequest
    subject: str = ""  # the sub-question or section
    source_ids: tuple[str, ...] = ()  # the order is dropped if one of these is replaced


class Directed(work.Tagged, frozen=True):
    orders: tuple[Order, ...] = ()  # none: the run is over
    content: Content | None = None  # the next package version
    content_key: str = ""  # names that content, less its execution evidence
    source_ids: tuple[str, ...] = ()  # those of the content that were current when it was made
    hold: bool = False  # the content has an outline and no draft, and waits for approval
    error: StoredFailure = ""  # why the run has failed


class Ruled(work.Tagged, frozen=True):
    ruling: Ruling


Result = (
    work.Planned
    | work.Found
    | work.Verified
    | work.Outlined
    | work.Written
    | work.Reviewed
    | work.Checked
    | Directed
    | Ruled
    | standalone.MapBuilt
    | standalone.Dived
    | standalone.StoryRead
)


class Step(Value, frozen=True):
    """A work item that has ended."""

    id: str
    key: str
    role: Role
    step: str
    subject: str
    input_digest: str
    source_ids: tuple[str, ...]
    status: WorkStatus
    attempts: int
    seconds: float
    result: Result | None
    error: StoredFailure = ""


class SuperviseRequest(work.Tagged, frozen=True):
    brief: Brief
    steps: tuple[Step, ...]  # oldest first
    changed_sources: frozenset[str]
    revision: Revision | None = None


class GateRequest(work.Tagged, frozen=True):
    package: Package
    decisions: tuple[Decision, ...]


Request = StoredRequest | SuperviseRequest | GateRequest
