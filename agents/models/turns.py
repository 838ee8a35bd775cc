"""Sends long work to shared models a little at a time."""

import time
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from factdesk.agents.models.client import Engine, Pair, Scores

TURN_SECONDS = 0.3
FIRST_CHARACTERS = 500
MOST_CHARACTERS = 8_000


class InTurns:
    """The models serve calls in order and finish each. So with short calls a run gets in between,
    and work that is cancelled stops."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._characters: dict[str, float] = defaultdict(lambda: FIRST_CHARACTERS)  # by use

    def name_of(self, use: str) -> str:
        return self._engine.name_of(use)

    async def infer(self, use: str, pairs: Sequence[Pair]) -> Scores:
        sizes = [len(first) + len(second) for first, second in pairs]
        waiting = sorted(range(len(pairs)), key=sizes.__getitem__)  # like lengths pad least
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
