"""What roles call. The engine behind it is in this process or in the inference pool."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from factdesk.agents.models import calibration, spec
from factdesk.agents.models.calibration import Scale
from factdesk.agents.models.catalogue import DEFAULTS
from factdesk.contracts.values import Value

Pair = spec.Pair
Scores = spec.Scores

cosine_scales = {DEFAULTS["embed"].name: Scale()}  # by the embedder's name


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
        """A relevance logit for each (query, passage), on the default model's scale."""
        return [float(row[0]) for row in await self._infer(use, pairs)]

    async def entail(self, use: str, pairs: Sequence[Pair]) -> list[Entailment]:
        """Probabilities for each (premise, hypothesis)."""
        return [Entailment(*map(float, row)) for row in await self._infer(use, pairs)]

    async def embed(self, use: str, texts: Sequence[str], *, as_query: bool = False) -> Scores:
        """A unit vector for each text. Some models read a question and a passage differently."""
        return await self._infer(use, [(text, spec.QUERY if as_query else "") for text in texts])

    async def cosine_scale(self, use: str) -> Scale:
        """Apply it to the cosines of questions and passages before any threshold or weight."""
        if (name := self.name_of(use)) not in cosine_scales:
            rows = await self._infer(use, calibration.inputs("embed"))
            cosine_scales[name] = calibration.scale_for("embed", rows)
        return cosine_scales[name]

    async def similarity(self, use: str, query: str, texts: Sequence[str]) -> Scores:
        """How close each text is to the query, as a cosine on the default model's scale."""
        if not texts:
            return np.empty(0, np.float32)
        (wanted,) = await self.embed(use, [query], as_query=True)
        return (await self.cosine_scale(use))(await self.embed(use, texts) @ wanted)

    async def answer(self, use: str, pairs: Sequence[Pair]) -> list[AnswerSpan]:
        """The best span of the passage, in code points, for each (question, passage)."""
        rows = await self._infer(use, pairs)
        return [AnswerSpan(int(r[0]), int(r[1]), float(r[2]), float(r[3])) for r in rows]

    async def _infer(self, use: str, pairs: Sequence[Pair]) -> Scores:
        if not pairs:
            return np.empty((0, 0), np.float32)
        self._used.add(self.name_of(use))
        return await self._engine.infer(use, pairs)
