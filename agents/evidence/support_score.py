"""Weighs the model's reading together with what the claim and its evidence have in common.

An entailment model says "neutral" for most true paraphrases of a long page, and "contradiction"
for many excerpts that merely leave something out. The weights correct for both.
"""

import json
import math
from functools import cache
from pathlib import Path

from factdesk.agents.evidence.evidence import Evidence
from factdesk.agents.evidence.reading import SAME_ROOT
from factdesk.agents.evidence.rules import Question
from factdesk.agents.evidence.wording import latin_names
from factdesk.agents.models.client import Entailment
from factdesk.agents.text.terms import terms
from factdesk.contracts.language import count_words

WEIGHTS = Path(__file__).with_name("weights.json")  # written by benchmarks/fit_checker.py

Features = dict[str, float]


@cache
def _weights() -> dict[str, Features]:
    return dict(json.loads(WEIGHTS.read_text(encoding="utf-8")))


def _logit(chance: float) -> float:
    return math.log(max(chance, 1e-4) / max(1 - chance, 1e-4))


def absent_names(evidence: Evidence) -> list[str]:
    """The claim's names that are nowhere in the sources of its evidence."""
    return [
        name
        for name in dict.fromkeys(latin_names(evidence.wanted.text))
        if not all(any(r.has(term) for r in evidence.readings) for term in terms(name))
    ]


def features_of(question: Question, scores: Entailment) -> Features:
    evidence = question.evidence
    wanted = evidence.wanted.terms
    roots = {term[:SAME_ROOT] for term in terms(question.premise)}
    whole = sum(reading.words for reading in evidence.readings)
    unread = max(1 - count_words(question.premise) / (whole + 1), 0)
    return {
        "bias": 1,
        "entails": _logit(scores.entails),
        "contradicts": _logit(scores.contradicts),
        "words_in_best_line": len(wanted & evidence.lines[0].terms) / (len(wanted) or 1),
        "words_in_evidence": sum(t[:SAME_ROOT] in roots for t in wanted) / (len(wanted) or 1),
        "unread": unread,
        "unread_x_contradicts": unread * _logit(scores.contradicts),
        "unread_x_absent_names": unread * math.log1p(len(absent_names(evidence))),
    }


def mixed(features: Features, weights: Features) -> float:
    return (1 + math.tanh(sum(weights[name] * value for name, value in features.items()) / 2)) / 2


def plain_chance(scores: Entailment) -> float:
    """Over a half when "entails" is the model's top label."""
    return scores.entails / (scores.entails + max(scores.neutral, scores.contradicts))


def support(question: Question, scores: Entailment, model: str) -> float:
    """The chance that the claim is supported. A model with no fitted weights speaks for itself."""
    weights = _weights().get(model)
    return mixed(features_of(question, scores), weights) if weights else plain_chance(scores)
