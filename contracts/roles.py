"""The role contracts, as data, and their enforcement."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_args

from factdesk.contracts import acceptance, orders, standalone, work
from factdesk.contracts.errors import ContractBreach
from factdesk.contracts.states import Role, RunRole


@dataclass(frozen=True)
class RoleStep:
    """One step that a role may take."""

    step: str
    gets: type
    owns: type
    check: Callable[[Any, Any], acceptance.Faults] | None = None
    ordered_by: type | None = None  # where the stored order only points at the input


@dataclass(frozen=True)
class RoleContract:
    id: Role
    objective: str
    steps: tuple[RoleStep, ...]
    forbidden: tuple[str, ...]
    stops: str
    hands_to: Role | None = "supervisor"
    # Raise it when an earlier version would misread the role's requests. Stored with each item.
    input_version: int = 1
    times_itself: bool = False  # its own time-outs hold in place of the setting `step_seconds`


_CONTRACTS = (
    RoleContract(
        "planner",
        "Split the task into sub-questions, and lay the verified claims out as an outline",
        (
            RoleStep("plan", work.PlanRequest, work.Planned, acceptance.plan_has_parts),
            RoleStep(
                "outline", work.OutlineRequest, work.Outlined, acceptance.outline_adds_nothing
            ),
        ),
        forbidden=("add facts",),
        stops="when every part of the question has a place",
    ),
    RoleContract(
        "searcher",
        "Find and quote the passages that bear on one sub-question",
        (RoleStep("search", work.SearchRequest, work.Found, acceptance.candidates_are_quoted),),
        forbidden=("treat a search snippet as a source", "answer another sub-question"),
        stops="when the mode's budget is spent",
    ),
    RoleContract(
        "verifier",
        "Audit coverage, give each claim its standing, and find conflicts",
        (
            RoleStep(
                "verify", work.VerifyRequest, work.Verified, acceptance.claims_rest_on_candidates
            ),
        ),
        forbidden=("count copies of one text as independent", "bring passages of its own"),
        stops="when every candidate has been weighed",
    ),
    RoleContract(
        "writer",
        "Write one section from its allowed claims",
        (RoleStep("write", work.WriteRequest, work.Written, acceptance.section_cites_its_claims),),
        forbidden=("cite anything else", "close a finding"),
        stops="when the section is written",
    ),
    RoleContract(
        "reviewer",
        "Hold a fixed draft to the checklist",
        (RoleStep("review", work.ReviewRequest, work.Reviewed, acceptance.no_finding_is_erased),),
        forbidden=("edit the draft", "approve", "drop a finding without closing it"),
        stops="at the end of the checklist",
    ),
    RoleContract(
        "fact_checker",
        "Check each sentence of the same fixed draft against the stored sources",
        (RoleStep("check", work.CheckRequest, work.Checked, acceptance.verdicts_fit_the_draft),),
        forbidden=("trust the Writer's quote or model", "edit the draft"),
        stops="when every sentence that asserts something has a verdict",
    ),
    RoleContract(
        "supervisor",
        "Order the next work, and make the next package version",
        (
            RoleStep(
                "supervise",
                orders.SuperviseRequest,
                orders.Directed,
                acceptance.package_holds_only_roles_work,
                ordered_by=orders.Turn,
            ),
        ),
        forbidden=("write or judge content",),
        stops="when nothing is left to mend, or at the cap on rework",
        hands_to="gate",
    ),
    RoleContract(
        "gate",
        "Say what stands between a package and a person's signature",
        (
            RoleStep(
                "rule",
                orders.GateRequest,
                orders.Ruled,
                acceptance.only_a_person_accepts,
                ordered_by=orders.Submission,
            ),
        ),
        forbidden=("accept in a person's place", "let a score outweigh an open item"),
        stops="after one ruling",
        hands_to=None,
    ),
    RoleContract(
        "mapper",
        "Draw a map from a report, or from libraries and papers, and find a node's paper",
        (
            RoleStep("map", standalone.MapRequest, standalone.MapBuilt),
            RoleStep("dive", standalone.DiveRequest, standalone.Dived),
        ),
        forbidden=("undo a hand edit", "read a library that the map's owner may not"),
        stops="when the map is stored, or the paper services have been asked",
        hands_to=None,
    ),
    RoleContract(
        "story_reviewer",
        "Read what is new in a user's records and libraries into their story graph",
        (RoleStep("story", standalone.StoryRequest, standalone.StoryRead),),
        forbidden=("change a user's own words", "read what the user may not", "decide on a report"),
        stops="when nothing is unread, or to let other work have a turn",
        hands_to=None,
        times_itself=True,
    ),
)
CONTRACTS: dict[Role, RoleContract] = {contract.id: contract for contract in _CONTRACTS}
ROLES: tuple[Role, ...] = tuple(CONTRACTS)
RUN_ROLES: tuple[Role, ...] = get_args(RunRole)


def step_for(request: orders.Request) -> tuple[Role, RoleStep]:
    return next(
        (contract.id, step)
        for contract in _CONTRACTS
        for step in contract.steps
        if type(request) in (step.gets, step.ordered_by)
    )


def enforce(role: Role, request: orders.Request, result: object) -> None:
    """Raises ContractBreach unless `role` may answer `request`, and may do so with `result`."""
    owner, step = step_for(request)
    if owner != role:
        raise ContractBreach(f"the {role} may not take the {owner}'s work")
    if type(result) is not step.owns:
        raise ContractBreach(f"the {role} may not produce {type(result).__name__} here")
    if step.check and (faults := list(dict.fromkeys(step.check(request, result)))):
        raise ContractBreach(f"the {role}'s output was refused: {'; '.join(faults)}")
