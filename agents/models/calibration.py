"""Puts another model's scores on the default model's scale, where the thresholds were set.

Both have scored the same few questions against passages that answer, come near, or are unrelated.
A score is mapped to the default's score of the same rank, so a model keeps its own order.
`python -m benchmarks.calibration --write` stores the defaults' scores.
"""

import json
import logging
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib import resources
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from factdesk.agents.models.spec import QUERY, Model, Pair, Scores
from factdesk.contracts.errors import SetupNeeded

log = logging.getLogger(__name__)

KNOTS = 7
LEAST_AGREEMENT = 0.7  # of ranks, below which a model is taken not to read a language
DEFAULT_SCORES = "calibration_scores.json"


@dataclass(frozen=True)
class Scale:
    """A rising line through the knots. Past the last ones it keeps their overall slope."""

    theirs: tuple[float, ...] = (0, 1)
    ours: tuple[float, ...] = (0, 1)
    limit: float = np.inf

    def __call__(self, scores: ArrayLike) -> Scores:
        given = np.asarray(scores, np.float32)
        if self.theirs == self.ours:
            return given
        slope = (self.ours[-1] - self.ours[0]) / (self.theirs[-1] - self.theirs[0])
        beyond = given - given.clip(self.theirs[0], self.theirs[-1])
        mapped = np.interp(given, self.theirs, self.ours) + slope * beyond
        return np.asarray(mapped.clip(-self.limit, self.limit), np.float32)


@cache
def sample(use: str) -> dict[str, list[Pair]]:
    """The pairs of each language that the use serves."""
    topics = tomllib.loads(_data("calibration.toml"))
    pairs: dict[str, list[Pair]] = {}
    for language in ["en"] if use.endswith("_en") else topics:
        rows = topics[language]["topics"]
        pairs[language] = [
            (question, passage)
            for at, (question, *own) in enumerate(rows)
            for passage in (*own, rows[at - 1][1], rows[at - 5][2])
        ]
    return pairs


def inputs(use: str) -> list[Pair]:
    """What the model is given for `sample`."""
    pairs = list(chain(*sample(use).values()))
    if use != "embed":
        return pairs
    return [each for question, passage in pairs for each in ((question, QUERY), (passage, ""))]


def scores_of(use: str, rows: Scores) -> dict[str, Scores]:
    """From the model's rows for `inputs`, the number that thresholds are held against."""
    if use == "embed":
        scores = (rows[::2] * rows[1::2]).sum(axis=1)
    else:
        scores = rows[:, 2] - rows[:, 3] if use == "answer_en" else rows[:, 0]
    ends = np.cumsum([len(pairs) for pairs in sample(use).values()])
    return dict(zip(sample(use), np.split(scores, ends[:-1]), strict=True))


def scale_for(use: str, rows: Scores) -> Scale:
    theirs, ours = scores_of(use, rows), json.loads(_data(DEFAULT_SCORES))[use]
    if not all(np.isfinite(scores).all() for scores in theirs.values()):
        raise _unusable(use)
    # What a model makes of a language that it cannot read would bend the scale for the other.
    read = [each for each in theirs if _agreement(theirs[each], ours[each]) >= LEAST_AGREEMENT]
    for language in sorted(theirs.keys() - read):
        log.warning("the model for %s ranks texts in the language %r poorly", use, language)
    own, usual = (
        _knots(np.concatenate([scores[language] for language in read or theirs]))
        for scores in (theirs, ours)
    )
    own, places = np.unique(own, return_inverse=True)  # a model may give many pairs one score
    if len(own) < 2:
        raise _unusable(use)
    usual = np.bincount(places, usual) / np.bincount(places)
    return Scale(tuple(own), tuple(usual), 1 if use == "embed" else np.inf)


class Calibrated:
    """A reranker whose logits, or an answer model whose sureness, is on the default's scale."""

    def __init__(self, model: Model, use: str) -> None:
        self.model, self.batch, self._use = model, model.batch, use
        pairs = inputs(use)
        batches = (pairs[at : at + model.batch] for at in range(0, len(pairs), model.batch))
        self._scale = scale_for(use, np.stack([row for b in batches for row in model.run(b)]))

    def run(self, pairs: Sequence[Pair]) -> list[Scores]:
        rows = np.stack(self.model.run(pairs))
        if self._use != "answer_en":
            return list(self._scale(rows))
        rows[:, 2] = rows[:, 3] + self._scale(rows[:, 2] - rows[:, 3])
        return list(rows)


def _knots(scores: Scores) -> Any:
    return np.array([part.mean() for part in np.array_split(np.sort(scores), KNOTS)])


def _agreement(first: ArrayLike, second: ArrayLike) -> float:
    one, other = (np.argsort(np.argsort(scores)) for scores in (first, second))
    return float(np.corrcoef(one, other)[0, 1])


def _unusable(use: str) -> SetupNeeded:
    told = f"the model for {use} does not tell passages that answer from those that do not"
    return SetupNeeded(told, code="model_broken")


def _data(name: str) -> str:
    return (resources.files(__package__) / name).read_text(encoding="utf-8")
