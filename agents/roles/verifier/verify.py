"""The Verifier: from the Searcher's candidates to claims, conflicts and coverage."""

from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from factdesk.agents.models.client import Models
from factdesk.agents.ports import SourceLoader
from factdesk.agents.reading.editions import Edition, successors
from factdesk.agents.roles.verifier.agreement import corroboration, restates
from factdesk.agents.roles.verifier.asked import Asked
from factdesk.agents.roles.verifier.auditor import Auditor
from factdesk.agents.roles.verifier.conflicts import conflict_of
from factdesk.agents.roles.verifier.coverage import coverage_of
from factdesk.agents.roles.verifier.disputes import Dispute, disputes_across_needs, disputes_among
from factdesk.agents.roles.verifier.passages import Passage, holds
from factdesk.agents.roles.verifier.scope import same_setting
from factdesk.contracts.claims import Claim, Conflict, Shortfall, Standing
from factdesk.contracts.failures import failure
from factdesk.contracts.task import Plan
from factdesk.contracts.values import short_id
from factdesk.contracts.work import Verified, VerifyRequest


@dataclass
class _Entry:
    """One claim in the making: the passage that it quotes, and each time that it was found."""

    quoted: Passage
    found: list[Passage] = field(default_factory=list)
    cell: str = ""  # in a grid, one sentence is a claim of its own for each value that it gives

    @property
    def parts(self) -> set[str]:
        return {passage.candidate.sub_question_id for passage in self.found}

    @property
    def id(self) -> str:
        return short_id("c", self.quoted.candidate.text + self.cell, self.quoted.source_id)


_Answers = dict[str, list[str]]  # the words in dispute, by each conflict's id


async def verify(
    request: VerifyRequest, loader: SourceLoader, models: Models, auditor: Auditor | None = None
) -> Verified:
    answers: _Answers = {}
    verified = await _by_rules(request, loader, models, answers)
    return await auditor.audit(request, verified, answers) if auditor else verified


async def _by_rules(
    request: VerifyRequest, loader: SourceLoader, models: Models, answers: _Answers
) -> Verified:
    if not request.task.columns:
        return await _verify(request, loader, models, answers)
    # Each row asks one document about itself, so another's answer neither confirms nor denies it.
    rows = [await _verify(row, loader, models, answers) for row in _rows(request)]
    return Verified(
        claims=tuple(claim for row in rows for claim in row.claims),
        conflicts=tuple(conflict for row in rows for conflict in row.conflicts),
        coverage=tuple(each for row in rows for each in row.coverage),
        models=models.used,
        related=tuple(each for row in rows for each in row.related),
    )


def _rows(request: VerifyRequest) -> Iterator[VerifyRequest]:
    row_of = {need.id: need.row for need in request.plan.sub_questions}
    needs, candidates, coverage = defaultdict(list), defaultdict(list), defaultdict(list)
    for need in request.plan.sub_questions:
        needs[need.row].append(need)
    for candidate in request.candidates:
        candidates[row_of.get(candidate.sub_question_id)].append(candidate)
    for each in request.coverage:
        coverage[row_of.get(each.sub_question_id)].append(each)
    cards = {card.id: card for card in request.sources}
    for row, own in needs.items():
        cited = dict.fromkeys(c.source_id for each in candidates[row] for c in each.citations)
        sources = tuple(cards[id_] for id_ in cited)
        yield VerifyRequest(
            request.task, Plan(tuple(own)), tuple(candidates[row]), sources, tuple(coverage[row])
        )


