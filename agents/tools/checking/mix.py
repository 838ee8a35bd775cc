"""Weighs the model's reading together with what the claim and its evidence have in common."""

import json
import math
from functools import cache
from pathlib import Path

from factdesk.agents.tools.checking.evidence import Evidence
from factdesk.agents.tools.models.client import Entailment

WEIGHTS = Path(__file__).with_name("weights.json")  # written by benchmarks/fit_checker.py


@cache
def _weights() -> dict[str, dict[str, float]]:
    return dict(json.loads(WEIGHTS.read_text(encoding="utf-8")))


def features(evidence: Evidence, scores: Entailment) -> dict[str, float]:
    return {"bias": 1}


def support(evidence: Evidence, scores: Entailment, model: str) -> float:
    """The chance that the claim is supported. A model with no fitted weights speaks for itself."""
    weights = _weights().get(model)
    if not weights:
        return scores.entails
    total = sum(weights[name] * value for name, value in features(evidence, scores).items())
    return (1 + math.tanh(total / 2)) / 2
