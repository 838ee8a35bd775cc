"""Runs a model on the CPU with ONNX Runtime, from a graph that is made once and kept."""

import hashlib
import shutil
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from filelock import FileLock
from numpy.typing import NDArray

from factdesk.agents.models.spec import ModelSpec, Output
from factdesk.agents.models.tokenizer import has_tokenizer, read_tokenizer, write_tokenizer
from factdesk.agents.models.weights import Weights

WEIGHTS = "model.safetensors"
WORDS = "embeddings.word_embeddings.weight"
GRAPH = "model.onnx"
UNUSED_SECONDS = 7 * 86_400  # after which a model's older graph is removed
_MAKERS = ("architectures.py", "graph.py", "tokenizer.py")  # a change in one outdates the graphs
_DEBERTA_V3 = {
    "pooler_hidden_act": "gelu",
    "norm_rel_ebd": "layer_norm",
    "position_biased_input": False,
    "relative_attention": True,
    "share_att_key": True,
    "type_vocab_size": 0,
}


def makers_digest() -> str:
    return _digest([Path(__file__).with_name(name).read_bytes() for name in _MAKERS])


def can_run(folder: Path, config: dict[str, Any]) -> bool:
    if config.get("model_type") == "deberta-v2":
        is_known = (
            all(config.get(name) == value for name, value in _DEBERTA_V3.items())
            and sorted(config.get("pos_att_type", ())) == ["c2p", "p2c"]
            and config.get("position_buckets", 0) > 0
            and not config.get("conv_kernel_size")
            and config.get("embedding_size", config["hidden_size"]) == config["hidden_size"]
        )
    else:
        is_known = (
            config.get("model_type") in ("bert", "roberta", "xlm-roberta")
            and config.get("position_embedding_type", "absolute") == "absolute"
            and "auto_map" not in config  # such a model has code of its own
        )
    return (
        is_known
        and config.get("hidden_act") == "gelu"
        and has_tokenizer(folder, config)
        and (folder / WEIGHTS).is_file()
        and Weights(folder / WEIGHTS).holds(WORDS)
    )


class OnnxEncoder:
    batch = 1  # so a result never depends on its neighbours, and each core takes a text of its own

    def __init__(
        self,
        spec: ModelSpec,
        folder: Path,
        config: dict[str, Any],
        cache: Path,
        *,
        int8: bool,
        threads: int,
    ) -> None:
        self._weights = Weights(folder / WEIGHTS)
        made = _compiled(spec, folder, config, cache, int8)
        self._tokenizer = read_tokenizer(made, spec.max_tokens)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 3
        # Spinning threads stall whatever else runs, and an arena keeps its largest size for good.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        options.enable_cpu_mem_arena = options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(
            made / GRAPH, options, providers=["CPUExecutionProvider"]
        )
        is_relative = config["model_type"] == "deberta-v2"
        self._distances = _distances(spec.max_tokens, config) if is_relative else None

    def read(self, inputs: Sequence[Sequence[str]]) -> list[Output]:
        return [self._read(texts) for texts in inputs]

    def _read(self, texts: Sequence[str]) -> Output:
        ids, types, passage = self._tokenizer.encode(texts)
        feed: dict[str, NDArray[Any]] = {"words": self._weights.rows(WORDS, ids)[None]}
        if self._distances is None:
            feed["types"] = np.array(types, np.int64)
        else:
            feed["distances"] = self._distances[None, : len(ids), : len(ids)]
        return Output(self._session.run(None, feed)[0][0], passage)


def _compiled(
    spec: ModelSpec, folder: Path, config: dict[str, Any], cache: Path, int8: bool
) -> Path:
    """The folder of the graph and the tokenizer."""
    sources = sorted((p.name, p.stat().st_size, p.stat().st_mtime) for p in folder.glob("*.*"))
    own = cache / _digest(folder.resolve(), spec.job, int8)
    made = own / _digest(sources, makers_digest())
    if not made.is_dir():
        own.mkdir(parents=True, exist_ok=True)
        with FileLock(own.with_suffix(".lock")):
            if not made.is_dir():
                from factdesk.agents.models.architectures import write_graph  # imports onnx

                for other in own.iterdir():  # another version of factdesk may be using it
                    if time.time() - other.stat().st_mtime > UNUSED_SECONDS:
                        shutil.rmtree(other)
                partial = Path(tempfile.mkdtemp(dir=own))
                write_graph(config, Weights(folder / WEIGHTS), spec.job, int8, partial / GRAPH)
                write_tokenizer(folder, partial, with_spans=spec.job == "answer")
                partial.rename(made)
    with suppress(PermissionError):  # another user made it
        made.touch()
    return made


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _distances(length: int, config: dict[str, Any]) -> NDArray[np.int64]:
    """DeBERTa's row of positions for each pair of places: exact if near, else logarithmic."""
    buckets, farthest = config["position_buckets"], config.get("max_relative_positions", -1)
    farthest = farthest if farthest > 0 else config["max_position_embeddings"]
    near = buckets // 2
    apart = np.arange(length)[:, None] - np.arange(length)
    growth = np.log(np.maximum(np.abs(apart), 1) / near) / np.log((farthest - 1) / near)
    far = (np.ceil(growth * (near - 1)).astype(np.int64) + near) * np.sign(apart)
    rows: NDArray[np.int64] = np.where(np.abs(apart) <= near, apart, far) + buckets
    return rows.clip(0, 2 * buckets - 1)
