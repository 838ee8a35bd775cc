"""From what the Searcher found to what the Verifier stands behind."""

from typing import Literal

from factdesk.contracts.sources import Citation
from factdesk.contracts.values import Value

Standing = Literal["confirmed", "disputed", "unverified"]


class Candidate(Value, frozen=True):
    """A statement that bears on one sub-question, with the quotes it is made of."""

    id: str  # derived from its citations, so the same passage has the same id in every search
    sub_question_id: str
    text: str
    citations: tuple[Citation, ...]
    relevance: float  # 0 to 1; the order in which a report should take them
    reserve: bool = False  # not worth a place in the report, but may agree or disagree with one


class Claim(Value, frozen=True):
    id: str
    sub_question_ids: tuple[str, ...]
    text: str
    citations: tuple[Citation, ...]  # those it is quoted from first, then those that agree
    standing: Standing
    relevance: float
    superseded_by: str = ""  # id of the source that replaces the one it is quoted from
    conflict_id: str = ""


class Side(Value, frozen=True):
    text: str
    citations: tuple[Citation, ...]
    claim_id: str = ""
    superseded: bool = False


class Conflict(Value, frozen=True):
    """Sources that give different answers to what was asked. Never merged, never put to a vote."""

    id: str
    sub_question_id: str
    sides: tuple[Side, ...]  # the current text first, where one supersedes the others
    reason: str = ""

    @property
    def needs_person(self) -> bool:
        return sum(not side.superseded for side in self.sides) > 1


class Coverage(Value, frozen=True):
    sub_question_id: str
    state: Literal["answered", "thin", "unanswered"]


# Why a step went on without its language model.
Setback = Literal[
    "unreachable",
    "busy",
    "slow",
    "refused",
    "context",
    "cut_off",
    "bad_reply",
    "unreliable",
    "budget",
    "too_late",
]


class Shortfall(Value, frozen=True):
    """Something that failed or was left out. Every one reaches the report's limitations."""

    kind: Literal[
        "file_unread",
        "file_partly_read",
        "search_failed",
        "index_pending",
        "left_out",
        "plan_by_rules",
    ]
    subject: str  # the file, the service or the sub-question; for a count, the number
    detail: str = ""
