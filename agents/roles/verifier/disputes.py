"""Finds the passages that give different answers to one sub-question."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations

from factdesk.agents.models.client import Models
from factdesk.agents.reading.overlap import likeness, share
from factdesk.agents.roles.verifier.answers import Answer, mentions, rival, same
from factdesk.agents.roles.verifier.asked import Asked
from factdesk.agents.roles.verifier.clashes import ALIKE, Clash, clashes_between, is_borne_out
from factdesk.agents.roles.verifier.passages import Passage
from factdesk.agents.roles.verifier.reading import read_answers
from factdesk.agents.roles.verifier.scope import Scope

SURE = 3.0  # the logit by which an answer must beat "no answer" to raise a conflict
POSSIBLE = -5.0  # enough for a figure of the kind asked for, or where two sentences are alike
FURTHER = 0.0  # enough to be shown beside a conflict that others have raised
ON_TOPIC = 0.3  # the share of the question's terms that a reserve's source must have

MOST_PASSAGES = 12
MOST_TRIALS = 3  # clashes put to the entailment model


@dataclass(frozen=True)
class Dispute:
    """Each side is the passages that give one answer, the clearest first."""

    sides: list[list[Answer]]


async def disputes_among(asked: Asked, passages: list[Passage], models: Models) -> list[Dispute]:
    passages = [p for p in passages if _on_topic(asked, p)][:MOST_PASSAGES]
    pairs = [(a, b) for a, b in combinations(passages, 2) if _may_dispute(a, b)]
    if not pairs:
        return []
    scope = Scope(asked, passages)
    english = [p for p in passages if p.language == asked.language == "en"]
    is_factual = asked.kind not in ("open", "yes_no")
    answers = []
    if is_factual and len({passage.source_id for passage in english}) > 1:
        answers = await read_answers(asked, english, models)
        answers = _best_of_each_source(a for a in answers if scope.fits(a))
    found = [Clash(a, b) for a, b in combinations(answers, 2) if _read_as_rivals(a, b, scope)]
    if found:
        return [_with_further_sides(found, answers, scope)]
    return _grouped(await _confirmed(_proposed(asked, pairs, answers, scope), models))


def _on_topic(asked: Asked, passage: Passage) -> bool:
    if not passage.candidate.reserve or passage.language != asked.language:
        return True
    return share(asked.terms, passage.terms | passage.edition.opening_terms) >= ON_TOPIC


def _best_of_each_source(surest_first: Iterable[Answer]) -> list[Answer]:
    best: dict[str, Answer] = {}
    for answer in surest_first:
        if answer.sureness >= POSSIBLE:
            best.setdefault(answer.passage.source_id, answer)
    return list(best.values())


def _may_dispute(one: Passage, other: Passage) -> bool:
    """A text that is no longer in force is held only against the one that replaced it."""
    if one.source_id == other.source_id or one.plain == other.plain:
        return False
    return one.succeeds(other) or other.succeeds(one) or not (one.successor or other.successor)


def _contest(one: Answer, other: Answer, scope: Scope) -> bool:
    if not _may_dispute(one.passage, other.passage) or not rival(one, other):
        return False
    if mentions(one.passage, other) or mentions(other.passage, one):
        return False
    return scope.shared(one, other)


def _read_as_rivals(one: Answer, other: Answer, scope: Scope) -> bool:
    sure = min(one.sureness, other.sureness) >= SURE
    alike = likeness(one.rest, other.rest) >= ALIKE
    is_clear = alike or bool(one.figures) or (sure and one.is_short and other.is_short)
    return is_clear and _contest(one, other, scope)


def _with_further_sides(found: list[Clash], answers: list[Answer], scope: Scope) -> Dispute:
    clearest = max(found, key=lambda clash: min(clash.one.sureness, clash.other.sureness))
    sides = [[clearest.one], [clearest.other]]
    for answer in answers:
        if any(answer.passage is side[0].passage for side in sides):
            continue
        if side := next((side for side in sides if same(side[0], answer)), None):
            side.append(answer)
        elif _is_another_side(answer, [side[0] for side in sides], scope):
            sides.append([answer])
    return Dispute(sides)


def _is_another_side(answer: Answer, others: list[Answer], scope: Scope) -> bool:
    is_clear = answer.sureness >= FURTHER or bool(answer.figures)
    is_new = all(rival(other, answer) and scope.shared(other, answer) for other in others)
    return is_clear and is_new and any(_contest(other, answer, scope) for other in others)


def _proposed(
    asked: Asked, pairs: list[tuple[Passage, Passage]], answers: list[Answer], scope: Scope
) -> list[Clash]:
    read = {answer.passage for answer in answers if answer.sureness >= SURE}
    clashes = [
        clash
        for one, other in pairs
        if not (one in read and other in read)  # the model has compared those
        for clash in clashes_between(asked, one, other)
        if scope.fits(clash.one)
        and scope.fits(clash.other)
        and scope.shared(clash.one, clash.other)
    ]
    return sorted(clashes, key=lambda clash: -clash.likeness)


async def _confirmed(proposed: list[Clash], models: Models) -> list[Clash]:
    kept: list[Clash] = []
    trials = 0
    for clash in proposed:
        one, other = clash.one.passage, clash.other.passage
        if any({one, other} == {k.one.passage, k.other.passage} for k in kept):
            continue
        # A revision changes other words too, so there it is enough that the provision is the same.
        revised = (one.succeeds(other) or other.succeeds(one)) and (
            min(clash.likeness, likeness(one.text, other.text)) >= ALIKE
        )
        if not revised and not clash.is_plain:
            trials += 1
            if trials > MOST_TRIALS or not await is_borne_out(clash, models):
                continue
        kept.append(clash)
    return kept


def _grouped(clashes: list[Clash]) -> list[Dispute]:
    """Clashes that share an answer are one dispute."""
    disputes: list[Dispute] = []
    for clash in clashes:
        pair = (clash.one, clash.other)
        known = (d for d in disputes if any(a in side for side in d.sides for a in pair))
        dispute = next(known, None)
        if dispute is None:
            disputes.append(Dispute([[clash.one], [clash.other]]))
            continue
        for answer in pair:
            side = next((side for side in dispute.sides if not rival(side[0], answer)), None)
            if side is None:
                dispute.sides.append([answer])
            elif answer not in side:
                side.append(answer)
    return disputes
