"""From what the Searcher found to what the Verifier stands behind."""

from typing import Literal

from factdesk.contracts.calculations import Calculation, Program
from factdesk.contracts.context import Context
from factdesk.contracts.failures import StoredFailure
from factdesk.contracts.sources import Citation
from factdesk.contracts.values import Value

Standing = Literal["confirmed", "disputed", "unverified"]


class Amendment(Value, frozen=True):
    """How one unit differs between two editions. Each wording is among the claim's citations."""

    kind: Literal["added", "dropped", "changed"]
    old: tuple[Citation, ...] = ()
    new: tuple[Citation, ...] = ()


class Candidate(Value, frozen=True):
    """A statement that bears on one sub-question, with the quotes it is made of."""

    id: str  # derived from its citations, so the same passage has the same id in every search
    sub_question_id: str
    text: str
    citations: tuple[Citation, ...]
    relevance: float  # 0 to 1; the order in which a report should take them
    reserve: bool = False  # not worth a place in the report, but may agree or disagree with one
    related: bool = False  # on the subject, but no answer
    context: Context = Context()
    answer: str = ""  # the words of `text` that were asked for; in a grid, the cell's value
    part: str = ""  # in a survey, a list or a comparison of editions: the heading it goes under
    amendment: Amendment | None = None
    corrects: str = ""  # the words of the question that it shows to be wrong
    calculation: Calculation | None = None  # with one, `text` is worded by code and is no quote

    @property
    def program(self) -> Program | None:
        return self.calculation.program if self.calculation else None


class Claim(Value, frozen=True):
    id: str
    sub_question_ids: tuple[str, ...]
    text: str
    citations: tuple[Citation, ...]  # those it is quoted from first, then those that agree
    standing: Standing
    relevance: float
    superseded_by: str = ""  # id of the source that replaces the one it is quoted from
    conflict_id: str = ""
    context: Context = Context()
    answer: str = ""  # the words of `text` that were asked for; in a grid, the cell's value
    part: str = ""  # in a survey, a list or a comparison of editions: the heading it goes under
    amendment: Amendment | None = None
    corrects: str = ""  # the words of the question that it shows to be wrong
    calculation: Calculation | None = None  # with one, `text` is worded by code and is no quote

    @property
    def program(self) -> Program | None:
        return self.calculation.program if self.calculation else None

    @property
    def is_outdated(self) -> bool:
        """A comparison of editions quotes the old one on purpose."""
        return bool(self.superseded_by) and self.amendment is None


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


# Why a need has no answer, where more is known than that none was found.
Gap = Literal["", "no_document", "one_edition", "unchanged"]


class Coverage(Value, frozen=True):
    """How one need ended."""

    sub_question_id: str
    state: Literal["answered", "thin", "unanswered"]
    gap: Gap = ""
    missing: str = ""  # with a gap: the document that is lacking, or has one edition only
    found: int = 0  # qualifying passages or amendments, also those that there was no room for
    judged_by: str = ""  # the language model that found it less answered than its search did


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
    "withheld",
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
        "local_only",
        "read_by_rules",
        "passages_only",
        "verified_by_rules",
        "reviewed_by_rules",
    ]
    subject: str  # the file, the service or the sub-question; for a count, the number
    detail: StoredFailure = ""
