"""Turns an encoder's output for a pair into a relevance, three probabilities or a span."""

from collections.abc import Sequence

import numpy as np

from factdesk.agents.models.spec import Encoder, Job, Output, Pair, Scores

MAX_ANSWER_TOKENS = 20


class PairModel:
    def __init__(self, encoder: Encoder, job: Job, labels: dict[str, str]) -> None:
        self.encoder, self.batch = encoder, encoder.batch
        self._job, self._labels = job, labels

    def run(self, pairs: Sequence[Pair]) -> list[Scores]:
        return [np.array(self._row(output), np.float32) for output in self.encoder.read(pairs)]

    def _row(self, output: Output) -> list[float]:
        if self._job == "answer":
            return _best_span(output)
        logits = output.values[0]
        return _three_way(logits, self._labels) if self._job == "entail" else [logits[-1]]


def _three_way(logits: Scores, labels: dict[str, str]) -> list[float]:
    """Entails, neutral, contradicts, in whatever order a model keeps them.

    A two-way model cannot tell contradiction from silence, so its "no" counts as neutral.
    """
    odds = np.exp(logits - logits.max())
    shares = odds / odds.sum()
    column = {name.lower()[:6]: int(index) for index, name in labels.items()}
    entails = shares[column.get("entail", -1)]
    contradicts = shares[column["contra"]] if "contra" in column else 0
    return [entails, max(1 - entails - contradicts, 0), contradicts]


def _best_span(output: Output) -> list[float]:
    no_answer, inside = output.values[0].sum(), list(output.passage)
    if not inside:
        return [0, 0, float("-inf"), no_answer]
    starts, ends = output.values[inside].T
    sums = starts[:, None] + ends
    allowed = np.tril(np.triu(np.ones_like(sums, bool)), MAX_ANSWER_TOKENS - 1)
    first, last = divmod(int(np.where(allowed, sums, -np.inf).argmax()), len(inside))
    start, end = output.passage[inside[first]][0], output.passage[inside[last]][1]
    return [start, end, sums[first, last], no_answer]
