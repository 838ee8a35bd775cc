"""Fits new evidence and a new outline into a version that is only partly being redone."""

from collections.abc import Collection, Sequence

from msgspec.structs import replace

from factdesk.contracts.claims import Candidate, Claim, Conflict
from factdesk.contracts.draft import Group, Outline, OutlineSection, Section, claims_cited
from factdesk.contracts.language import count_words
from factdesk.contracts.orders import Revision
from factdesk.contracts.sources import Citation
from factdesk.contracts.work import Found, Verified

_AS_FOUND = {*Candidate.__struct_fields__} & {*Claim.__struct_fields__} - {"citations"}


def kept_sections(revision: Revision) -> dict[str, Section]:
    sections = revision.base.outputs.draft.sections
    return {section.id: section for section in sections if section.id not in revision.rewrite}


def still_standing(revision: Revision, changed: Collection[str]) -> Found:
    """What a refreshed report stated from sources that have not changed.

    The Verifier gets it beside the new finds, so no answer is lost to a search that misses it.
    """
    base = revision.base
    stated = claims_cited(base.outputs.draft.sections) if revision.extend else set()
    candidates = tuple(
        Candidate(
            **{name: getattr(claim, name) for name in _AS_FOUND},
            sub_question_id=part,
            citations=quoted,
        )
        for claim in base.ledger
        if claim.id in stated and (quoted := _quoted_from(claim))
        if not any(citation.source_id in changed for citation in quoted)
        for part in claim.sub_question_ids
        if part in revision.search
    )
    cited = {citation.source_id for each in candidates for citation in each.citations}
    return Found(candidates, tuple(card for card in base.inputs.sources if card.id in cited))


def _quoted_from(claim: Claim) -> tuple[Citation, ...]:
    """Without the sources that merely agree, which the Verifier adds."""
    if claim.calculation or claim.amendment:
        return claim.citations
    return tuple(c for c in claim.citations if c.source_id == claim.citations[0].source_id)


def merge_evidence(revision: Revision, new: Verified) -> Verified:
    """The parts that were searched again are replaced, except for what kept sentences cite."""
    base, redone = revision.base, set(revision.search)
    cited = claims_cited(kept_sections(revision).values())
    # One passage may answer several parts, and goes on answering those that are not redone.
    others = {c.id: tuple(p for p in c.sub_question_ids if p not in redone) for c in base.ledger}
    found = tuple(
        replace(c, sub_question_ids=(*others.get(c.id, ()), *c.sub_question_ids))
        for c in new.claims
    )
    renewed = {claim.id for claim in found}
    old = tuple(
        claim if claim.id in cited else replace(claim, sub_question_ids=others[claim.id])
        for claim in base.ledger
        if claim.id not in renewed
        and (claim.id in cited or others[claim.id] or not claim.sub_question_ids)
    )
    unknowns = base.unknowns
    return Verified(
        claims=(*found, *old),
        conflicts=(
            *new.conflicts,
            *(c for c in unknowns.conflicts if c.sub_question_id not in redone),
        ),
        coverage=(
            *new.coverage,
            *(c for c in unknowns.coverage if c.sub_question_id not in redone),
        ),
        set_aside=(
            *new.set_aside,
            *(c for c in unknowns.set_aside if c.sub_question_id not in redone),
        ),
        related=(*new.related, *(c for c in unknowns.related if c.sub_question_id not in redone)),
    )


def on_offer(revision: Revision, verified: Verified, changed: Collection[str]) -> Verified:
    """What a new outline may use: nothing that was taken out, or whose source was replaced."""
    withdrawn = set(revision.base.outputs.draft.withdrawn)
    claims = tuple(
        claim
        for claim in verified.claims
        if claim.id not in withdrawn and not any(c.source_id in changed for c in claim.citations)
    )
    conflicts = (c for c in verified.conflicts if any(s.claim_id not in withdrawn for s in c.sides))
    return replace(verified, claims=claims, conflicts=tuple(conflicts))


