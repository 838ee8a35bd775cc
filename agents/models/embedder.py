"""Makes a text's vector as the model's sentence-transformers files prescribe."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from factdesk.agents.models.files import read_json
from factdesk.agents.models.spec import QUERY, Encoder, Pair, Scores
from factdesk.agents.models.weights import Weights
from factdesk.agents.settings import Settings

Step = Callable[[Scores], Scores]

_POOLINGS: dict[str, Step] = {  # in the order in which several are joined
    "cls": lambda states: states[0],
    "max": lambda states: states.max(axis=0),
    "mean": lambda states: states.mean(axis=0),
    "mean_sqrt_len": lambda states: states.sum(axis=0) / len(states) ** 0.5,
    "weightedmean": lambda states: np.average(states, 0, np.arange(1, len(states) + 1)),
    "lasttoken": lambda states: states[-1],
}
_ACTIVATIONS: dict[str, Step] = {"Tanh": np.tanh, "Identity": lambda vector: vector}


class Prefixes(NamedTuple):
    query: str
    passage: str

    def of(self, pair: Pair) -> str:
        return self.query if pair[1] == QUERY else self.passage


def prefixes_for(name: str, settings: Settings, folder: Path | None = None) -> Prefixes:
    """The settings', else the model's own. The E5 models state theirs only in their README."""
    own = read_json(folder / "config_sentence_transformers.json") if folder else {}
    prompts = own.get("prompts") or {}
    usual = prompts.get(own.get("default_prompt_name"), "")
    query = prompts.get("query") or usual
    passage = prompts.get("document") or prompts.get("passage") or prompts.get("corpus") or usual
    words = Path(name).name.lower().split("-")
    if not query and "e5" in words and "instruct" not in words:
        query, passage = "query: ", "passage: "
    return Prefixes(
        query if settings.query_prefix is None else settings.query_prefix,
        passage if settings.passage_prefix is None else settings.passage_prefix,
    )


def unit(vector: Scores) -> Scores:
    return np.asarray(vector / (np.linalg.norm(vector) or 1), np.float32)


class Embedder:
    def __init__(self, encoder: Encoder, prefixes: Prefixes, folder: Path | None) -> None:
        """With no folder, or one that lists no modules, the tokens' mean is the vector."""
        self.encoder, self.batch = encoder, encoder.batch
        self._prefixes, self._poolings, self._steps = prefixes, ["mean"], list[Step]()
        self._left_out: dict[str, int] = {}  # the tokens of each prefix, if they are not pooled
        self._lowercase = False
        if folder:
            self._lowercase = read_json(folder / "sentence_bert_config.json").get("do_lower_case")
            for module in read_json(folder / "modules.json"):
                self._add(module["type"].rpartition(".")[2], folder / module["path"])

    def run(self, pairs: Sequence[Pair]) -> list[Scores]:
        texts = [self._prefixes.of(pair) + pair[0] for pair in pairs]
        outputs = self.encoder.read([[text.lower() if self._lowercase else text] for text in texts])
        vectors = []
        for pair, output in zip(pairs, outputs, strict=True):
            states = output.values[self._left_out.get(self._prefixes.of(pair), 0) :]
            vector = np.concatenate([_POOLINGS[mode](states) for mode in self._poolings])
            for step in self._steps:
                vector = step(vector)
            vectors.append(unit(vector))
        return vectors

    def _add(self, kind: str, folder: Path) -> None:
        if kind == "Normalize":
            self._steps.append(unit)
        elif kind in ("Pooling", "Dense"):
            if not (config := read_json(folder / "config.json")):
                raise ValueError(f"{folder / 'config.json'} is missing; fetch the model again")
            if kind == "Dense":
                self._steps.append(_dense(config, Weights(folder / "model.safetensors")))
                return
            self._poolings = _modes(config)
            if not config.get("include_prompt", True):
                for prefix in filter(None, self._prefixes):
                    self._left_out[prefix] = len(self.encoder.read([[prefix]])[0].values) - 1
        elif kind != "Transformer":
            raise ValueError(f"its {kind} module cannot be run here; serve it at an endpoint")


def _modes(config: dict[str, Any]) -> list[str]:
    """Newer files name the modes, and older ones have a flag for each."""
    named = config.get("pooling_mode") or [key for key, on in config.items() if on is True]
    modes = [
        name.removeprefix("pooling_mode_").removesuffix("_tokens").removesuffix("_token")
        for name in ([named] if isinstance(named, str) else named)
    ]
    if "pooling_mode" not in config:
        modes = [mode for mode in _POOLINGS if mode in modes]
    if not modes or set(modes) - _POOLINGS.keys():
        raise ValueError(f"its pooling is not one of {', '.join(_POOLINGS)}")
    return modes


def _dense(config: dict[str, Any], weights: Weights) -> Step:
    weight, bias = weights["linear.weight"], weights["linear.bias"] if config["bias"] else 0
    if (name := config["activation_function"].rpartition(".")[2]) not in _ACTIVATIONS:
        raise ValueError(f"its {name} activation cannot be run here; serve it at an endpoint")
    return lambda vector: _ACTIVATIONS[name](weight @ vector + bias)
