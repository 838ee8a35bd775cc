"""DeBERTa-v3 classifiers, run without the work that inference does not need.

The outputs are those of `transformers`, to rounding. What is saved: the relative positions are
projected once, not in every layer of every call (that costs as much as 85 tokens of text); only
the distances that occur are scored; no input is padded; the last layer computes only the token
that is classified; and the word table stays on disk but for the rows in use.
"""

import json
import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers
import torch
from safetensors import safe_open
from torch.nn import functional

from factdesk.agents.models.client import Pair, Scores
from factdesk.agents.models.spec import ModelSpec
from factdesk.agents.models.tensors import three_way

BATCH_TOKENS = 1024
_V3 = {
    "model_type": "deberta-v2",
    "architectures": ["DebertaV2ForSequenceClassification"],
    "hidden_act": "gelu",
    "pooler_hidden_act": "gelu",
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "relative_attention": True,
    "share_att_key": True,
    "type_vocab_size": 0,
}

Step = Callable[[Any], Any]


def is_deberta_v3(spec: ModelSpec, folder: Path) -> bool:
    files = all((folder / name).is_file() for name in ("model.safetensors", "tokenizer.json"))
    if spec.job != "entail" or not files:
        return False
    config = _config(folder)
    return (
        all(config.get(name) == value for name, value in _V3.items())
        and sorted(config.get("pos_att_type", ())) == ["c2p", "p2c"]
        and config.get("position_buckets", 0) > 0
        and not config.get("conv_kernel_size")
        and config.get("embedding_size", config["hidden_size"]) == config["hidden_size"]
    )


def _config(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / "config.json").read_text(encoding="utf-8")))


class _Weights:
    def __init__(self, folder: Path, device: str, epsilon: float) -> None:
        self._file: Any = safe_open(folder / "model.safetensors", "pt")
        self._device, self._epsilon = device, epsilon

    def stored(self, name: str) -> Any:
        return self._file.get_tensor(name)

    def tensor(self, name: str) -> Any:
        return self.stored(name).to(self._device, torch.float32, copy=True)

    def linear(self, *names: str) -> Step:
        """Several layers that take the same input run as one."""
        weight = torch.cat([self.tensor(f"{name}.weight") for name in names])
        bias = torch.cat([self.tensor(f"{name}.bias") for name in names])
        halves = self.stored(f"{names[0]}.weight").dtype == torch.float16
        if halves and self._device == "cpu" and _packs_halves():
            # Half-precision weights stay so, which halves the memory; the sums are float32.
            packed = torch.ops.quantized.linear_prepack_fp16(weight, bias)
            return lambda x: torch.ops.quantized.linear_dynamic_fp16(x, packed)
        return lambda x: functional.linear(x, weight, bias)

    def norm(self, name: str) -> Step:
        weight, bias = self.tensor(f"{name}.weight"), self.tensor(f"{name}.bias")
        epsilon = self._epsilon
        return lambda x: functional.layer_norm(x, weight.shape, weight, bias, epsilon)


def _packs_halves() -> bool:
    on_x86 = torch.backends.quantized.engine in ("x86", "fbgemm")
    return on_x86 and hasattr(torch.ops.quantized, "linear_prepack_fp16")


