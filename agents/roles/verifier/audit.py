"""What a language model's reading may change in what the rules verified. No I/O.

It can add caution freely: mark a need as open, or raise a conflict. It may also set a conflict
aside, so that the report can answer. Then both sides stay on record, and a person must confirm it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from factdesk.agents.llm.passages import described
from factdesk.agents.reading.overlap import plain
from factdesk.contracts.claims import Candidate, Claim, Conflict, Side
from factdesk.contracts.phrases import Phrases
from factdesk.contracts.values import Value, one_line, short_id
from factdesk.contracts.work import Verified, VerifyRequest

MOST_PASSAGES = 5  # shown for one need
MOST_RIVALS = 2  # other sources that a need's first claim is held against
LONGEST_WORDS = 60  # characters

Shown = dict[str, str]  # a passage, as the model sees it


class Opinion(Value, frozen=True):
    verdict: Literal["yes", "partly", "no", "disagree", "compatible"]
    words: tuple[str, ...] = ()


@dataclass(eq=False)
class Item:
    """One thing to judge: whether passages answer a need, or whether two of them disagree."""

    kind: Literal["need", "pair"]
    asked: str
    passages: list[Shown]
    need_id: str = ""
    claims: Sequence[Claim] = ()
    conflict: Conflict | None = None  # where the rules found one
    answers: Sequence[str] = field(default=())  # over which they found it


def items_in(
    request: VerifyRequest, verified: Verified, answers: Mapping[str, Sequence[str]]
) -> Iterator[Item]:
    """The conflicts first. `answers` has the words in dispute, by each conflict's id."""
    cards = {card.id: card for card in request.sources}
    needs = {need.id: need for need in request.plan.sub_questions}
    found = {(c.text, c.citations[0].source_id): c for c in request.candidates}

    def shown(passage: Claim | Candidate) -> Shown:
        return described(passage, cards[passage.citations[0].source_id])

    for x in verified.conflicts:
        if x.needs_person and len(x.sides) == 2:
            sides = [shown(found[side.text, side.citations[0].source_id]) for side in x.sides]
            yield Item(
                "pair", needs[x.sub_question_id].text, sides, conflict=x, answers=answers[x.id]
            )
    disputed = {conflict.sub_question_id for conflict in verified.conflicts}
    own: dict[str, list[Claim]] = {id_: [] for id_ in needs}
    for claim in verified.claims:
        for id_ in claim.sub_question_ids:
            own[id_].append(claim)
    for id_, claims in own.items():
        is_settled = id_ in disputed or any(map(_is_codes_work, claims))
        if claims and needs[id_].way == "fact" and not is_settled:
            best, text = claims[:MOST_PASSAGES], needs[id_].text
            yield Item("need", text, [*map(shown, best)], id_, best)
            for rival in _rivals(claims):
                yield Item("pair", text, [shown(claims[0]), shown(rival)], id_, (claims[0], rival))


def _is_codes_work(claim: Claim) -> bool:
    return bool(claim.calculation or claim.amendment or claim.corrects or claim.conflict_id)


def _rivals(claims: Sequence[Claim]) -> list[Claim]:
    """The first claim of each other source, unless that source is known to agree."""
    agreeing = {citation.source_id for citation in claims[0].citations}
    firsts: dict[str, Claim] = {}
    for claim in (each for each in claims if not each.superseded_by):
        firsts.setdefault(claim.citations[0].source_id, claim)
    others = [claim for source, claim in firsts.items() if source not in agreeing]
    return [] if claims[0].superseded_by else others[:MOST_RIVALS]


