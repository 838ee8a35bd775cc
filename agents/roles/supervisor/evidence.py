"""The search-and-verify loop of a run."""

import dataclasses
from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from factdesk.agents.roles.supervisor.replay import Replay
from factdesk.agents.roles.supervisor.revising import merge_evidence, still_standing
from factdesk.contracts import work
from factdesk.contracts.claims import Candidate, Claim, Conflict
from factdesk.contracts.orders import Brief, Revision
from factdesk.contracts.reliance import goes_outside
from factdesk.contracts.sources import SourceCard
from factdesk.contracts.task import PROBLEMS, Plan, SubQuestion, Task

WORDS_FOR_A_FACT = 60


class Evidence:
    """Everything found so far, and what the Verifier made of it."""

    def __init__(self, replay: Replay, brief: Brief, plan: Plan, revision: Revision | None) -> None:
        task, self._whole_plan, self._together = brief.task, plan, brief.reads_together
        if revision:
            parts = tuple(part for part in plan.sub_questions if part.id in revision.search)
            plan = dataclasses.replace(plan, sub_questions=parts)
        self._replay, self._task, self._plan, self._revision = replay, task, plan, revision
        self._found = [still_standing(revision, replay.changed)] if revision else []
        self._effort = dict.fromkeys((part.id for part in plan.sub_questions), 0)
        self._new = work.Verified((), (), ())
        if plan.sub_questions:
            self._take([self._request(*row) for row in _rows(plan, task)])
            self._follow_up()

    @property
    def verified(self) -> work.Verified:
        return merge_evidence(self._revision, self._new) if self._revision else self._new

    @property
    def sources(self) -> tuple[SourceCard, ...]:
        kept = self._revision.base.inputs.sources if self._revision else ()
        return tuple({card.id: card for card in (*kept, *self._found_sources())}.values())

    def cards(self, source_ids: Iterable[str]) -> tuple[SourceCard, ...]:
        wanted = set(source_ids)
        return tuple(card for card in self.sources if card.id in wanted)

    def search_again(self, sub_question_ids: Collection[str]) -> None:
        self._take(self._wider(sub_question_ids))

    def _follow_up(self) -> None:
        """Once: thin parts again in deep mode, and the date, version and scope of a conflict."""
        thin = {
            c.sub_question_id for c in self._new.coverage if c.state != "answered" and not c.gap
        }
        thin -= {need.id for need in self._plan.sub_questions if need.is_cell and need.document_ids}
        if not goes_outside(self._task):  # reading the same documents again would find no more
            thin -= {need for found in self._found for need in found.exhausted}
        requests = self._wider(thin) if self._task.mode == "deep" else []
        for part in self._plan.sub_questions:
            unsettled = tuple(
                conflict
                for conflict in self._new.conflicts
                if conflict.needs_person and conflict.sub_question_id == part.id
            )
            if unsettled:
                requests.append(self._request(part, settle=unsettled))
        self._take(requests)

    def _wider(self, sub_question_ids: Collection[str]) -> list[work.SearchRequest]:
        parts = [part for part in self._plan.sub_questions if part.id in sub_question_ids]
        for part in parts:
            self._effort[part.id] += 1
        return [self._request(part, effort=self._effort[part.id]) for part in parts]

    def _request(
        self,
        part: SubQuestion,
        *rest: SubQuestion,
        effort: int = 0,
        settle: tuple[Conflict, ...] = (),
    ) -> work.SearchRequest:
        guidance = self._revision.guidance if self._revision else ""
        if setting := " ".join(filter(None, (self._task.topic, self._task.scope, guidance))):
            part = dataclasses.replace(part, queries=(*part.queries, f"{setting} {part.text}"))
        parts, words = len(self._plan.sub_questions), share_of(part, self._whole_plan, self._task)
        return work.SearchRequest(self._task, part, effort, settle, parts, rest, words)

    def _take(self, requests: list[work.SearchRequest]) -> None:
        if self._together and (searches := [each for each in requests if not each.settle]):
            joined = replace(searches[0], more=tuple(searches[1:]))
            requests = [joined, *(each for each in requests if each.settle)]
        self._found += self._replay.searches(requests)
        told = tuple(dict.fromkeys(each for found in self._found for each in found.coverage))
        request = work.VerifyRequest(
            self._task, self._plan, self._candidates(), self._found_sources(), told
        )
        self._new = self._replay.one(request, work.Verified)

    def _found_sources(self) -> tuple[SourceCard, ...]:
        return tuple({card.id: card for found in self._found for card in found.sources}.values())

    def _candidates(self) -> tuple[Candidate, ...]:
        """Each once, as first found; but a later search may promote a reserve."""
        kept: dict[tuple[str, str], Candidate] = {}
        for candidate in (c for found in self._found for c in found.candidates):
            key = (candidate.sub_question_id, candidate.id)
            if key not in kept or (kept[key].reserve and not candidate.reserve):
                kept[key] = candidate
        return tuple(kept.values())


def share_of(need: SubQuestion, plan: Plan, task: Task) -> float:
    """A survey is chosen to fit its room, so it must know what the other needs leave."""
    if not need.is_read_whole:
        return 0
    shares = {
        n.id: 0.3 if n.aspect == PROBLEMS else 1 for n in plan.sub_questions if n.is_read_whole
    }
    for_facts = WORDS_FOR_A_FACT * (len(plan.sub_questions) - len(shares))
    left = max(task.word_budget - for_facts, task.word_budget / 2)
    return left * shares[need.id] / sum(shares.values())


def _rows(plan: Plan, task: Task) -> list[list[SubQuestion]]:
    """A grid's row is one step, unless each of its needs must be searched for outside."""
    rows: dict[str, list[SubQuestion]] = {}
    for need in plan.sub_questions:
        together = need.is_cell and not goes_outside(task)
        rows.setdefault(f"row {need.row}" if together else need.id, []).append(need)
    return list(rows.values())


def cited_source_ids(claims: Sequence[Claim], conflicts: Sequence[Conflict]) -> set[str]:
    """With the sources that supersede the cited ones, since a report names those too."""
    citations = [c for claim in claims for c in claim.citations]
    citations += [c for conflict in conflicts for side in conflict.sides for c in side.citations]
    return {c.source_id for c in citations} | {claim.superseded_by for claim in claims}
