"""What the outline has for each need, and why a need has no plain answer."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from factdesk.agents.roles.planner.outline_order import in_order, lead_of
from factdesk.contracts.claims import Claim, Conflict, Coverage
from factdesk.contracts.documents import GuideField
from factdesk.contracts.draft import Note
from factdesk.contracts.task import Plan, SubQuestion
from factdesk.contracts.work import Verified


@dataclass(frozen=True)
class Evidence:
    plan: Plan
    verified: Verified
    chosen: tuple[Claim, ...]
    conflicts: tuple[Conflict, ...]
    fields: Mapping[str, GuideField]  # by claim id, for quotes from a service guide
    guide_has: frozenset[GuideField]
    official: frozenset[str]  # source ids

    @cached_property
    def stated(self) -> list[Claim]:
        """Sides are printed with their conflict. Only a current text among them is also stated."""
        sides = {
            side.text
            for conflict in self.conflicts
            for side in conflict.sides
            if conflict.needs_person or side.superseded
        }
        return in_order([claim for claim in self.chosen if claim.text not in sides], self.fields)

    def of(self, need: SubQuestion) -> list[Claim]:
        return self._stated_by_need[need.id]

    def current(self, need: SubQuestion) -> list[Claim]:
        return [claim for claim in self.of(need) if not claim.is_outdated]

    def lead(self, need: SubQuestion) -> list[Claim]:
        return lead_of(need, self.plan.sub_questions, self.current(need), self.fields)

    def gap(self, need: SubQuestion) -> Note:
        coverage = self._coverage.get(need.id)
        return (coverage.gap if coverage else "") or "gap"

    def caution(self, need: SubQuestion) -> Note | None:
        """Why the need has no plain answer, if it has none."""
        found, current = self._found_by_need[need.id], self.current(need)
        conflict_ids = {claim.conflict_id for claim in found}
        disputes = [
            conflict
            for conflict in self.verified.conflicts
            if conflict.needs_person
            and (conflict.sub_question_id == need.id or conflict.id in conflict_ids)
        ]
        if disputes and not any(conflict in self.conflicts for conflict in disputes):
            return "dispute_too_long"
        if disputes:
            # Leading with a lesser claim would look like taking a side.
            live = (claim for claim in found if not claim.is_outdated)
            best = max(live, key=lambda claim: claim.relevance, default=None)
            whole = need.is_read_whole and current
            return "partly_disputed" if whole or best in current else "disputed"
        if not found:
            return self.gap(need)
        if current:
            return None if self.gap(need) == "gap" else self.gap(need)
        return "superseded_only" if all(claim.is_outdated for claim in found) else "too_long"

    def basis(self, need: SubQuestion) -> Note | None:
        current = self.current(need)
        if not current or self.caution(need):
            return None
        sources = {claim.citations[0].source_id for claim in current if claim.citations}
        if sources <= self.official:
            return "official"
        if self.lead(need)[0].standing == "confirmed":
            return "confirmed"
        if len(sources) > 1:
            coverage = self._coverage.get(need.id)
            return "thin" if coverage and coverage.state == "thin" else "several_sources"
        return "single_source"

    @cached_property
    def _stated_by_need(self) -> dict[str, list[Claim]]:
        return _by_need(self.stated)

    @cached_property
    def _found_by_need(self) -> dict[str, list[Claim]]:
        return _by_need(self.verified.claims)

    @cached_property
    def _coverage(self) -> dict[str, Coverage]:
        return {each.sub_question_id: each for each in self.verified.coverage}


def _by_need(claims: Iterable[Claim]) -> dict[str, list[Claim]]:
    grouped = defaultdict(list)
    for claim in claims:
        for need_id in claim.sub_question_ids:
            grouped[need_id].append(claim)
    return grouped
