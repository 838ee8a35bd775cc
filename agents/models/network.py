"""Any model that `transformers` can load."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from factdesk.agents.models.client import Pair, Scores
from factdesk.agents.models.spec import ModelSpec
from factdesk.agents.models.tensors import three_way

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
    def __init__(self, spec: ModelSpec, folder: Path, device: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self._spec, self._device = spec, device
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        # Half-precision weights are slow on a CPU.
        model = getattr(transformers, _CLASSES[spec.job]).from_pretrained(
            folder, dtype=torch.float32, use_safetensors=True
        )
        self._model = model.to(device).eval()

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
                result = three_way(output.logits.softmax(-1), self._model.config.id2label)
            case "embed":
                mask = inputs["attention_mask"].unsqueeze(-1)
                result = torch.nn.functional.normalize((output.last_hidden_state * mask).sum(1))
            case "answer":
                logits = zip(output.start_logits, output.end_logits, encodings, strict=True)
                result = torch.tensor([_best_span(*row) for row in logits])
        return np.array(result.cpu().numpy(), dtype=np.float32)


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
