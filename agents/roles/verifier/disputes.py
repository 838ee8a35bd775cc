"""Finds the passages that give different answers to one need."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations

from factdesk.agents.evidence.conflict import (
    Clash,
    clashes_among,
    clashes_between,
    is_borne_out,
    revisions_between,
)
from factdesk.agents.evidence.conflict_facts import Fact, Said
from factdesk.agents.models.client import Models
from factdesk.agents.reading.overlap import likeness, share
from factdesk.agents.roles.verifier.answers import ALIKE, Answer, mentions, rival, same
from factdesk.agents.roles.verifier.asked import Asked
from factdesk.agents.roles.verifier.namesakes import are_on_other_subjects
from factdesk.agents.roles.verifier.passages import Passage
from factdesk.agents.roles.verifier.reading import read_answers
from factdesk.agents.roles.verifier.reading_zh import is_its_answer, proposed_answers
from factdesk.agents.roles.verifier.scope import Scope
from factdesk.agents.text.quantity_agreement import agree

SURE = 3.0  # the logit by which an answer must beat "no answer" to raise a conflict
POSSIBLE = -5.0  # enough for a figure of the kind asked for, or where two sentences are alike
FURTHER = 0.0  # enough to be shown beside a conflict that others have raised
ON_TOPIC = 0.3  # the share of the question's terms that a reserve's source must have

MOST_READ = 12  # passages, for one need
MOST_TRIALS = 3  # clashes put to the entailment model, for one need
MOST_ANSWERS_TRIED = 6  # Chinese ones, for one need

Rivals = tuple[Answer, Answer]


@dataclass(frozen=True)
class Dispute:
    """Each side is the passages that give one answer, the clearest first."""

    sides: list[list[Answer]]


async def disputes_among(asked: Asked, passages: list[Passage], models: Models) -> list[Dispute]:
    """Answers to a question of fact are read first; statements are then compared as they stand."""
    passages = [p for p in passages if _on_topic(asked, p)]
    best = passages[:MOST_READ]
    scope = Scope(asked, best)
    read: list[Answer] = []
    if asked.has_one_answer and asked.language == "en":
        # The model is slow, so it reads the rest only to see which side they take.
        contested = _with_rivals(asked, best)
        if not _rules_suffice(asked, contested, scope):
            read = await _read_in_english(asked, contested, scope, models)
        if found := [pair for pair in combinations(read, 2) if _read_as_rivals(*pair, scope)]:
            everyone = await _read_in_english(asked, best, scope, models)
            return [_with_further_sides(found, everyone, scope)]
    settled = {answer.passage for answer in read if answer.sureness >= SURE}
    suspects = [
        (pair, clash)
        for pair, clash in _suspects(asked, passages)
        if not all(answer.passage in settled for answer in pair) and _bears_on(asked, pair, scope)
    ]
    rivals = await _confirmed((each for each in suspects if each[1].is_plain), models)
    if not rivals and asked.has_one_answer and asked.language == "zh":
        rivals = await _read_in_chinese(asked, best, scope, models)
    if not rivals and asked.way == "fact":
        rivals = await _confirmed(suspects, models)
    return _grouped(rivals)


def disputes_across_needs(passages: list[Passage]) -> list[Dispute]:
    """A report must not state both sides under two headings. By rule alone."""
    asked = Asked("", "all")
    scope = Scope(asked, [])
    passage_of = {passage.said: passage for passage in passages if not passage.successor}
    pairs = (_rivals(asked, c, passage_of) for c in clashes_among([*passage_of]) if c.is_plain)
    return _grouped(
        [
            (one, other)
            for one, other in pairs
            if one.passage.candidate.sub_question_id != other.passage.candidate.sub_question_id
            and _bears_on(asked, (one, other), scope)
        ]
    )


def _on_topic(asked: Asked, passage: Passage) -> bool:
    if not passage.candidate.reserve or passage.language != asked.language:
        return True
    return share(asked.terms, passage.terms | passage.edition.opening_terms) >= ON_TOPIC


def _in_force_together(one: Passage, other: Passage) -> bool:
    """A text that is no longer in force is held only against the one that replaced it."""
    return one.succeeds(other) or other.succeeds(one) or not (one.successor or other.successor)


def _contest(one: Answer, other: Answer, scope: Scope) -> bool:
    first, second = one.passage, other.passage
    if first.source_id == second.source_id or first.plain == second.plain:
        return False
    if not _in_force_together(first, second) or not rival(one, other):
        return False
    return not (mentions(first, other) or mentions(second, one)) and scope.shared(one, other)


def _with_rivals(asked: Asked, passages: list[Passage]) -> list[Passage]:
    """Those that another source could contest, whatever their answers turn out to be."""
    able = [
        passage
        for passage in passages
        if asked.kind not in ("date", "figure") or any(map(asked.could_be, passage.figures))
    ]
    contested = {
        passage
        for one, other in combinations(able, 2)
        if one.source_id != other.source_id and _in_force_together(one, other)
        if one.successor or other.successor or not are_on_other_subjects(one, other)
        for passage in (one, other)
    }
    return [passage for passage in passages if passage in contested]


def _rules_suffice(asked: Asked, passages: list[Passage], scope: Scope) -> bool:
    """Each has one figure that could be its answer, and any two agree or plainly clash."""
    figures = {passage: [*filter(asked.could_be, passage.figures)] for passage in passages}
    if asked.kind not in ("date", "figure") or any(len(own) != 1 for own in figures.values()):
        return False
    clashing = {
        frozenset(answer.passage for answer in pair)
        for pair, clash in _suspects(asked, passages)
        if clash.is_plain and _bears_on(asked, pair, scope)
    }
    return all(
        agree(figures[one][0], figures[other][0]) or {one, other} in clashing
        for one, other in combinations(passages, 2)
    )


async def _read_in_english(
    asked: Asked, passages: list[Passage], scope: Scope, models: Models
) -> list[Answer]:
    """The surest answer of each source."""
    english = [passage for passage in passages if passage.language == "en"]
    if len({passage.source_id for passage in english}) < 2:
        return []
    best: dict[str, Answer] = {}
    for answer in await read_answers(asked, english, models):
        if answer.sureness >= POSSIBLE and scope.fits(answer):
            best.setdefault(answer.passage.source_id, answer)
    return list(best.values())


def _read_as_rivals(one: Answer, other: Answer, scope: Scope) -> bool:
    sure = min(one.sureness, other.sureness) >= SURE
    alike = likeness(one.rest, other.rest) >= ALIKE
    # Two runners-up that differ in other words are mostly two near misses.
    reported = not (one.passage.candidate.reserve and other.passage.candidate.reserve)
    is_clear = alike or (
        reported and (bool(one.figures) or (sure and one.is_short and other.is_short))
    )
    return is_clear and _contest(one, other, scope)


def _with_further_sides(found: list[Rivals], answers: list[Answer], scope: Scope) -> Dispute:
    clearest = max(found, key=lambda pair: min(answer.sureness for answer in pair))
    sides = [[answer] for answer in clearest]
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


async def _read_in_chinese(
    asked: Asked, passages: list[Passage], scope: Scope, models: Models
) -> list[Rivals]:
    """Only an answer that has a rival is put to the model."""
    chinese = [passage for passage in passages if passage.language == "zh"]
    if len({passage.source_id for passage in chinese}) < 2:
        return []
    proposed = [answer for answer in proposed_answers(asked, chinese) if scope.fits(answer)]
    held: list[Answer] = []
    waiting, trials = list(proposed), 0
    while waiting and trials < MOST_ANSWERS_TRIED:
        answer = waiting.pop(0)
        rivals = held or waiting
        if not any(_contest(answer, other, scope) for other in rivals):
            continue
        trials += 1
        if await is_its_answer(answer, models):
            if held:
                agreeing = (a for a in proposed if same(a, answer) or same(a, held[0]))
                return [(held[0], answer), *((held[0], each) for each in agreeing)]
            held.append(answer)
            # A source that gives this answer anywhere does not dispute it.
            giving = {passage.source_id for passage in chinese if mentions(passage, answer)}
            waiting = [each for each in waiting if each.passage.source_id not in giving]
    return []


def _suspects(asked: Asked, passages: list[Passage]) -> Iterator[tuple[Rivals, Clash]]:
    """The likeliest first."""
    passage_of = {passage.said: passage for passage in passages}

    best = passages[:MOST_READ]
    revised = [(a, b) for a in passages if a.successor for b in passages if b.succeeds(a)]
    found = [c for old, new in revised for c in revisions_between(old.said, new.said)]
    found += clashes_among([passage.said for passage in passages if not passage.successor])
    for one, other in combinations(best, 2) if asked.kind != "open" else ():
        if one.source_id != other.source_id and not (one.successor or other.successor):
            # Words in two languages cannot be matched, so there the question alone ties them.
            alike = ALIKE if one.language == other.language else 0
            found += clashes_between(one.said, other.said, alike=alike)
    for clash in sorted(found, key=lambda clash: not clash.is_plain):
        yield _rivals(asked, clash, passage_of), clash


def _rivals(asked: Asked, clash: Clash, passage_of: dict[Said, Passage]) -> Rivals:
    def answer(fact: Fact) -> Answer:
        figures = (fact.figure,) if fact.figure else ()
        return Answer(asked, passage_of[fact.said], fact.start, fact.end, figures, force=fact.force)

    return answer(clash.one), answer(clash.other)


def _bears_on(asked: Asked, pair: Rivals, scope: Scope) -> bool:
    """Whether the two differ in what was asked, and not in something that they also say."""
    first, second = (answer.passage for answer in pair)
    if asked.kind == "open":
        wanted = not (first.candidate.reserve and second.candidate.reserve)
    else:
        wanted = all(answer.is_asked_for and scope.fits(answer) for answer in pair)
    return wanted and (first.source_id == second.source_id or scope.shared(*pair))


async def _confirmed(suspects: Iterable[tuple[Rivals, Clash]], models: Models) -> list[Rivals]:
    """One clash for each two passages."""
    kept: dict[frozenset[Passage], Rivals] = {}
    tried: set[tuple[Fact, Fact]] = set()
    for pair, clash in suspects:
        passages = frozenset(answer.passage for answer in pair)
        if passages in kept:
            continue
        if not clash.is_plain:
            if len(tried) == MOST_TRIALS or (clash.one, clash.other) in tried:
                continue
            tried.add((clash.one, clash.other))
        if await is_borne_out(clash, models):
            kept[passages] = pair
    return list(kept.values())


def _grouped(found: list[Rivals]) -> list[Dispute]:
    """Pairs that share an answer are one dispute."""
    disputes: list[Dispute] = []
    for pair in found:
        known = (d for d in disputes if any(a in side for side in d.sides for a in pair))
        dispute = next(known, None)
        if dispute is None:
            disputes.append(Dispute([[answer] for answer in pair]))
            continue
        for answer in pair:
            side = next((side for side in dispute.sides if not rival(side[0], answer)), None)
            if side is None:
                dispute.sides.append([answer])
            elif answer not in side:
                side.append(answer)
    return disputes