async def _verify(
    request: VerifyRequest, loader: SourceLoader, models: Models, answers: _Answers
) -> Verified:
    passages = await _passages(request, loader)
    made = [p for p in passages if p.candidate.amendment or p.candidate.calculation]
    related = tuple(p.candidate for p in _once_each(passages) if p.candidate.related)
    apart = set(made)
    passages = [p for p in passages if not (p in apart or p.candidate.related)]
    cells = {need.id for need in request.plan.sub_questions if need.is_cell}
    entries = _entries(passages, Asked(request.task.question), cells)
    conflicts: dict[str, Conflict] = {}
    contested: dict[str, str] = {}  # each text that gives a disputed answer, and the conflict's id
    async for need, dispute in _disputes(request.plan, passages, models):
        conflict = conflict_of(dispute, need, request.task)
        conflicts.setdefault(conflict.id, conflict)
        answers[conflict.id] = [answer.text for side in dispute.sides for answer in side]
        if conflict.needs_person:
            texts = (a.passage.candidate.text for side in dispute.sides for a in side)
            contested = dict.fromkeys(texts, conflict.id) | contested
    undisputed = [e.quoted for e in entries if e.quoted.candidate.text not in contested]
    confirming = await corroboration(undisputed, _once_each(passages), models)
    linked = [_linked(conflict, entries) for conflict in conflicts.values()]
    claims = tuple(
        _claim(entry, confirming.get(entry.quoted), contested, linked)
        for entry in _without_echoes(entries, confirming, linked)
    )
    # Two editions that differ, and a sum, are no matter of agreement between sources.
    own_claims = (_claim(_Entry(p, [p]), None, {}, []) for p in made)
    claims = _merged([*own_claims, *claims])
    coverage = coverage_of(request.plan, request.coverage, claims)
    gaps = {each.sub_question_id for each in coverage if each.state == "unanswered"}
    related = tuple(each for each in related if each.sub_question_id in gaps)
    unused = _older_versions_unused(passages, claims, linked)
    return Verified(claims, tuple(linked), coverage, models.used, unused, related)


def _merged(claims: Sequence[Claim]) -> tuple[Claim, ...]:
    """A new wording that a second need also quotes stays a change, with its old wording."""
    kept: dict[str, Claim] = {}
    for claim in claims:
        first = kept.get(claim.id, claim)
        needs = tuple(dict.fromkeys((*first.sub_question_ids, *claim.sub_question_ids)))
        kept[claim.id] = replace(claim if claim.conflict_id else first, sub_question_ids=needs)
    return tuple(kept.values())


async def _disputes(
    plan: Plan, passages: list[Passage], models: Models
) -> AsyncIterator[tuple[str, Dispute]]:
    """Those within each need, and then between what different needs found. Each with its need."""
    # Two examples of code with other values are no disagreement.
    passages = [passage for passage in passages if not passage.candidate.context.is_code]
    found = defaultdict(list)
    for passage in passages:
        found[passage.candidate.sub_question_id].append(passage)
    disputed: set[str] = set()
    for need in plan.sub_questions:
        if all(passage.candidate.reserve for passage in found[need.id]):
            continue
        for dispute in await disputes_among(
            Asked(need.text, need.way), _once_each(found[need.id]), models
        ):
            disputed.update(answer.passage.text for side in dispute.sides for answer in side)
            yield need.id, dispute
    stated = [p for p in _once_each(passages) if not (p.candidate.reserve or p.text in disputed)]
    for dispute in disputes_across_needs(stated) if len(found) > 1 else ():
        yield dispute.sides[0][0].passage.candidate.sub_question_id, dispute


def _without_echoes(
    entries: list[_Entry], confirming: Mapping[Passage, Passage], conflicts: list[Conflict]
) -> list[_Entry]:
    """A passage that confirms an earlier claim's figures, and has no others, is cited there."""
    sides = {side.claim_id for conflict in conflicts for side in conflict.sides}
    kept: list[_Entry] = []
    confirmed_by: dict[Passage | None, list[_Entry]] = defaultdict(list)
    for entry in entries:
        echoes = (
            first.parts >= entry.parts and _figures(first.quoted) == _figures(entry.quoted) != set()
            for first in confirmed_by[entry.quoted]
        )
        if entry.id in sides or not any(echoes):
            kept.append(entry)
            confirmed_by[confirming.get(entry.quoted)].append(entry)
    return kept


def _figures(passage: Passage) -> set[tuple[float, str]]:
    return {(q.value, q.unit) for q in passage.figures if q.unit != "ordinal"}


def _older_versions_unused(
    passages: list[Passage], claims: Sequence[Claim], conflicts: list[Conflict]
) -> tuple[Shortfall, ...]:
    """A reader who knows that the old text is among the sources must hear why it is absent."""
    cited = {c.source_id for claim in claims for c in claim.citations}
    cited |= {c.source_id for x in conflicts for side in x.sides for c in side.citations}
    names = {passage.source_id: passage.edition.card.name for passage in passages}
    old = {p.source_id: p.successor for p in passages if p.source_id not in cited}
    return tuple(
        Shortfall("left_out", names[id_], failure("file.superseded", name=names[new]))
        for id_, new in old.items()
        if new in cited
    )


