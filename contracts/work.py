"""The work that roles hand to each other: one request type and one result type for each step."""

import msgspec
from msgspec.structs import replace

from factdesk.contracts.claims import Candidate, Claim, Conflict, Coverage, Shortfall
from factdesk.contracts.draft import Draft, Outline, OutlineSection, Section
from factdesk.contracts.review import Finding, Verdict
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.task import Plan, SubQuestion, Task


class Tagged(msgspec.Struct, frozen=True, tag=True):
    """Stored under its class name, so a released name must stay."""


class PlanRequest(Tagged, frozen=True):
    task: Task


class Planned(Tagged, frozen=True):
    plan: Plan
    shortfalls: tuple[Shortfall, ...] = ()
    models: tuple[str, ...] = ()


class SearchRequest(Tagged, frozen=True):
    task: Task
    sub_question: SubQuestion
    effort: int = 0  # 0 at first; higher when thin coverage or a finding sends it back
    settle: tuple[Conflict, ...] = ()  # look for the date, version and scope of these sides
    parts: int = 1  # how many sub-questions share the run's budget
    rest_of_row: tuple[SubQuestion, ...] = ()  # a grid's row is read in one step
    words: float = 0  # this need's share of `max_words`; 0 means all of them
    more: tuple["SearchRequest", ...] = ()  # a language model reads once for all of them

    @property
    def each(self) -> tuple["SearchRequest", ...]:
        return replace(self, more=()), *self.more

    @property
    def needs(self) -> tuple[SubQuestion, ...]:
        return self.sub_question, *self.rest_of_row, *(n for row in self.more for n in row.needs)


class Found(Tagged, frozen=True):
    candidates: tuple[Candidate, ...]  # best first
    sources: tuple[SourceCard, ...]  # exactly those that the candidates cite
    queries: tuple[str, ...] = ()  # what was really searched for
    shortfalls: tuple[Shortfall, ...] = ()
    models: tuple[str, ...] = ()
    coverage: tuple[Coverage, ...] = ()  # as the Searcher sees it, for the Verifier to audit
    exhausted: tuple[str, ...] = ()  # the needs for which a model has read all that there is


class VerifyRequest(Tagged, frozen=True):
    task: Task
    plan: Plan
    candidates: tuple[Candidate, ...]
    sources: tuple[SourceCard, ...]
    coverage: tuple[Coverage, ...] = ()  # what the searches said of their needs


class Verified(Tagged, frozen=True):
    claims: tuple[Claim, ...]  # by sub-question, best first
    conflicts: tuple[Conflict, ...]
    coverage: tuple[Coverage, ...]  # one for each sub-question
    models: tuple[str, ...] = ()
    shortfalls: tuple[Shortfall, ...] = ()
    related: tuple[Candidate, ...] = ()  # passages on the subject that answer nothing
    set_aside: tuple[Conflict, ...] = ()  # disputes that a language model read as none


class OutlineRequest(Tagged, frozen=True):
    task: Task
    plan: Plan
    verified: Verified
    sources: tuple[SourceCard, ...]
    findings: tuple[Finding, ...] = ()  # structural faults of earlier drafts


class Outlined(Tagged, frozen=True):
    outline: Outline


class WriteRequest(Tagged, frozen=True):
    task: Task
    plan: Plan
    section: OutlineSection
    claims: tuple[Claim, ...]  # those of `section.claim_ids` in order; for prose, then others'
    conflicts: tuple[Conflict, ...]  # those of `section.conflict_ids`
    sources: tuple[SourceCard, ...]  # those that the claims and conflicts cite
    previous: Section | None = None  # with `findings` and `verdicts`: what to mend
    findings: tuple[Finding, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    last_round: bool = False  # no rework follows, so nothing new may be risked
    more: tuple["WriteRequest", ...] = ()  # a language model writes its sections together

    @property
    def each(self) -> tuple["WriteRequest", ...]:
        return replace(self, more=()), *self.more


class Written(Tagged, frozen=True):
    section: Section
    models: tuple[str, ...] = ()
    more: tuple[Section, ...] = ()

    @property
    def sections(self) -> tuple[Section, ...]:
        return self.section, *self.more


class ReviewRequest(Tagged, frozen=True):
    task: Task
    plan: Plan
    outline: Outline
    draft: Draft
    verified: Verified
    sources: tuple[SourceCard, ...]
    earlier: tuple[Finding, ...] = ()  # the last round's; those that are mended come back closed


class Reviewed(Tagged, frozen=True):
    findings: tuple[Finding, ...]
    models: tuple[str, ...] = ()
    shortfalls: tuple[Shortfall, ...] = ()


class CheckRequest(Tagged, frozen=True):
    draft: Draft
    claims: tuple[Claim, ...]
    sources: tuple[SourceCard, ...]
    today: str  # ISO date, for sources that expire
    earlier: tuple[Verdict, ...] = ()  # kept where the sentence and its sources are unchanged
    model: str | None = None  # the task's choice, which holds for the second reader too


class Checked(Tagged, frozen=True):
    verdicts: tuple[Verdict, ...]  # for each claim, and each other sentence that asserts something
    models: tuple[str, ...] = ()
