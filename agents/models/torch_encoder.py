"""Runs any model that `transformers` can load, on any device. It needs the `torch` extra."""

import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from factdesk.agents.models.spec import ModelSpec, Output
from factdesk.agents.models.tokenizer import passage_of

BATCH_TOKENS = 2048
MAX_PADDING = 1.25  # a batch's longest input against its shortest

_CLASSES = {
    "rerank": "AutoModelForSequenceClassification",
    "entail": "AutoModelForSequenceClassification",
    "embed": "AutoModel",
    "answer": "AutoModelForQuestionAnswering",
}
_one_at_a_time = threading.Lock()  # torch uses every core that it is given


class TorchEncoder:
    batch = 256

    def __init__(self, spec: ModelSpec, folder: Path, device: str, threads: int) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        torch.set_num_threads(threads)
        self._spec, self._device = spec, device
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(
            folder, split_special_tokens=True, padding_side="right", trust_remote_code=False
        )
        # Half-precision weights are slow on a CPU.
        model = getattr(transformers, _CLASSES[spec.job]).from_pretrained(
            folder, dtype=torch.float32, use_safetensors=True, trust_remote_code=False
        )
        if spec.job == "embed" and model.config.is_encoder_decoder:
            model = model.get_encoder()
        self._model = model.to(device).eval()

    def read(self, inputs: Sequence[Sequence[str]]) -> list[Output]:
        with _one_at_a_time, torch.inference_mode():
            columns = map(list, zip(*inputs, strict=True))
            encoded = self._tokenizer(*columns, truncation=True, max_length=self._spec.max_tokens)
            outputs: dict[int, Output] = {}
            for batch in _batches([len(ids) for ids in encoded["input_ids"]]):
                padded = self._tokenizer.pad(
                    {name: [values[at] for at in batch] for name, values in encoded.items()},
                    return_tensors="pt",
                )
                values = self._values(self._model(**padded.to(self._device))).cpu().numpy()
                for at, rows in zip(batch, values, strict=True):
                    encoding = encoded.encodings[at]
                    outputs[at] = Output(rows[: len(encoding)], passage_of(encoding))
        return [outputs[at] for at in range(len(inputs))]

    def _values(self, output: Any) -> Any:
        if self._spec.job == "embed":
            return output.last_hidden_state
        if self._spec.job == "answer":
            return torch.stack([output.start_logits, output.end_logits], dim=-1)
        return output.logits[:, None]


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