async def _passages(request: VerifyRequest, loader: SourceLoader) -> list[Passage]:
    """By sub-question, in the Searcher's order. A quote that its snapshot lacks is no evidence."""
    editions = {card.id: Edition(await loader.source(card.id)) for card in request.sources}
    newest = successors(list(editions.values()))
    place = {part.id: at for at, part in enumerate(request.plan.sub_questions)}
    sound = [c for c in request.candidates if c.sub_question_id in place and holds(c, editions)]
    sound.sort(key=lambda candidate: place[candidate.sub_question_id])
    sources = [candidate.citations[0].source_id for candidate in sound]
    return [
        Passage(candidate, editions[source], newest.get(source, ""))
        for candidate, source in zip(sound, sources, strict=True)
    ]


def _once_each(passages: list[Passage]) -> list[Passage]:
    """A later search finds a passage again. Claims come before reserves."""
    first: dict[tuple[str, str], Passage] = {}
    for passage in sorted(passages, key=lambda passage: passage.candidate.reserve):
        first.setdefault((passage.source_id, passage.text), passage)
    return list(first.values())


def _entries(passages: list[Passage], asked: Asked, cells: set[str]) -> list[_Entry]:
    entries: list[_Entry] = []
    worded: dict[tuple[str, str], list[_Entry]] = defaultdict(list)
    for passage in passages:
        if passage.candidate.reserve:
            continue
        quoted = _current_form(passage, passages, asked)
        cell = passage.candidate.answer * (passage.candidate.sub_question_id in cells)
        alike = worded[quoted.plain, cell]
        entry = next((each for each in alike if _one_claim(each.quoted, quoted)), None)
        if entry is None:
            entries.append(entry := _Entry(quoted, cell=cell))
            alike.append(entry)
        entry.found.append(passage)
    return entries


def _current_form(passage: Passage, passages: list[Passage], asked: Asked) -> Passage:
    """An unchanged provision is quoted from the text in force, unless the old one is asked for."""
    if not passage.successor or asked.is_about(passage.edition.date):
        return passage
    current = (p for p in passages if p.succeeds(passage) and restates(passage, p))
    return next(current, passage)


def _one_claim(one: Passage, other: Passage) -> bool:
    """Two provinces can report in the same words, and those are two facts."""
    if one.plain != other.plain or one.successor != other.successor:
        return False
    return one.source_id == other.source_id or same_setting(one, other)


def _linked(conflict: Conflict, entries: list[_Entry]) -> Conflict:
    ids = {(e.quoted.candidate.text, bool(e.quoted.successor)): e.id for e in reversed(entries)}
    sides = (replace(s, claim_id=ids.get((s.text, s.superseded), "")) for s in conflict.sides)
    return replace(conflict, sides=tuple(sides))


def _claim(
    entry: _Entry, confirming: Passage | None, contested: dict[str, str], conflicts: list[Conflict]
) -> Claim:
    quoted = entry.quoted
    standing: Standing = "confirmed" if confirming else "unverified"
    if quoted.candidate.text in contested and not quoted.successor:
        standing = "disputed"
    copies = [p for p in entry.found if p.successor == quoted.successor]
    cited = [quoted, *([confirming] if confirming else []), *copies]
    sided = [c for c in conflicts if any(side.claim_id == entry.id for side in c.sides)]
    return Claim(
        id=entry.id,
        sub_question_ids=tuple(dict.fromkeys(p.candidate.sub_question_id for p in entry.found)),
        text=quoted.candidate.text,
        citations=tuple(dict.fromkeys(c for p in cited for c in p.candidate.citations)),
        standing=standing,
        relevance=max(p.candidate.relevance for p in entry.found),
        superseded_by=quoted.successor,
        conflict_id=contested.get(quoted.candidate.text) or (sided[0].id if sided else ""),
        context=quoted.candidate.context,
        answer=quoted.candidate.answer,
        part=quoted.candidate.part,
        amendment=quoted.candidate.amendment,
        corrects=quoted.candidate.corrects,
        calculation=quoted.candidate.calculation,
    )
