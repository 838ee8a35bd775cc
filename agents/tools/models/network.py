"""One loaded model. The only module that imports torch."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from factdesk.agents.tools.models.client import Pair, Scores
from factdesk.agents.tools.models.spec import ModelSpec
from factdesk.contracts.errors import SetupNeeded

BATCH_TOKENS = 2048
MAX_PADDING = 1.25  # a batch's longest input against its shortest
MAX_ANSWER_TOKENS = 20

_CLASSES = {
    "rerank": "AutoModelForSequenceClassification",
    "entail": "AutoModelForSequenceClassification",
    "embed": "AutoModel",
    "answer": "AutoModelForQuestionAnswering",
}


class Network:
    def __init__(self, spec: ModelSpec, folder: Path, device: str, threads: int | None) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        if threads:
            torch.set_num_threads(threads)
        self._spec = spec
        self._device = _choose(device)
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
            # Half-precision weights are slow on a CPU.
            model = getattr(transformers, _CLASSES[spec.job]).from_pretrained(
                folder, dtype=torch.float32, use_safetensors=True
            )
            self._model = model.to(self._device).eval()
        except Exception as error:  # each model family fails in its own way
            raise SetupNeeded(
                f"cannot load the model {spec.name} on {self._device}: {error}", code="model_broken"
            ) from error

    def run(self, pairs: Sequence[Pair]) -> list[Scores]:
        first, second = map(list, zip(*pairs, strict=True))
        encoded = self._tokenizer(
            first,
            None if self._spec.job == "embed" else second,
            truncation=True,
            max_length=self._spec.max_tokens,
        )
        rows: dict[int, Scores] = {}
        for batch in _batches([len(ids) for ids in encoded["input_ids"]]):
            inputs = self._tokenizer.pad(
                {name: [values[i] for i in batch] for name, values in encoded.items()},
                return_tensors="pt",
            ).to(self._device)
            with torch.inference_mode():
                output = self._model(**inputs)
            encodings = [encoded.encodings[i] for i in batch]
            rows.update(zip(batch, self._read(output, inputs, encodings), strict=True))
        return [rows[i] for i in range(len(pairs))]

    def _read(self, output: Any, inputs: Any, encodings: list[Any]) -> Scores:
        match self._spec.job:
            case "rerank":
                result = output.logits[:, -1:]
            case "entail":
                result = _three_way(output.logits.softmax(-1), self._model.config.id2label)
            case "embed":
                mask = inputs["attention_mask"].unsqueeze(-1)
                result = torch.nn.functional.normalize((output.last_hidden_state * mask).sum(1))
            case "answer":
                logits = zip(output.start_logits, output.end_logits, encodings, strict=True)
                result = torch.tensor([_best_span(*row) for row in logits])
        return np.array(result.cpu().numpy(), dtype=np.float32)


def _choose(device: str) -> str:
    if device != "auto":
        return device
    return "cuda" if torch.cuda.is_available() else "cpu"


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Inputs of like length go together, since padding costs as much as text."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        too_big = (len(batch) + 1) * lengths[index] > BATCH_TOKENS
        if batch and (too_big or lengths[index] > MAX_PADDING * lengths[batch[0]]):
            yield batch
            batch = []
        batch.append(index)
    yield batch


def _three_way(probabilities: Any, labels: dict[int, str]) -> Any:
    """Entails, neutral, contradicts, in whatever order a model keeps them.

    A two-way model cannot tell contradiction from silence, so its "no" counts as neutral.
    """
    column = {name.lower()[:6]: int(index) for index, name in labels.items()}
    entails = probabilities[:, column.get("entail", len(labels) - 1)]
    contradicts = probabilities[:, column["contra"]] if "contra" in column else entails * 0
    return torch.stack([entails, (1 - entails - contradicts).clamp(min=0), contradicts], dim=1)


def _best_span(starts: Any, ends: Any, encoding: Any) -> list[float]:
    no_answer = float(starts[0] + ends[0])
    inside = [at for at, sequence in enumerate(encoding.sequence_ids) if sequence == 1]
    if not inside:
        return [0, 0, float("-inf"), no_answer]
    sums = starts[inside, None] + ends[None, inside]
    allowed = torch.ones_like(sums, dtype=torch.bool).triu().tril(MAX_ANSWER_TOKENS - 1)
    first, last = divmod(int(sums.masked_fill(~allowed, float("-inf")).argmax()), len(inside))
    start, end = encoding.offsets[inside[first]][0], encoding.offsets[inside[last]][1]
    return [start, end, float(sums[first, last]), no_answer]