def merge_outline(revision: Revision, fresh: Outline, verified: Verified, budget: int) -> Outline:
    """The old outline, with the sections that are being rewritten taken from the fresh one."""
    old, kept = revision.base.outputs.outline, kept_sections(revision)
    offered = {section.id: section for section in fresh.sections}
    sections = [
        section if section.id in kept else offered.get(section.id, section)
        for section in old.sections
        if section.id in kept or section.id in offered or not revision.extend
    ]
    if revision.extend:
        known = {section.id for section in old.sections}
        sections += [s for s in fresh.sections if s.id not in known and s.claim_ids]

    shown = {id_ for s in (*sections, *fresh.sections) for id_ in s.conflict_ids}
    conflicts = [conflict for conflict in verified.conflicts if conflict.id in shown]
    room = _Room(budget, kept.values(), conflicts)
    claims = {claim.id: claim for claim in verified.claims}
    fitted = [s if s.id in kept else _fit(s, claims, room) for s in sections]
    fitted = [_without_false_gaps(section, verified) for section in fitted]
    placed = {id_ for section in fitted for id_ in section.claim_ids}
    return Outline(
        old.title,
        _with_conflicts(fitted or list(fresh.sections), [conflict.id for conflict in conflicts]),
        left_out=tuple(id_ for id_ in fresh.left_out if id_ not in placed),
    )


class _Room:
    """What the kept sections leave of the word budget."""

    def __init__(
        self, budget: int, kept: Collection[Section], conflicts: Sequence[Conflict]
    ) -> None:
        self._cited = claims_cited(kept)
        self._texts = {s.text for section in kept for s in section.sentences if s.kind == "claim"}
        self._texts |= {side.text for conflict in conflicts for side in conflict.sides}
        self._left = budget - sum(map(count_words, self._texts))

    def take(self, claim: Claim) -> bool:
        cost = 0 if claim.text in self._texts else count_words(claim.text)
        if claim.id in self._cited or cost > self._left:
            return False
        self._left -= cost
        self._texts.add(claim.text)
        return True

    def lend(self, words: float, quoted: Sequence[Claim]) -> tuple[float, list[Claim]]:
        """For prose: as many of the words as are left, and the claims that they could quote."""
        words = max(min(words, self._left), 0)
        self._left -= words
        fitting: list[Claim] = []
        for claim in (claim for claim in quoted if claim.text not in self._texts):
            if sum(count_words(each.text) for each in (*fitting, claim)) <= words:
                fitting.append(claim)
        return words, fitting


def _fit(section: OutlineSection, claims: dict[str, Claim], room: _Room) -> OutlineSection:
    if section.form:  # prose may cite what other sections do
        own = [claims[id_] for g in section.groups for id_ in g.claim_ids if id_ in claims]
        words, fitting = room.lend(section.words, own)
        lost = {claim.id for claim in own if claim not in fitting}
        return replace(section.only(claims.keys() - lost), words=words)
    ids = tuple(id_ for id_ in section.claim_ids if id_ in claims and room.take(claims[id_]))
    fitted = section.only(set(ids))
    if section.claim_ids and not ids and not fitted.groups:
        return replace(fitted, groups=(Group(notes=("answered_above",)),))
    return fitted


def _without_false_gaps(section: OutlineSection, verified: Verified) -> OutlineSection:
    """The Planner was not offered what a person took out, and so took that part for a gap."""
    answered = {part for claim in verified.claims for part in claim.sub_question_ids}
    groups = (
        replace(group, notes=("withdrawn",))
        if group.notes == ("gap",) and group.sub_question_id in answered
        else group
        for group in section.groups
    )
    return replace(section, groups=tuple(groups))


def _with_conflicts(
    sections: list[OutlineSection], conflict_ids: Sequence[str]
) -> tuple[OutlineSection, ...]:
    """Every conflict keeps a place, whichever section was redone."""
    sections = [
        replace(s, conflict_ids=tuple(id_ for id_ in s.conflict_ids if id_ in conflict_ids))
        for s in sections
    ]
    housed = {id_ for section in sections for id_ in section.conflict_ids}
    homeless = tuple(id_ for id_ in conflict_ids if id_ not in housed)
    first = replace(sections[0], conflict_ids=sections[0].conflict_ids + homeless)
    return (first, *sections[1:])
