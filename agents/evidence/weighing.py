"""Turns the model's reading of the evidence into a verdict, with the judge where it is unsure."""

import asyncio
import re
from collections.abc import Sequence

from msgspec.structs import replace

from factdesk.agents.evidence.judge import Judge
from factdesk.agents.evidence.mix import absent_names, plain_chance, support
from factdesk.agents.evidence.parts import least_covered
from factdesk.agents.evidence.reasons import reason, short
from factdesk.agents.evidence.rules import BEARS_ON, SAME_MATTER, Question, share_held
from factdesk.agents.evidence.statement import Ruling
from factdesk.agents.evidence.wording import simplified
from factdesk.agents.models.client import Entailment, Models, Pair
from factdesk.agents.text.terms import terms
from factdesk.contracts.errors import FactdeskError
from factdesk.contracts.language import language_of
from factdesk.contracts.values import Language

SUPPORTED = 0.5
UNSURE = (0.25, 0.75)
CONTRADICTED = 0.7
JUDGED_AT_ONCE = 4

# A place or a person that a claim brings in, unlike the "American" of "an American author".
_INVOLVED = re.compile(r"\b(?:in|at|by|from|to|with|near|for) (?:the )?([A-Z][a-z]+)\b")


def use_for(question: Question) -> str:
    english = question.same_language and language_of(question.statement.text) == "en"
    return "entail_en" if english else "entail_multi"


def pairs_for(question: Question) -> list[Pair]:
    whole = (question.evidence.premise, question.statement.text)
    apart = [pair for pair in question.changed_clauses if pair[1] != whole[1].strip()]
    return [(simplified(premise), simplified(claim)) for premise, claim in (whole, *apart)]


async def weigh(questions: Sequence[Question], models: Models, judge: Judge | None) -> list[Ruling]:
    rulings: dict[int, Ruling] = {}
    unsure = []
    for use in sorted(set(map(use_for, questions))):
        asked = {at: pairs_for(each) for at, each in enumerate(questions) if use_for(each) == use}
        try:
            scores = iter(await models.entail(use, [p for pairs in asked.values() for p in pairs]))
        except FactdeskError as error:
            rulings |= {at: unchecked(questions[at].statement.language, error) for at in asked}
            continue
        for at, pairs in asked.items():
            own = [next(scores) for _ in pairs]
            chance = _chance(questions[at], own, models.name_of(use))
            rulings[at] = _verdict(questions[at], own, chance)
            if UNSURE[0] <= chance <= UNSURE[1]:
                unsure.append(at)
    if judge:
        bench = _Bench(judge)
        second = await asyncio.gather(*(bench.ask(questions[at], rulings[at]) for at in unsure))
        rulings.update(zip(unsure, second, strict=True))
    return [rulings[at] for at in range(len(questions))]


def unchecked(language: Language, error: FactdeskError) -> Ruling:
    return Ruling("unknown", reason("model_failed", language, error), incomplete=True)


def _chance(question: Question, scores: list[Entailment], model: str) -> float:
    if not question.same_language:
        return plain_chance(scores[0])
    return min(support(question.evidence, scores[0], model), ceiling(question, scores))


def ceiling(question: Question, scores: list[Entailment]) -> float:
    """Shared words prove nothing about a changed or added one: there the model must agree."""
    whole, *clauses = scores
    involved = set(_INVOLVED.findall(question.statement.text))
    altered = question.alters_copy or involved.intersection(absent_names(question.evidence))
    return min([plain_chance(whole) if altered else 1, *map(plain_chance, clauses)])


def _verdict(question: Question, scores: list[Entailment], chance: float) -> Ruling:
    evidence, language = question.evidence, question.statement.language
    if chance >= SUPPORTED:
        key = "follows" if len(evidence.readings) == 1 else "follows_from_several"
        inferred = plain_chance(scores[0]) < SUPPORTED
        return Ruling(
            "supported", reason("probably" if inferred else key, language), evidence.spans
        )
    held = set(terms(evidence.premise))
    share = share_held(evidence.wanted, held) if question.same_language else BEARS_ON
    # These models also call a passage on another matter a contradiction.
    if share >= BEARS_ON and max(each.contradicts for each in scores) >= CONTRADICTED:
        return Ruling("reject", reason("contradicted", language), evidence.spans)
    if share >= SAME_MATTER and (part := least_covered(question.statement.text, held)):
        return Ruling("narrow", reason("part_missing", language, short(part)), evidence.spans)
    return Ruling("unknown", reason("not_shown", language) + question.caveat, evidence.spans)


class _Bench:
    """Gives up on a judge that keeps failing, so that a long draft does not wait for each try."""

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._turns = asyncio.Semaphore(JUDGED_AT_ONCE)
        self._failures: list[FactdeskError] = []

    async def ask(self, question: Question, local: Ruling) -> Ruling:
        claim, language = question.statement.text, question.statement.language
        async with self._turns:
            if len(self._failures) < JUDGED_AT_ONCE:
                try:
                    opinion = await self._judge.decide(claim, question.evidence.premise, language)
                except FactdeskError as error:
                    self._failures.append(error)
                else:
                    self._failures.clear()
                    why = reason("judged", language, opinion.reason or opinion.verdict)
                    return Ruling(opinion.verdict, why, local.spans)
            told = local.reason + reason("judge_failed", language, self._failures[-1])
            return replace(local, reason=told, incomplete=True)
