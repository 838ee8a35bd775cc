"""The Content Evidence Package: immutable, versioned, and named by a digest."""

from typing import Literal

import msgspec

from factdesk.contracts.calculations import Program
from factdesk.contracts.claims import Candidate, Claim, Conflict, Coverage, Shortfall
from factdesk.contracts.draft import Draft, Outline
from factdesk.contracts.review import Finding, Verdict
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.task import Plan, SubQuestion, Task
from factdesk.contracts.values import Value, digest_of

PACKAGE_FORMAT = 1


class Identity(Value, frozen=True):
    record_id: str
    run_id: str
    date: str  # ISO date of the run
    task_digest: str
    format: int = PACKAGE_FORMAT


class LibraryScope(Value, frozen=True):
    id: str
    name: str
    documents: int


class Inputs(Value, frozen=True):
    task: Task
    plan: Plan
    libraries: tuple[LibraryScope, ...]
    sources: tuple[SourceCard, ...]  # every source that the ledger or a conflict cites


class Outputs(Value, frozen=True):
    outline: Outline
    draft: Draft


class Execution(Value, frozen=True):
    """One step that really ran."""

    work_id: str
    role: str
    step: str
    subject: str  # the sub-question or section, where the step has one
    input_digest: str
    ending: str
    attempts: int
    seconds: float
    models: tuple[str, ...] = ()
    queries: tuple[str, ...] = ()
    error: str = ""
    calculations: tuple[str, ...] = ()  # the derived figures that code worked out in it
    programs: tuple[Program, ...] = ()  # a model's code that ran in it, with inputs and results


class Unknowns(Value, frozen=True):
    conflicts: tuple[Conflict, ...] = ()
    coverage: tuple[Coverage, ...] = ()
    shortfalls: tuple[Shortfall, ...] = ()
    failed_checks: tuple[Literal["review", "fact_check"], ...] = ()
    cap_hit: bool = False
    related: tuple[Candidate, ...] = ()  # passages on the subject that answer nothing
    set_aside: tuple[Conflict, ...] = ()  # disputes that a language model read as none


class Content(Value, frozen=True):
    """Eight of the nine parts. The ninth, people's decisions, stays outside the digest."""

    identity: Identity
    inputs: Inputs
    outputs: Outputs
    ledger: tuple[Claim, ...]
    execution: tuple[Execution, ...]
    findings: tuple[Finding, ...]
    verdicts: tuple[Verdict, ...]
    unknowns: Unknowns

    def parts_of(self, section_id: str) -> tuple[SubQuestion, ...] | None:
        """The sub-questions that a section speaks of. None if there is no such section."""
        section = next((s for s in self.outputs.outline.sections if s.id == section_id), None)
        if section is None:
            return None
        ids = {group.sub_question_id for group in section.groups}
        ids.update(p for c in self.ledger if c.id in section.claim_ids for p in c.sub_question_ids)
        return tuple(part for part in self.inputs.plan.sub_questions if part.id in ids)


class Package(Value, frozen=True):
    version: int
    parent: str | None  # the digest of the version it follows
    digest: str
    content: Content


def package_digest(version: int, parent: str | None, content: object) -> str:
    """Takes stored JSON too, so that a package is checked as it was written, not as it is typed."""
    return digest_of({"version": version, "parent": parent, "content": content})


def seal(content: Content, version: int, parent: str | None) -> Package:
    digest = package_digest(version, parent, msgspec.to_builtins(content))
    return Package(version=version, parent=parent, digest=digest, content=content)
