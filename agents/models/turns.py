"""Sends long work to shared models a little at a time."""

import time
from collections import defaultdict
from collections.abc import Container, Sequence

import numpy as np

from factdesk.agents.models.client import Engine, Pair, Scores

TURN_SECONDS = 0.3
FIRST_CHARACTERS = 500
MOST_CHARACTERS = 8_000


class InTurns:
    """An actor finishes a call that was cancelled, and shares the cores evenly among its calls.
    With short calls, cancelled work stops and a run mostly has the cores to itself."""

    def __init__(self, engine: Engine, served: Container[str] = ()) -> None:
        """The uses in `served` are at an endpoint, where a short call takes as long as any."""
        self._engine, self._served = engine, served
        self._characters: dict[str, float] = defaultdict(lambda: FIRST_CHARACTERS)  # by use

    def name_of(self, use: str) -> str:
        return self._engine.name_of(use)

    async def infer(self, use: str, pairs: Sequence[Pair]) -> Scores:
        if use in self._served:
            return await self._engine.infer(use, pairs)
        sizes = [len(first) + len(second) for first, second in pairs]
        waiting = sorted(range(len(pairs)), key=sizes.__getitem__)  # on a GPU they pad least
        rows: dict[int, Scores] = {}
        while waiting:
            turn = [waiting.pop()]
            size = sizes[turn[0]]
            while waiting and size + sizes[waiting[-1]] <= self._characters[use]:
                size += sizes[waiting[-1]]
                turn.append(waiting.pop())
            started = time.monotonic()
            scores = await self._engine.infer(use, [pairs[at] for at in turn])
            # Waiting behind others counts, so turns shrink while the models are in demand.
            fitting = size * TURN_SECONDS / max(time.monotonic() - started, 1e-6)
            self._characters[use] = min(
                fitting, 2 * max(size, self._characters[use]), MOST_CHARACTERS
            )
            rows.update(zip(turn, scores, strict=True))
        return np.stack([rows[at] for at in range(len(pairs))])
