"""Turns the entailment model's reading of the evidence into a verdict."""

import logging
import re
from collections.abc import Sequence

from msgspec.structs import replace

from factdesk.agents.evidence.blind_spots import compares_wrongly, shifts_duty
from factdesk.agents.evidence.missing_words import absent_words, has_new_clause, lacking_words
from factdesk.agents.evidence.parts import least_covered
from factdesk.agents.evidence.premise import hypothesis_of
from factdesk.agents.evidence.reasons import reason, short
from factdesk.agents.evidence.rules import SAME_MATTER, Question, bears_on, share_held
from factdesk.agents.evidence.statement import Ruling
from factdesk.agents.evidence.support_score import absent_names, plain_chance, support
from factdesk.agents.evidence.wording import simplified
from factdesk.agents.models.client import Entailment, Models, Pair
from factdesk.agents.text.terms import terms
from factdesk.contracts.errors import FactdeskError
from factdesk.contracts.language import language_of
from factdesk.contracts.values import Language

SUPPORTED = 0.5
CONTRADICTED = 0.7
SURE = 0.75  # for a figure that stands among words which its passage does not have
MOST_WORDS_SHOWN = 8
ADDED_WORDS = 3
LONG_CLAIM_TERMS = 12
LONG_SOURCE_WORDS = 80

# A place or a person that a claim brings in, unlike the "American" of "an American author".
_INVOLVED = re.compile(r"\b(?:in|at|by|from|to|with|near|for) (?:the )?([A-Z][a-z]+)\b")

log = logging.getLogger(__name__)


def use_for(question: Question) -> str:
    english = question.evidence.same_language and language_of(question.statement.text) == "en"
    return "entail_en" if english else "entail_multi"


def pairs_for(question: Question) -> list[Pair]:
    whole = (question.premise, hypothesis_of(question.evidence))
    apart = [
        pair for pair in question.changed_clauses if pair[1] != question.statement.text.strip()
    ]
    return [(simplified(premise), simplified(claim)) for premise, claim in (whole, *apart)]


async def weigh(questions: Sequence[Question], models: Models) -> list[Ruling]:
    rulings: dict[int, Ruling] = {}
    for use in sorted(set(map(use_for, questions))):
        asked = {at: pairs_for(each) for at, each in enumerate(questions) if use_for(each) == use}
        try:
            scores = iter(await models.entail(use, [p for pairs in asked.values() for p in pairs]))
        except FactdeskError as error:
            languages = {at: questions[at].statement.language for at in asked}
            failed = {language: unchecked(language, error) for language in set(languages.values())}
            rulings |= {at: failed[language] for at, language in languages.items()}
            continue
        for at, pairs in asked.items():
            own = [next(scores) for _ in pairs]
            ruling = _verdict(questions[at], own, _chance(questions[at], own, models.name_of(use)))
            rulings[at] = _with_lacking(questions[at], ruling)
    return [rulings[at] for at in range(len(questions))]


def unchecked(language: Language, error: FactdeskError) -> Ruling:
    log.warning("a sentence could not be checked: %s", error)
    return Ruling("unknown", reason("model_failed", language, detail=error), incomplete=True)


def _chance(question: Question, scores: list[Entailment], model: str) -> float:
    if not question.evidence.same_language:
        return scores[0].entails
    mixed = support(question, scores[0], model) if is_loose(question) else 1
    return min(mixed, ceiling(question, scores))


def is_loose(question: Question) -> bool:
    """Whether its evidence is bare text, the only kind for which shared words were shown to help.

    A report or a transcript says nearly the same of many things, and a cited passage is where the
    words were taken from. There a close match proves nothing.
    """
    readings = question.evidence.readings
    structured = any(r.title or r.contexts.subject or r.speakers for r in readings)
    return not (structured or question.statement.only_cited)


def ceiling(question: Question, scores: list[Entailment]) -> float:
    """Shared words prove nothing about a changed or added one: there the model must agree."""
    whole, *clauses = scores
    if adds_words(question) or whole.contradicts >= CONTRADICTED:
        return 0
    if _blind_spot(question) or (whole.entails < SURE and _renames_figure(question)):
        return 0
    involved = set(_INVOLVED.findall(question.statement.text))
    altered = question.alters_copy or involved.intersection(absent_names(question.evidence))
    strict = altered or not is_loose(question)
    return min([plain_chance(whole) if strict else 1, *map(plain_chance, clauses)])


def _blind_spot(question: Question) -> str:
    """The key of its reason."""
    if shifts_duty(question.evidence, strictly=question.statement.only_cited):
        return "other_holder"
    return "compares_wrongly" if compares_wrongly(question.evidence) else ""


def _renames_figure(question: Question) -> bool:
    """A model leans to "entails" for the same figure, even if a wage has become a subsidy."""
    evidence = question.evidence
    return not is_loose(question) and bool(evidence.stated and lacking_words(evidence))


def adds_words(question: Question) -> bool:
    """Entailment models overlook an addition to a long sentence. Words new to the source show it.

    A short claim, or one on a line or two of evidence, is a paraphrase more often than not.
    """
    evidence = question.evidence
    is_long = sum(reading.words for reading in evidence.readings) >= LONG_SOURCE_WORDS
    if not (is_long and evidence.same_language):
        return False
    if use_for(question) != "entail_en":  # a long Chinese text has nearly every word somewhere
        return not is_loose(question) and has_new_clause(evidence)
    return (
        len(evidence.wanted.words) >= LONG_CLAIM_TERMS
        and len(absent_words(evidence)) >= ADDED_WORDS
    )


def _verdict(question: Question, scores: list[Entailment], chance: float) -> Ruling:
    evidence, language = question.evidence, question.statement.language
    related = bears_on(evidence)
    if chance >= SUPPORTED and (related or all(r.is_short for r in evidence.readings)):
        key = "follows" if len(evidence.readings) == 1 else "follows_from_several"
        key = key if plain_chance(scores[0]) >= SUPPORTED else "by_shared_words"
        why = reason("worked_out" if evidence.sums else key, language)
        return Ruling("supported", why, evidence.spans, basis="one_reader")
    if not related:
        return Ruling("unknown", reason("nothing_found", language))
    # These models also call a passage on another matter a contradiction.
    if max(each.contradicts for each in scores) >= CONTRADICTED:
        return Ruling("reject", reason("contradicted", language), evidence.spans)
    if evidence.same_language and (key := _blind_spot(question)):
        return Ruling("narrow", reason(key, language), evidence.spans)
    if plain_chance(scores[0]) >= SUPPORTED and adds_words(question):
        return Ruling("narrow", reason("adds", language), evidence.spans)
    held = set(terms(question.premise))
    covered = evidence.same_language and share_held(evidence.wanted, held) >= SAME_MATTER
    if covered and (part := least_covered(question.statement.text, held)):
        return Ruling("narrow", reason("part_missing", language, short(part)), evidence.spans)
    return Ruling("unknown", reason("not_shown", language) + question.caveat, evidence.spans)


def _with_lacking(question: Question, ruling: Ruling) -> Ruling:
    evidence = question.evidence
    lacking = lacking_words(evidence) if ruling.spans and evidence.same_language else []
    return replace(ruling, lacking=tuple(lacking[:MOST_WORDS_SHOWN]), read=evidence.spans)
