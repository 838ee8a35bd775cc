"""The write-review-check loop of a run, and the routing of what it finds."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from factdesk.agents.roles.supervisor.choices import filled, vacancies
from factdesk.agents.roles.supervisor.evidence import Evidence, cited_source_ids
from factdesk.agents.roles.supervisor.replay import Replay, result_of
from factdesk.agents.roles.supervisor.revising import kept_sections, merge_outline, on_offer
from factdesk.contracts import work
from factdesk.contracts.draft import Draft, Outline, OutlineSection, Section
from factdesk.contracts.orders import Brief, Revision, Step
from factdesk.contracts.review import Finding, FindingKind, Verdict
from factdesk.contracts.settlements import allowing_statements, with_statements
from factdesk.contracts.task import Plan


@dataclass(frozen=True)
class Round:
    """One draft with what was said about it."""

    outline: Outline
    draft: Draft
    findings: tuple[Finding, ...] = ()
    verdicts: tuple[Verdict, ...] = ()
    failed: dict[Literal["review", "fact_check"], Step] = field(default_factory=dict)
    rewritten: frozenset[str] | None = None  # in a revision, all that roles may mend

    def must_fix(self, *kinds: FindingKind) -> tuple[Finding, ...]:
        return tuple(
            finding
            for finding in self.findings
            if finding.severity == "must_fix" and not finding.closed and finding.kind in kinds
            if self.rewritten is None
            or (finding.kind == "wording" and finding.section_id in self.rewritten)
        )

    @property
    def doubted(self) -> tuple[Verdict, ...]:
        sections = (
            s for s in self.draft.sections if self.rewritten is None or s.id in self.rewritten
        )
        ours = {s.id for section in sections for s in section.sentences if not s.settles}
        return tuple(v for v in self.verdicts if v.verdict != "supported" and v.sentence_id in ours)

    @property
    def needs_rework(self) -> bool:
        """Ethics and copyright are for a person, so they are no reason for another round."""
        return bool(self.must_fix("evidence", "structure", "wording") or self.doubted)


def _joined(requests: Collection[work.WriteRequest]) -> list[work.WriteRequest]:
    """A document reads as one only if one author writes it, and that takes one call."""
    prose = [each for each in requests if each.section.form]
    together = [replace(first, more=tuple(prose[1:])) for first in prose[:1]]
    return [*together, *(each for each in requests if not each.section.form)]


class Drafting:
    def __init__(
        self,
        replay: Replay,
        brief: Brief,
        plan: Plan,
        evidence: Evidence,
        revision: Revision | None,
    ) -> None:
        self._replay, self._brief, self._plan, self._evidence = replay, brief, plan, evidence
        self._revision = revision
        self._kept = kept_sections(revision) if revision else {}
        self._written: dict[work.WriteRequest, Section] = {}
        self._vacant: dict[str, OutlineSection] = {}
        self._reworks = 0

    def rounds(self) -> Iterator[Round]:
        """The first draft, then a new one for as long as there is something to mend."""
        last = None
        structural: tuple[Finding, ...] = ()
        while True:
            outline = self.outline(structural)
            draft = self._write(outline, last)
            last = self._judge(allowing_statements(outline, draft), draft, last)
            yield last
            if not last.needs_rework:
                return
            self._reworks += 1
            self._evidence.search_again({f.sub_question_id for f in last.must_fix("evidence")})
            structural = tuple(dict.fromkeys(structural + last.must_fix("structure")))

    def outline(self, structural: tuple[Finding, ...] = ()) -> Outline:
        task, revision, verified = self._brief.task, self._revision, self._evidence.verified
        if revision and not revision.search:
            return revision.base.outputs.outline
        offered = on_offer(revision, verified, self._replay.changed) if revision else verified
        request = work.OutlineRequest(task, self._plan, offered, self._evidence.sources, structural)
        fresh = self._replay.one(request, work.Outlined).outline
        words = task.words_for(self._plan)
        self._vacant = dict(vacancies(revision, fresh, verified)) if revision else {}
        return merge_outline(revision, fresh, verified, words) if revision else fresh

    def _write(self, outline: Outline, last: Round | None) -> Draft:
        assignments = {
            s.id: self._assignment(s, outline) for s in outline.sections if s.id not in self._kept
        }
        needed = {a: request for a in assignments.values() if (request := self._to_write(a, last))}
        steps = self._replay.ended(*map(self._replay.order_for, _joined(needed.values())))
        for section in (s for step in steps for s in result_of(step, work.Written).sections):
            self._written[assignments[section.id]] = section
        sections = self._kept | {id_: self._written[a] for id_, a in assignments.items()}
        for sentence_id, wanted in self._vacant.items():
            written = self._replay.one(self._assignment(wanted, outline), work.Written).section
            sections[wanted.id] = filled(sections[wanted.id], sentence_id, written)
        in_order = tuple(sections[section.id] for section in outline.sections)
        withdrawn = self._revision.base.outputs.draft.withdrawn if self._revision else ()
        draft = Draft(outline.title, self._brief.task.report_language, in_order, withdrawn)
        return self._as_decided(draft, outline)

    def _as_decided(self, draft: Draft, outline: Outline) -> Draft:
        """An editor's choice outlasts the rewriting of its section, but not its conflict."""
        if not (self._revision and self._revision.search):
            return draft
        chosen = [s for s in self._revision.base.outputs.draft.sentences() if s.settles]
        found = self._evidence.verified
        return with_statements(draft, chosen, found.conflicts, found.claims, outline, self._plan)

    def _assignment(self, section: OutlineSection, outline: Outline) -> work.WriteRequest:
        """Holds only what it may rest on, so that nothing else can make it stale.

        Prose may cite what the outline gives to any section of prose.
        """
        verified = self._evidence.verified
        by_id = {claim.id: claim for claim in verified.claims}
        shared = (i for s in outline.sections if s.form and section.form for i in s.claim_ids)
        ids = dict.fromkeys((*section.claim_ids, *(id_ for id_ in shared if id_ in by_id)))
        claims = tuple(by_id[id_] for id_ in ids)
        conflicts = tuple(c for c in verified.conflicts if c.id in section.conflict_ids)
        sources = self._evidence.cards(cited_source_ids(claims, conflicts))
        return work.WriteRequest(self._brief.task, self._plan, section, claims, conflicts, sources)

    def _to_write(
        self, assignment: work.WriteRequest, last: Round | None
    ) -> work.WriteRequest | None:
        """The assignment if it is new, a request to mend it if it was faulted, else nothing."""
        previous = self._written.get(assignment)
        if assignment.section.form and last and self._reworks >= self._brief.rework_rounds:
            assignment = replace(assignment, last_round=True)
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
        order_for = self._replay.order_for
        earlier = last or (self._revision and self._revision.base)
        findings, verdicts = (earlier.findings, earlier.verdicts) if earlier else ((), ())
        review, check = self._replay.ended(
            order_for(
                work.ReviewRequest(
                    brief.task, self._plan, outline, draft, verified, sources, findings
                )
            ),
            order_for(
                work.CheckRequest(
                    draft, verified.claims, sources, brief.date, verdicts, brief.task.model
                )
            ),
        )
        steps: dict[Literal["review", "fact_check"], Step] = {"review": review, "fact_check": check}
        failed = {name: step for name, step in steps.items() if step.status != "done"}
        return Round(
            outline,
            draft,
            findings if "review" in failed else result_of(review, work.Reviewed).findings,
            () if "fact_check" in failed else result_of(check, work.Checked).verdicts,
            failed,
            frozenset(s.id for s in draft.sections) - self._kept.keys() if self._revision else None,
        )
