"""Which claim stands where. Pure, and outside a grid no passage is placed twice."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import get_args

from msgspec.structs import replace

from factdesk.agents.roles.planner.outline_evidence import Evidence
from factdesk.agents.roles.planner.outline_order import by_parts
from factdesk.agents.text.normal import fold
from factdesk.contracts.claims import Claim
from factdesk.contracts.documents import GuideField
from factdesk.contracts.draft import CORRECTION, GRID, Group, Note, OutlineSection
from factdesk.contracts.phrases import phrase
from factdesk.contracts.task import PROBLEMS, SubQuestion
from factdesk.contracts.templates import BY_MOOD, Holds, TemplateSection, Words
from factdesk.contracts.values import Language

_BODY: tuple[Holds, ...] = ("answer", "whole", "findings", "parts")


def lay_out(
    form: Sequence[TemplateSection], evidence: Evidence, language: Language, *, asked: bool = False
) -> tuple[OutlineSection, ...]:
    """`asked`: the user gave the grid's columns, and gets it even if every cell is a gap."""
    if not evidence.verified.claims and not evidence.conflicts and not asked:
        return (_section("answer", phrase("planner.answer", language), _why_nothing(evidence)),)
    dealer = _Dealer(evidence, {slot.holds for slot in form})
    correction, cells = dealer.correction(), dealer.cells()
    in_turn = sorted(form, key=lambda slot: get_args(Holds).index(slot.holds))
    dealt = {slot.key: dealer.deal(slot) for slot in in_turn}
    placed = sum(len(group.claim_ids) for groups in dealt.values() for group in groups)
    answered = any(g.claim_ids for slot in form if slot.holds == "answer" for g in dealt[slot.key])
    body = next(slot for slot in form if slot.holds in _BODY)

    sections = (
        [_section(CORRECTION, phrase("planner.correction", language), correction)]
        if correction
        else []
    )
    for slot in form:
        if slot is body and cells:
            sections.append(
                _section(
                    GRID, phrase("planner.asked_grid" if asked else "planner.grid", language), cells
                )
            )
        if slot.holds == "answer" and dealer.spoken and not (dealt[slot.key] or slot.for_author):
            # A briefing is never without its conclusions.
            slot = replace(slot, for_author=Words.from_catalogue("planner.sum_up"))
        led = answered or cells or correction
        heading = ((slot.title_after_answer if led else None) or slot.title).of(language)
        sections += (
            replace(
                _section(id_, title, groups),
                purpose=slot.key,
                numbered=slot.numbered and placed > 1,
                for_author=slot.for_author.of(language) if slot.for_author else "",
            )
            for id_, title, groups in _sections_of(
                slot, heading, dealt[slot.key], evidence, language
            )
        )
    tells_disputes = next(slot.key for slot in in_turn if slot.holds in ("answer", "cautions"))
    at = next((at for at, section in enumerate(sections) if section.purpose == tells_disputes), 0)
    sections[at] = replace(sections[at], conflict_ids=tuple(c.id for c in evidence.conflicts))
    return tuple(sections)


def _section(id_: str, title: str, groups: Sequence[Group]) -> OutlineSection:
    claim_ids = dict.fromkeys(claim_id for group in groups for claim_id in group.claim_ids)
    return OutlineSection(id_, title, id_, tuple(claim_ids), groups=tuple(groups))


def _why_nothing(evidence: Evidence) -> list[Group]:
    """Each known cause once, and "no evidence" unless those account for every need."""
    needs = [need for need in evidence.plan.sub_questions if need.aspect != PROBLEMS]
    missing = {each.sub_question_id: each.missing for each in evidence.verified.coverage}
    causes = {(evidence.gap(need), missing.get(need.id, "")): need.id for need in reversed(needs)}
    known = [
        Group("", need_id, notes=(note,), about=name)
        for (note, name), need_id in reversed(causes.items())
        if note != "gap"
    ]
    return known if known and len(known) == len(causes) else [*known, Group(notes=("no_evidence",))]


