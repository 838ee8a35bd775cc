"""What roles call. The engine behind it is in this process or in the inference pool."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from factdesk.contracts.values import Value

Pair = tuple[str, str]
Scores = NDArray[np.float32]


class Engine(Protocol):
    async def infer(self, use: str, pairs: Sequence[Pair]) -> Scores:
        """One row for each pair, from the model that the catalogue lists under `use`."""

    def name_of(self, use: str) -> str: ...


class Entailment(Value, frozen=True):
    entails: float
    neutral: float
    contradicts: float


class AnswerSpan(Value, frozen=True):
    start: int
    end: int
    score: float  # the sum of the start and end logits
    no_answer: float  # the same for "no answer"; only telling in a model trained to abstain


class Models:
    """Make one for each piece of work: `used` then names the models that it really called."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._used: set[str] = set()

    @property
    def used(self) -> tuple[str, ...]:
        return tuple(sorted(self._used))

    def name_of(self, use: str) -> str:
        return self._engine.name_of(use)

    async def rerank(self, use: str, pairs: Sequence[Pair]) -> list[float]:
        """A relevance logit for each (query, passage)."""
        return [float(row[0]) for row in await self._infer(use, pairs)]

    async def entail(self, use: str, pairs: Sequence[Pair]) -> list[Entailment]:
        """Probabilities for each (premise, hypothesis)."""
        return [Entailment(*map(float, row)) for row in await self._infer(use, pairs)]

    async def embed(self, use: str, texts: Sequence[str]) -> Scores:
        """A unit vector for each text."""
        return await self._infer(use, [(text, "") for text in texts])

    async def answer(self, use: str, pairs: Sequence[Pair]) -> list[AnswerSpan]:
        """The best span of the passage, in code points, for each (question, passage)."""
        rows = await self._infer(use, pairs)
        return [AnswerSpan(int(r[0]), int(r[1]), float(r[2]), float(r[3])) for r in rows]

    async def _infer(self, use: str, pairs: Sequence[Pair]) -> Scores:
        if not pairs:
            return np.empty((0, 0), np.float32)
        self._used.add(self.name_of(use))
        return await self._engine.infer(use, pairs)
