"""Which claim stands where. Pure, and no passage is ever placed twice."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

from factdesk.agents.roles.planner.outline_order import in_order, lead_of
from factdesk.agents.text.normal import fold
from factdesk.contracts.claims import Claim, Conflict
from factdesk.contracts.documents import GuideField
from factdesk.contracts.draft import Group, Note, OutlineSection
from factdesk.contracts.language import count_words
from factdesk.contracts.task import Plan, SubQuestion
from factdesk.contracts.templates import Holds, TemplateSection
from factdesk.contracts.values import Language
from factdesk.contracts.work import Verified

# A quote cannot be cut, so a short answer is kept short by pointing to a long one instead.
LONGEST_LEAD = 150  # words; room for a legal rule with its list of cases
LONGEST_ANSWER = 300


@dataclass(frozen=True)
class Evidence:
    plan: Plan
    verified: Verified
    chosen: tuple[Claim, ...]
    conflicts: tuple[Conflict, ...]
    fields: Mapping[str, GuideField]  # by claim id, for quotes from a service guide
    guide_has: frozenset[GuideField]
    official: frozenset[str]  # source ids


def lay_out(
    form: Sequence[TemplateSection], evidence: Evidence, language: Language
) -> tuple[OutlineSection, ...]:
    if not evidence.verified.claims and not evidence.conflicts:
        title = "简要回答" if language == "zh" else "Short answer"
        return (OutlineSection("answer", title, "answer", groups=(Group(notes=("no_evidence",)),)),)
    dealer = _Dealer(evidence, has_parts=any(slot.holds == "parts" for slot in form))
    in_turn = sorted(form, key=lambda slot: get_args(Holds).index(slot.holds))
    dealt = {slot.key: dealer.deal(slot) for slot in in_turn}
    tells_disputes = next(slot for slot in in_turn if slot.holds in ("answer", "cautions"))
    placed = sum(len(group.claim_ids) for groups in dealt.values() for group in groups)
    answered = any(g.claim_ids for slot in form if slot.holds == "answer" for g in dealt[slot.key])
    sections = []
    for slot in form:
        heading = ((answered and slot.title_after_answer) or slot.title).of(language)
        for id_, title, groups in _sections_of(slot, heading, dealt[slot.key], evidence.plan):
            claim_ids = tuple(claim_id for group in groups for claim_id in group.claim_ids)
            conflicts = evidence.conflicts if slot is tells_disputes else ()
            sections.append(
                OutlineSection(
                    id=id_,
                    title=title,
                    purpose=slot.key,
                    claim_ids=claim_ids,
                    conflict_ids=tuple(conflict.id for conflict in conflicts),
                    groups=groups,
                    numbered=slot.numbered and placed > 1,
                    for_author=slot.for_author.of(language) if slot.for_author else "",
                )
            )
    return tuple(sections)


def _sections_of(
    slot: TemplateSection, title: str, groups: Sequence[Group], plan: Plan
) -> Iterator[tuple[str, str, tuple[Group, ...]]]:
    if slot.holds == "parts":
        questions = {part.id: part.text for part in plan.sub_questions}
        for group in groups:
            part = group.sub_question_id
            untitled = Group("", part, group.claim_ids)
            yield f"{slot.key}-{part}", title.replace("{question}", questions[part]), (untitled,)
    elif groups or slot.required:
        yield slot.key, title, tuple(groups)


class _Dealer:
    """Hands each claim to the first section that asks for it."""

    def __init__(self, evidence: Evidence, *, has_parts: bool) -> None:
        self.evidence = evidence
        self.has_parts = has_parts
        self.parts = evidence.plan.sub_questions
        # Sides are printed with their conflict. Only the current text among them is also stated.
        frozen = {
            side.text
            for conflict in evidence.conflicts
            for side in conflict.sides
            if conflict.needs_person or side.superseded
        }
        self.stated = in_order(
            [c for c in evidence.chosen if c.text not in frozen], evidence.fields
        )
        self.placed: set[str] = set()

    def deal(self, slot: TemplateSection) -> list[Group]:
        match slot.holds:
            case "guide":
                return [self._guide(slot.fields)]
            case "answer":
                return list(self._answer())
            case "earlier":
                return self._by_part(lambda claim: bool(claim.superseded_by))
            case "cued":
                cue = _cue_pattern(slot.cues)
                ids = self._take(lambda c: not c.superseded_by and bool(cue.search(fold(c.text))))
                return [Group(claim_ids=ids)] if ids else []
            case "findings":
                return self._by_part(lambda _: True, slot.most if self.has_parts else None)
            case "parts":
                return self._by_part(lambda _: True)
            case "cautions":
                return [self._group(p, (), note) for p in self.parts if (note := self._caution(p))]
            case "strength":
                return [self._group(p, (), note) for p in self.parts if (note := self._basis(p))]
            case "nothing":
                return []

    def _take(self, wanted: Callable[[Claim], bool], most: int | None = None) -> tuple[str, ...]:
        taken: list[str] = []
        for claim in self.stated:
            if len(taken) != most and claim.text not in self.placed and wanted(claim):
                self.placed.add(claim.text)
                taken.append(claim.id)
        return tuple(taken)

    def _group(self, part: SubQuestion, ids: tuple[str, ...], note: Note | None = None) -> Group:
        # The report's title already gives a question that has one part.
        title = part.text if len(self.parts) > 1 else ""
        return Group(title, part.id, ids, (note,) if note else ())

    def _by_part(self, wanted: Callable[[Claim], bool], most: int | None = None) -> list[Group]:
        def take(part: SubQuestion) -> tuple[str, ...]:
            return self._take(lambda c: part.id in c.sub_question_ids and wanted(c), most)

        return [self._group(part, ids) for part in self.parts if (ids := take(part))]

    def _guide(self, fields: Sequence[GuideField]) -> Group:
        if ids := self._take(lambda claim: self.evidence.fields.get(claim.id) in fields):
            return Group(claim_ids=ids)
        has_it = self.evidence.guide_has.intersection(fields)
        return Group(notes=("not_quoted" if has_it else "not_in_guide",))

    def _answer(self) -> Iterator[Group]:
        room: float = LONGEST_ANSWER
        for part in self.parts:
            caution = self._caution(part)
            current = self._current(part)
            if not current or caution in ("disputed", "dispute_too_long"):
                yield self._group(part, (), caution)
                continue
            lead = [claim for claim in self._lead(part) if claim.text not in self.placed]
            words = sum(count_words(claim.text) for claim in lead)
            if not lead:
                yield self._group(part, (), caution or "answered_above")
            elif words > min(LONGEST_LEAD, room) and self._more_than_leads():
                yield self._group(part, (), caution or "answered_below")
            else:
                room -= words
                yield self._group(part, self._take(lead.__contains__), caution)

    def _lead(self, part: SubQuestion) -> list[Claim]:
        return lead_of(part, self.parts, self._current(part), self.evidence.fields)

    def _more_than_leads(self) -> bool:
        """If not, pointing further down would only put a signpost before the same few quotes."""
        leads = {claim.text for part in self.parts for claim in self._lead(part)}
        return any(claim.text not in leads for claim in self.stated)

    def _current(self, part: SubQuestion) -> list[Claim]:
        return [c for c in self.stated if part.id in c.sub_question_ids and not c.superseded_by]

    def _caution(self, part: SubQuestion) -> Note | None:
        """Why the part has no plain answer, if it has none."""
        found = [c for c in self.evidence.verified.claims if part.id in c.sub_question_ids]
        current = self._current(part)
        conflict_ids = {claim.conflict_id for claim in found}
        disputes = [
            conflict
            for conflict in self.evidence.verified.conflicts
            if conflict.needs_person
            and (conflict.sub_question_id == part.id or conflict.id in conflict_ids)
        ]
        if disputes and not any(conflict in self.evidence.conflicts for conflict in disputes):
            return "dispute_too_long"
        if disputes:
            # Leading with a lesser claim would look like taking a side.
            live = (claim for claim in found if not claim.superseded_by)
            best = max(live, key=lambda claim: claim.relevance, default=None)
            return "partly_disputed" if best in current else "disputed"
        if current:
            return None
        if not found:
            return "gap"
        return "superseded_only" if all(claim.superseded_by for claim in found) else "too_long"

    def _basis(self, part: SubQuestion) -> Note | None:
        current = self._current(part)
        if not current or self._caution(part):
            return None
        sources = {claim.citations[0].source_id for claim in current if claim.citations}
        if sources <= self.evidence.official:
            return "official"
        if self._lead(part)[0].standing == "confirmed":
            return "confirmed"
        states = {entry.sub_question_id: entry.state for entry in self.evidence.verified.coverage}
        if len(sources) > 1:
            return "thin" if states.get(part.id) == "thin" else "several_sources"
        return "single_source"


def _cue_pattern(cues: Sequence[str]) -> re.Pattern[str]:
    starts = ((r"\b" if cue.isascii() else "") + re.escape(fold(cue)) for cue in cues)
    return re.compile("|".join(starts))