def _sections_of(
    slot: TemplateSection,
    title: str,
    groups: Sequence[Group],
    evidence: Evidence,
    language: Language,
) -> Iterator[tuple[str, str, Sequence[Group]]]:
    if slot.holds not in ("whole", "parts"):
        if groups or (slot.required and slot.for_author):
            yield slot.key, title, groups
        return
    needs = {need.id: need for need in evidence.plan.sub_questions}
    by_need: dict[str, list[Group]] = {}
    for group in groups:
        by_need.setdefault(group.sub_question_id, []).append(group)
    for need_id, own in by_need.items():
        need = needs[need_id]
        name = (
            phrase(f"planner.sole.{need.way}", language)
            if len(needs) == 1 and need.is_read_whole
            else need.text
        )
        yield f"{slot.key}-{need_id}", title.replace("{question}", name), own


class _Dealer:
    """Hands each claim to the first section that asks for it."""

    def __init__(self, evidence: Evidence, holds: set[Holds]) -> None:
        self.evidence, self.holds = evidence, holds
        self.needs = evidence.plan.sub_questions
        self.missing = {c.sub_question_id: c.missing for c in evidence.verified.coverage}
        # A briefing or a speech is read out, so no heading of it is a question.
        self.spoken = bool(holds.intersection(BY_MOOD))
        self.placed: set[str] = set()
        self.corrected: set[str] = set()

    def deal(self, slot: TemplateSection) -> list[Group]:
        match slot.holds:
            case "guide":
                return [self._guide(slot.fields)]
            case "answer":
                return self._headed(self._answer())
            case "earlier":
                return self._by_need(lambda claim: claim.is_outdated)
            case "whole":
                return [g for need in self._needs_of("whole") for g in self._whole(need)]
            case "problems" | "results" | "plans":
                return self._by_mood(slot.holds)
            case "cued":
                cue = _cue_pattern(slot.cues)
                cued = (c for c in self.evidence.stated if cue.search(fold(c.text)))
                claims = self._take(claim for claim in cued if not claim.is_outdated)
                return [Group(claim_ids=_ids(claims))] if claims else []
            case "findings" if len(self.needs) == 1 and self.needs[0].is_read_whole:
                return self._rest(self.needs[0])
            case "findings":
                return self._by_need(lambda _: True, slot.most if "parts" in self.holds else None)
            case "parts":
                return [g for need in self.needs for g in self._rest(need)]
            case "cautions":
                return self._headed(self._notes(self.evidence.caution, self._needs_of("answer")))
            case "strength":
                return self._headed(self._notes(self.evidence.basis, self._needs_of("answer")))
            case "nothing":
                return []

    def correction(self) -> list[Group]:
        claims = self._take(c for c in self.evidence.stated if c.corrects and not c.is_outdated)
        self.corrected = {claim.text for claim in claims}
        return [Group("", claim.sub_question_ids[0], (claim.id,)) for claim in claims]

    def cells(self) -> list[Group]:
        """One passage may fill several cells."""
        cells = []
        for need in (need for need in self.needs if need.is_cell):
            caution = self.evidence.caution(need)
            lead = [] if caution in _NO_SIDE else self.evidence.lead(need)[:1]
            self.placed.update(claim.text for claim in lead)
            cells.append(self._group(need, lead, None if lead else caution))
        return cells

    def _home(self, need: SubQuestion) -> Holds | None:
        """The kind of section that answers the need, or says why it cannot. None for a cell."""
        if need.is_cell:
            return None
        if (by_mood := _mood_slot(need)) and by_mood in self.holds:
            return by_mood
        return "whole" if need.is_read_whole and "whole" in self.holds else "answer"

    def _needs_of(self, home: Holds) -> list[SubQuestion]:
        return [need for need in self.needs if self._home(need) == home]

    def _take(self, claims: Iterable[Claim], most: int | None = None) -> list[Claim]:
        taken: list[Claim] = []
        for claim in claims:
            if len(taken) != most and claim.text not in self.placed:
                self.placed.add(claim.text)
                taken.append(claim)
        return taken

    def _group(self, need: SubQuestion, claims: Sequence[Claim], note: Note | None = None) -> Group:
        about = self.missing.get(need.id, "") if note == self.evidence.gap(need) else ""
        return Group("", need.id, _ids(claims), (note,) if note else (), about)

    def _headed(self, groups: Iterable[Group]) -> list[Group]:
        """Each under its need, unless the report's title already gives that."""
        groups, needs = list(groups), {need.id: need for need in self.needs}
        if len(needs) == 1:
            return groups
        own = [needs[group.sub_question_id] for group in groups]
        if not self.spoken:
            return [replace(g, title=need.text) for g, need in zip(groups, own, strict=True)]
        return [
            replace(group, about=group.about or need.text) if group.notes else group
            for group, need in zip(groups, own, strict=True)
        ]

    def _by_need(self, wanted: Callable[[Claim], bool], most: int | None = None) -> list[Group]:
        taken = (
            (need, self._take(filter(wanted, self.evidence.of(need)), most)) for need in self.needs
        )
        return self._headed(self._group(need, claims) for need, claims in taken if claims)

    def _notes(
        self, note_on: Callable[[SubQuestion], Note | None], needs: Iterable[SubQuestion]
    ) -> Iterator[Group]:
        return (self._group(need, (), note) for need in needs if (note := note_on(need)))

    def _guide(self, fields: Sequence[GuideField]) -> Group:
        quoted = (c for c in self.evidence.stated if self.evidence.fields.get(c.id) in fields)
        if claims := self._take(quoted):
            return Group(claim_ids=_ids(claims))
        has_it = self.evidence.guide_has.intersection(fields)
        return Group(notes=("not_quoted" if has_it else "not_in_guide",))

    def _answer(self) -> Iterator[Group]:
        # What has been achieved is the gist of a briefing, if there is more to say of it below.
        for need in self._needs_of("results"):
            if len(self.evidence.current(need)) > 2 and (lead := self._lead(need)):
                yield self._group(need, lead)
        for need in self._needs_of("answer"):
            caution, current = self.evidence.caution(need), self.evidence.current(need)
            if not current or caution in _NO_SIDE:
                yield self._group(need, (), caution)
            elif lead := self._lead(need):
                yield self._group(need, lead, caution)
            elif caution or len(self.needs) > 1 or not self.corrected:
                yield self._group(need, (), caution or "answered_above")

    def _lead(self, need: SubQuestion) -> list[Claim]:
        return self._take(self.evidence.lead(need))

    def _rest(self, need: SubQuestion) -> list[Group]:
        claims = self._take(self.evidence.of(need))
        parts = by_parts(claims) if need.is_read_whole else [("", claims)]
        return [Group(title, need.id, _ids(each)) for title, each in parts if each]

    def _whole(self, need: SubQuestion) -> list[Group]:
        groups = self._rest(need)
        note = self.evidence.caution(need) or (None if groups else "answered_above")
        return [*groups, self._group(need, (), note)] if note else groups

    def _by_mood(self, holds: Holds) -> list[Group]:
        """A need's own mood counts where a claim's context has none."""
        latest = max((y for c in self.evidence.stated for y in _years(c, "result")), default=0)

        def belongs(claim: Claim, need: SubQuestion) -> bool:
            if holds == "problems" or need.aspect == PROBLEMS:
                return _mood_slot(need) == holds
            mood = claim.context.mood if claim.context.mood in _MOODS else need.mood
            past = max(_years(claim, "plan"), default=latest + 1) <= latest  # so no next step
            return _MOODS.get(mood) == holds and not past

        own = {c.id: c for n in self.needs for c in self.evidence.current(n) if belongs(c, n)}
        groups = [
            Group(title, each[0].sub_question_ids[0], _ids(each))
            for title, each in by_parts(self._take(own.values()))
            if each
        ]
        # That the sources name no problems is no gap, and the author has a place for them.
        told = (n for n in self._needs_of(holds) if holds != "problems" or self.evidence.of(n))
        return [*groups, *self._notes(self.evidence.caution, told)]


_NO_SIDE: tuple[Note, ...] = ("disputed", "dispute_too_long")
_MOODS: dict[str, Holds] = {"result": "results", "plan": "plans"}


def _mood_slot(need: SubQuestion) -> Holds | None:
    if need.aspect == PROBLEMS:
        return "problems"
    return _MOODS.get(need.mood) if need.is_read_whole else None


def _years(claim: Claim, mood: str) -> tuple[int, ...]:
    return claim.context.years if claim.context.mood == mood else ()


def _ids(claims: Iterable[Claim]) -> tuple[str, ...]:
    return tuple(claim.id for claim in claims)


def _cue_pattern(cues: Sequence[str]) -> re.Pattern[str]:
    starts = ((r"\b" if cue.isascii() else "") + re.escape(fold(cue)) for cue in cues)
    return re.compile("|".join(starts))
