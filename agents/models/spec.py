"""How a model is described, and what every way of running one takes and gives."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from factdesk.contracts.values import Value

Job = Literal["rerank", "entail", "embed", "answer"]
Pair = tuple[str, str]
Scores = NDArray[np.float32]

QUERY = "query"  # second in a pair for the embedder, it marks the first as a question


class ModelSpec(Value, frozen=True):
    name: str  # on the Hugging Face hub, or a folder
    job: Job
    max_tokens: int


class Model(Protocol):
    batch: int  # the pairs that one call of `run` should be given

    def run(self, pairs: Sequence[Pair]) -> list[Scores]: ...


class Output(NamedTuple):
    values: Scores  # a row for each token; a classifier has one, its logits
    passage: dict[int, tuple[int, int]]  # the second text's tokens: their places and their spans


class Encoder(Protocol):
    batch: int

    def read(self, inputs: Sequence[Sequence[str]]) -> list[Output]:
        """Each input is one text or two."""
