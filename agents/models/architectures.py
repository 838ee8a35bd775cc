"""BERT, RoBERTa and DeBERTa-v3 as graphs that read one text, so that nothing is padded.

A graph takes the rows of the word table and gives what `transformers` gives. A classifier's last
layer computes only the token that is classified.
"""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factdesk.agents.models.graph import FUSED, Graph
from factdesk.agents.models.spec import Job, Scores
from factdesk.agents.models.weights import Weights


def write_graph(config: dict[str, Any], weights: Weights, job: Job, int8: bool, path: Path) -> None:
    with path.with_suffix(".weights").open("wb") as data:
        graph = Graph(data)
        encoder = _Deberta if config["model_type"] == "deberta-v2" else _Bert
        graph.save(encoder(graph, config, weights, job, int8).output(), path)


def _ints(*values: int) -> NDArray[np.int64]:
    return np.array(values, np.int64)


class _Bert:
    projections = ("query", "key", "value")

    def __init__(
        self, graph: Graph, config: dict[str, Any], weights: Weights, job: Job, int8: bool
    ) -> None:
        self.graph, self.config, self.weights, self.job = graph, config, weights, job
        self.width, self.heads = config["hidden_size"], config["num_attention_heads"]
        self.epsilon = config.get("layer_norm_eps", 1e-12)
        self.int8 = int8
        self.norms: dict[str, tuple[Scores, Scores]] = {}  # gain and shift, by their output

    def output(self) -> str:
        states = self.embed(self.graph.input("words", np.float32, [1, "tokens", self.width]))
        layers, classifies = self.config["num_hidden_layers"], self.job in ("rerank", "entail")
        for at in range(layers):
            states = self.layer(states, f"encoder.layer.{at}", classifies and at == layers - 1)
        if classifies:
            return self.classify(states)
        if self.job == "answer":
            return self.graph.linear(states, *self.stored("qa_outputs"))
        return states

    def embed(self, words: str) -> str:
        graph, tables = self.graph, "embeddings.{}_embeddings.weight"
        positions = self.weights[tables.format("position")]
        if self.config["model_type"] != "bert":  # RoBERTa counts from after its padding token
            positions = positions[self.config["pad_token_id"] + 1 :]
        length = graph.op("Shape", words, start=1, end=2)
        added = graph.op("Slice", positions, _ints(0), length)
        types = self.weights[tables.format("token_type")]
        given = graph.input("types", np.int64, ["tokens"])
        added = graph.op(
            "Add", added, graph.op("Gather", types, given) if len(types) > 1 else types
        )
        return self.add_and_norm(words, added, "embeddings.LayerNorm")

    def layer(self, states: str, name: str, first_only: bool) -> str:
        graph = self.graph
        own = [f"{name}.attention.self.{each}" for each in self.projections]
        queries, keys, values = graph.ops(3, "Split", self.linear(states, *own), axis=2)
        if first_only:
            queries, states = self.first(queries), self.first(states)
        attended = self.attend(queries, keys, values, own, first_only)
        mixed = self.linear(attended, f"{name}.attention.output.dense")
        states = self.add_and_norm(mixed, states, f"{name}.attention.output.LayerNorm")
        wide = graph.op("Gelu", self.linear(states, f"{name}.intermediate.dense"), domain=FUSED)
        narrow = self.linear(wide, f"{name}.output.dense")
        return self.add_and_norm(narrow, states, f"{name}.output.LayerNorm")

    def attend(self, queries: str, keys: str, values: str, own: list[str], first_only: bool) -> str:
        return self.graph.op(
            "MultiHeadAttention", queries, keys, values, domain=FUSED, num_heads=self.heads
        )

    def classify(self, first: str) -> str:
        is_bert = self.config["model_type"] == "bert"
        pool = "pooler.dense" if is_bert else "classifier.dense"
        pooled = self.graph.op("Tanh", self.graph.linear(first, *self.stored(pool)))
        last = "classifier" if is_bert else "classifier.out_proj"
        return self.graph.linear(pooled, *self.stored(last))

    def linear(self, x: str, *names: str) -> str:
        graph, (weight, bias) = self.graph, self.stored(*names)
        if not self.int8:
            return graph.linear(x, weight, bias)
        if x in self.norms:
            # A norm's gain makes a few dimensions large, and they would take all of the 8 bits.
            gain, shift = self.norms[x]
            gain = np.maximum(np.abs(gain), np.median(np.abs(gain)))
            x = graph.op("Mul", graph.op("Sub", x, shift), 1 / gain)
            weight, bias = weight * gain, bias + weight @ shift
        return graph.linear_int8(x, weight, bias)

    def stored(self, *names: str) -> tuple[Scores, Scores]:
        """The weight and the bias. Several layers that take the same input run as one."""
        weight = np.concatenate([self.weights[f"{name}.weight"] for name in names])
        return weight, np.concatenate([self.weights[f"{name}.bias"] for name in names])

    def add_and_norm(self, x: str, y: str, name: str) -> str:
        return self.norm(self.graph.op("Add", x, y), name)

    def norm(self, x: str, name: str) -> str:
        stored = self.stored(name)
        normed = self.graph.op("LayerNormalization", x, *stored, epsilon=self.epsilon)
        self.norms[normed] = stored
        return normed

    def first(self, x: str) -> str:
        return self.graph.op("Slice", x, _ints(0), _ints(1), _ints(1))


