"""The write-review-check loop of a run, and the routing of what it finds."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from msgspec.structs import replace

from factdesk.agents.supervisor.evidence import Evidence, cited_source_ids
from factdesk.agents.supervisor.replay import Replay, order_for, result_of
from factdesk.contracts import work
from factdesk.contracts.draft import Draft, Outline, OutlineSection, Section
from factdesk.contracts.orders import Brief, Step
from factdesk.contracts.review import Finding, FindingKind, Verdict
from factdesk.contracts.task import Plan


@dataclass(frozen=True)
class Round:
    """One draft with what was said about it."""

    outline: Outline
    draft: Draft
    findings: tuple[Finding, ...]
    verdicts: tuple[Verdict, ...]
    failed: dict[Literal["review", "fact_check"], Step]

    def must_fix(self, *kinds: FindingKind) -> tuple[Finding, ...]:
        return tuple(
            finding
            for finding in self.findings
            if finding.severity == "must_fix" and not finding.closed and finding.kind in kinds
        )

    @property
    def doubted(self) -> tuple[Verdict, ...]:
        return tuple(verdict for verdict in self.verdicts if verdict.verdict != "supported")

    @property
    def needs_rework(self) -> bool:
        """Ethics and copyright are for a person, so they are no reason for another round."""
        return bool(self.must_fix("evidence", "structure", "wording") or self.doubted)


class Drafting:
    def __init__(self, replay: Replay, brief: Brief, plan: Plan, evidence: Evidence) -> None:
        self._replay, self._brief, self._plan, self._evidence = replay, brief, plan, evidence
        self._written: dict[work.WriteRequest, Section] = {}

    def rounds(self) -> Iterator[Round]:
        """The first draft, then a new one for as long as there is something to mend."""
        last = None
        structural: tuple[Finding, ...] = ()
        while True:
            last = self._judge(*self._write(structural, last), last)
            yield last
            if not last.needs_rework:
                return
            self._evidence.search_again({f.sub_question_id for f in last.must_fix("evidence")})
            structural = tuple(dict.fromkeys(structural + last.must_fix("structure")))

    def _write(self, structural: tuple[Finding, ...], last: Round | None) -> tuple[Outline, Draft]:
        task, evidence = self._brief.task, self._evidence
        outline = self._replay.one(
            work.OutlineRequest(task, self._plan, evidence.verified, evidence.sources, structural),
            work.Outlined,
        ).outline
        assignments = [self._assignment(section) for section in outline.sections]
        needed = {a: request for a in assignments if (request := self._to_write(a, last))}
        steps = self._replay.ended(*map(order_for, needed.values()))
        for assignment, step in zip(needed, steps, strict=True):
            self._written[assignment] = result_of(step, work.Written).section
        sections = tuple(self._written[assignment] for assignment in assignments)
        return outline, Draft(outline.title, task.report_language, sections)

    def _assignment(self, section: OutlineSection) -> work.WriteRequest:
        """Holds only what this section rests on, so that nothing else can make it stale."""
        verified = self._evidence.verified
        by_id = {claim.id: claim for claim in verified.claims}
        claims = tuple(by_id[id_] for id_ in section.claim_ids)
        conflicts = tuple(c for c in verified.conflicts if c.id in section.conflict_ids)
        sources = self._evidence.cards(cited_source_ids(claims, conflicts))
        return work.WriteRequest(self._brief.task, self._plan, section, claims, conflicts, sources)

    def _to_write(
        self, assignment: work.WriteRequest, last: Round | None
    ) -> work.WriteRequest | None:
        """The assignment if it is new, a request to mend it if it was faulted, else nothing."""
        previous = self._written.get(assignment)
        if previous is None or last is None:
            return assignment
        sentence_ids = {sentence.id for sentence in previous.sentences}
        # A finding that names no section may reach any of them.
        findings = tuple(f for f in last.must_fix("wording") if f.section_id in ("", previous.id))
        verdicts = tuple(v for v in last.doubted if v.sentence_id in sentence_ids)
        if not findings and not verdicts:
            return None
        return replace(assignment, previous=previous, findings=findings, verdicts=verdicts)

    def _judge(self, outline: Outline, draft: Draft, last: Round | None) -> Round:
        brief, verified, sources = self._brief, self._evidence.verified, self._evidence.sources
        findings, verdicts = (last.findings, last.verdicts) if last else ((), ())
        review, check = self._replay.ended(
            order_for(
                work.ReviewRequest(
                    brief.task, self._plan, outline, draft, verified, sources, findings
                )
            ),
            order_for(work.CheckRequest(draft, verified.claims, sources, brief.date, verdicts)),
        )
        steps: dict[Literal["review", "fact_check"], Step] = {"review": review, "fact_check": check}
        failed = {name: step for name, step in steps.items() if step.status != "done"}
        return Round(
            outline,
            draft,
            findings if "review" in failed else result_of(review, work.Reviewed).findings,
            () if "fact_check" in failed else result_of(check, work.Checked).verdicts,
            failed,
        )