class _Layer:
    def __init__(self, weights: _Weights, name: str, positions: Any, heads: int) -> None:
        own = f"{name}.attention.self"
        self._project = weights.linear(*(f"{own}.{x}_proj" for x in ("query", "key", "value")))
        self._mix = weights.linear(f"{name}.attention.output.dense")
        self._mix_norm = weights.norm(f"{name}.attention.output.LayerNorm")
        self._widen = weights.linear(f"{name}.intermediate.dense")
        self._narrow = weights.linear(f"{name}.output.dense")
        self._norm = weights.norm(f"{name}.output.LayerNorm")
        self._heads = heads
        queries, keys, _ = self._by_head(self._project(positions))
        self._position_queries, self._position_keys = queries.contiguous(), keys.contiguous()

    def __call__(self, states: Any, distances: list[Any], *, first_only: bool) -> Any:
        """`states` holds the inputs end to end, and `distances` a square table for each."""
        lengths = [len(table) for table in distances]
        rows = slice(1 if first_only else None)
        each = zip(self._project(states).split(lengths), distances, strict=True)
        attended = torch.cat([self._attend(one, table[rows]) for one, table in each])
        if first_only:
            states = torch.cat([one[rows] for one in states.split(lengths)])
        states = self._mix_norm(self._mix(attended) + states)
        return self._norm(self._narrow(functional.gelu(self._widen(states))) + states)

    def _by_head(self, projected: Any) -> Any:
        return projected.view(len(projected), 3, self._heads, -1).permute(1, 2, 0, 3)

    def _attend(self, projected: Any, distances: Any) -> Any:
        queries, keys, values = self._by_head(projected)
        queries = queries[:, : len(distances)]
        used = slice(int(distances[0, -1]), int(distances[-1, 0]) + 1)
        index = (distances - used.start).expand(self._heads, -1, -1)
        scores = queries @ keys.mT
        scores += (queries @ self._position_keys[:, used].mT).gather(2, index)
        scores += (self._position_queries[:, used] @ keys.mT).gather(1, index)
        shares = scores.div_(math.sqrt(3 * queries.shape[-1])).softmax(-1)
        return (shares @ values).transpose(0, 1).flatten(1)


class Deberta:
    def __init__(self, spec: ModelSpec, folder: Path, device: str) -> None:
        config = _config(folder)
        weights = _Weights(folder, device, config["layer_norm_eps"])
        self._device, self._labels = device, config["id2label"]
        self._tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(spec.max_tokens)
        # From a mapping of its own, so that the pages of the other weights are let go.
        table = _Weights(folder, device, 0)
        self._words = table.stored("deberta.embeddings.word_embeddings.weight")
        self._word_norm = weights.norm("deberta.embeddings.LayerNorm")
        positions = weights.tensor("deberta.encoder.rel_embeddings.weight")
        positions = weights.norm("deberta.encoder.LayerNorm")(positions)
        self._layers = [
            _Layer(weights, f"deberta.encoder.layer.{at}", positions, config["num_attention_heads"])
            for at in range(config["num_hidden_layers"])
        ]
        self._pool, self._classify = weights.linear("pooler.dense"), weights.linear("classifier")
        self._distances = _distances(spec.max_tokens, config).to(device)

    def run(self, pairs: Sequence[Pair]) -> list[Scores]:
        inputs = [self._tokenizer.encode(*pair).ids for pair in pairs]
        with torch.inference_mode():
            logits = torch.cat([self._logits(batch) for batch in _batches(inputs)])
            return list(np.array(three_way(logits.softmax(-1), self._labels).cpu().numpy()))

    def _logits(self, batch: list[list[int]]) -> Any:
        words = self._words[torch.tensor([id_ for ids in batch for id_ in ids])]
        states = self._word_norm(words.to(self._device, torch.float32))
        distances = [self._distances[: len(ids), : len(ids)] for ids in batch]
        for layer in self._layers:
            states = layer(states, distances, first_only=layer is self._layers[-1])
        return self._classify(functional.gelu(self._pool(states)))


def _distances(length: int, config: dict[str, Any]) -> Any:
    """The row of the position table for each pair of places: exact if near, else logarithmic."""
    buckets, farthest = config["position_buckets"], config.get("max_relative_positions", -1)
    farthest = farthest if farthest > 0 else config["max_position_embeddings"]
    near = buckets // 2
    apart = torch.arange(length)[:, None] - torch.arange(length)
    growth = (apart.abs().clamp(min=1) / near).log() / torch.tensor((farthest - 1) / near).log()
    far = ((growth * (near - 1)).ceil() + near).long() * apart.sign()
    return (torch.where(apart.abs() <= near, apart, far) + buckets).clamp(0, 2 * buckets - 1)


def _batches(inputs: list[list[int]]) -> Iterator[list[list[int]]]:
    batch: list[list[int]] = []
    for ids in inputs:
        if batch and sum(map(len, batch)) + len(ids) > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(ids)
    yield batch