def audited(
    request: VerifyRequest, verified: Verified, opinions: Mapping[Item, Opinion], model: str
) -> Verified:
    say = Phrases("verifier", request.task.report_language)
    for item, opinion in opinions.items():
        words = [one_line(each) for each in opinion.words]
        if item.conflict and opinion.verdict == "compatible" and _set_apart(item, words):
            why = say.join("space", (item.conflict.reason, say("set_aside", *words, model=model)))
            verified = _without(verified, replace(item.conflict, reason=why))
        elif not item.conflict and opinion.verdict == "disagree" and _are_own(item, words, "text"):
            verified = _with_conflict(verified, item, say("read_as_differing", *words, model=model))
    disputed = {conflict.sub_question_id for conflict in verified.conflicts}
    for item, opinion in opinions.items():
        if opinion.verdict in ("partly", "no") and item.need_id not in disputed:
            verified = _left_open(request, verified, item, opinion.verdict == "no", model)
    return verified


def _are_own(item: Item, words: Sequence[str], *fields: str) -> bool:
    """Whether each passage has its words, and the other has not."""
    held = [plain(" ".join(each.get(name, "") for name in fields)) for each in item.passages]
    return len(words) == 2 and all(
        len(own) <= LONGEST_WORDS and plain(own) in held[at] and plain(own) not in held[1 - at]
        for at, own in enumerate(words)
    )


def _set_apart(item: Item, words: Sequence[str]) -> bool:
    """Not by their sources' names, nor by the very answers that differ."""
    are_answers = any(
        plain(own) in plain(answer) or plain(answer) in plain(own)
        for own in words
        for answer in item.answers
    )
    return _are_own(item, words, "text", "about", "years", "follows") and not are_answers


def _without(verified: Verified, conflict: Conflict) -> Verified:
    conflicts = tuple(each for each in verified.conflicts if each.id != conflict.id)
    others = {side.text: each.id for each in conflicts if each.needs_person for side in each.sides}

    def freed(claim: Claim) -> Claim:
        if claim.conflict_id != conflict.id:
            return claim
        other = others.get(claim.text, "")
        return replace(claim, standing=claim.standing if other else "unverified", conflict_id=other)

    claims = tuple(map(freed, verified.claims))
    aside = (*verified.set_aside, conflict)
    return replace(verified, claims=claims, conflicts=conflicts, set_aside=aside)


def _with_conflict(verified: Verified, item: Item, reason: str) -> Verified:
    sides = tuple(Side(claim.text, claim.citations, claim.id) for claim in item.claims)
    ids = {side.claim_id for side in sides}
    if any(claim.conflict_id for claim in verified.claims if claim.id in ids):
        return verified
    conflict = Conflict(short_id("x", sorted(s.text for s in sides)), item.need_id, sides, reason)
    claims = (
        replace(claim, standing="disputed", conflict_id=conflict.id) if claim.id in ids else claim
        for claim in verified.claims
    )
    return replace(verified, claims=tuple(claims), conflicts=(*verified.conflicts, conflict))


def _left_open(
    request: VerifyRequest, verified: Verified, item: Item, wholly: bool, model: str
) -> Verified:
    """Passages that answer nothing are still shown, as related ones."""
    need = item.need_id
    passed_over = {c.id for c in item.claims if wholly}
    passed_over -= {claim.id for claim in verified.claims if claim.conflict_id}
    kept = (
        replace(c, sub_question_ids=tuple(id_ for id_ in c.sub_question_ids if id_ != need))
        if c.id in passed_over
        else c
        for c in verified.claims
    )
    claims = tuple(claim for claim in kept if claim.sub_question_ids)
    texts = {claim.text for claim in item.claims if claim.id in passed_over}
    near = (
        replace(each, reserve=True, related=True)
        for each in request.candidates
        if each.sub_question_id == need and each.text in texts
    )
    has_any = any(need in claim.sub_question_ids for claim in claims)
    coverage = (
        replace(each, state="thin" if has_any else "unanswered", judged_by=model)
        if each.sub_question_id == need
        else each
        for each in verified.coverage
    )
    related = (*verified.related, *near)
    return replace(verified, claims=claims, coverage=tuple(coverage), related=related)
