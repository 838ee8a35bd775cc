"""What the Reviewer and the FactChecker say about a fixed draft."""

from typing import Literal

from factdesk.contracts.sources import Citation
from factdesk.contracts.states import Role
from factdesk.contracts.values import Value

Severity = Literal["must_fix", "should_fix", "suggestion"]
FindingKind = Literal["evidence", "structure", "wording", "ethics", "copyright"]
VerdictKind = Literal["supported", "narrow", "reject", "unknown"]
# What `supported` rests on: the source's own words, code's arithmetic, or one or two models.
VerdictBasis = Literal["", "quoted", "worked_out", "one_reader", "two_readers"]
# What a language model made of a sentence. "distrusted": it passed a planted false one.
SecondReading = Literal["", "agreed", "cleared", "stopped", "failed", "distrusted"]


class Finding(Value, frozen=True):
    id: str  # the same in every round for as long as the fault is the same
    check: str  # the checklist item that raised it
    kind: FindingKind  # decides who gets it
    severity: Severity
    reason: str
    fix: str  # the smallest change that would close it
    section_id: str = ""
    sentence_id: str = ""
    sub_question_id: str = ""
    closed: bool = False  # set by the Reviewer alone
    owner: Role | Literal["person"] = "writer"
    scope: Literal["sentence", "section", "draft"] = "draft"  # the most that its fix may change
    closes_on: str = ""  # the evidence that would close it
    closed_on: str = ""  # what the Reviewer saw in the next draft
    model: str = ""  # the language model that raised it
    claim_ids: tuple[str, ...] = ()  # that the draft should state, or open with


class Verdict(Value, frozen=True):
    sentence_id: str
    verdict: VerdictKind
    reason: str
    checker: str  # its version and models
    checked: str = ""  # digest of the sentence and sources, so that only changes are checked again
    span: Citation | None = None  # the passage that decided it
    source_version: int | None = None
    beyond_use: bool = False  # no cited source may be used for this claim
    basis: VerdictBasis = ""
    lacking: tuple[str, ...] = ()  # words of the sentence that its passages do not have
    second_reading: SecondReading = ""