class _Deberta(_Bert):
    """The relative positions are projected here, once, and not in every layer of every call."""

    projections = ("query_proj", "key_proj", "value_proj")

    def embed(self, words: str) -> str:
        graph = self.graph
        table = self.weights["encoder.rel_embeddings.weight"]
        table -= table.mean(axis=1, keepdims=True)
        table /= np.sqrt(table.var(axis=1, keepdims=True) + self.epsilon)
        gain, shift = self.stored("encoder.LayerNorm")
        self.positions = table * gain + shift
        # Only the rows for distances that occur are scored.
        distances = graph.input("distances", np.int64, [1, "tokens", "tokens"])
        lowest = graph.op("ReduceMin", distances, keepdims=0)
        beyond = graph.op("Add", graph.op("ReduceMax", distances, keepdims=0), _ints(1))
        self.used = graph.op("Reshape", lowest, _ints(1)), beyond, graph.constant(_ints(1))
        self.index = graph.op("Tile", graph.op("Sub", distances, lowest), _ints(self.heads, 1, 1))
        return self.norm(words, "embeddings.LayerNorm")

    def attend(self, queries: str, keys: str, values: str, own: list[str], first_only: bool) -> str:
        graph, scale = self.graph, 1 / math.sqrt(3 * self.width // self.heads)
        index = self.first(self.index) if first_only else self.index
        position_queries, position_keys = (self.projected(name, scale) for name in own[:2])
        position_keys = graph.op("Transpose", position_keys, perm=[0, 2, 1])
        to_positions = graph.op("MatMul", self.by_head(queries, 1, 0, 2), position_keys)
        from_positions = graph.op("MatMul", position_queries, self.by_head(keys, 1, 2, 0))
        bias = graph.op(
            "Add",
            graph.op("GatherElements", to_positions, index, axis=2),
            graph.op("GatherElements", from_positions, index, axis=1),
        )
        inputs = queries, keys, values, "", "", graph.op("Unsqueeze", bias, _ints(0))
        return graph.op(
            "MultiHeadAttention", *inputs, domain=FUSED, num_heads=self.heads, scale=scale
        )

    def projected(self, name: str, scale: float) -> str:
        weight, bias = self.stored(name)
        table = (self.positions @ weight.T + bias) * scale
        by_head = table.reshape(len(table), self.heads, -1).transpose(1, 0, 2)
        return self.graph.op("Slice", by_head, *self.used)

    def by_head(self, x: str, *order: int) -> str:
        split = self.graph.op("Reshape", x, _ints(-1, self.heads, self.width // self.heads))
        return self.graph.op("Transpose", split, perm=order)

    def classify(self, first: str) -> str:
        pooled = self.graph.linear(first, *self.stored("pooler.dense"))
        active = self.graph.op("Gelu", pooled, domain=FUSED)
        return self.graph.linear(active, *self.stored("classifier"))
