"""How a model is described."""

from typing import Literal

from factdesk.contracts.values import Value

Job = Literal["rerank", "entail", "embed", "answer"]


class ModelSpec(Value, frozen=True):
    name: str  # on the Hugging Face hub, or a folder
    job: Job
    max_tokens: int
