"""Chooses how a model's files are run."""

import os
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from factdesk.agents.models.calibration import Calibrated
from factdesk.agents.models.catalogue import DEFAULTS
from factdesk.agents.models.devices import INSTALL_TORCH, choose_device, has_torch
from factdesk.agents.models.embedder import Embedder, Prefixes, prefixes_for
from factdesk.agents.models.files import read_json
from factdesk.agents.models.heads import PairModel
from factdesk.agents.models.onnx_encoder import OnnxEncoder, can_run
from factdesk.agents.models.spec import Encoder, Model, ModelSpec
from factdesk.agents.settings import Settings
from factdesk.contracts.errors import SetupNeeded

LONGEST_EMBEDDED = 512  # tokens


def open_model(use: str, spec: ModelSpec, folder: Path, settings: Settings, threads: int) -> Model:
    is_default = spec.name == DEFAULTS[use].name
    try:
        config = read_json(folder / "config.json")
        if spec.job == "embed" and not is_default:
            own = read_json(folder / "sentence_bert_config.json").get("max_seq_length")
            spec = replace(spec, max_tokens=min(own or LONGEST_EMBEDDED, LONGEST_EMBEDDED))
        spec = replace(spec, max_tokens=min(spec.max_tokens, _positions(config)))
        encoder = _encoder(spec, folder, config, settings, threads, is_default)
        if spec.job == "embed":
            if is_default:  # folders that earlier releases fetched lack its pooling file
                return Embedder(encoder, Prefixes("", ""), None)
            return Embedder(encoder, prefixes_for(spec.name, settings, folder), folder)
        model = PairModel(encoder, spec.job, config.get("id2label", {}))
        # Probabilities need no scale, and `Models.cosine_scale` has that of an embedder.
        return model if is_default or spec.job == "entail" else Calibrated(model, use)
    except SetupNeeded:
        raise
    except Exception as error:  # each model family fails in its own way
        told = f"cannot load the model {spec.name}: {error}"
        raise SetupNeeded(told, code="model_broken") from error


def _encoder(
    spec: ModelSpec,
    folder: Path,
    config: dict[str, Any],
    settings: Settings,
    threads: int,
    is_default: bool,
) -> Encoder:
    device = choose_device(settings.device)
    if device == "cpu" and can_run(folder, config):
        # Rounding ruins some models, DeBERTa among them, so only measured ones are rounded. An
        # entailment model is slow and often asked one thing, so it spreads that over the cores.
        is_slow = spec.job == "entail"
        graphs = _graphs_folder(settings.cache)
        int8, threads = is_default and not is_slow, threads if is_slow else 1
        return OnnxEncoder(spec, folder, config, graphs, int8=int8, threads=threads)
    if not has_torch():
        what = f"the model {spec.name}" if device == "cpu" else f"the device {device}"
        raise SetupNeeded(f"{what} needs PyTorch; {INSTALL_TORCH}", code="torch_missing")
    from factdesk.agents.models.torch_encoder import TorchEncoder

    return TorchEncoder(spec, folder, device, threads)


def _positions(config: dict[str, Any]) -> float:
    """How many tokens the model has positions for."""
    if config.get("relative_attention") or "max_position_embeddings" not in config:
        return float("inf")
    reserved = 2 if config["model_type"] in ("roberta", "xlm-roberta", "mpnet") else 0
    return int(config["max_position_embeddings"]) - reserved


def _graphs_folder(cache_folder: Path) -> Path:
    """A cluster's node is given the gateway's cache folder, and may be unable to write there."""
    folder = cache_folder / "graphs"
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))  # noqa: PTH110
    return folder if nearest.is_dir() and os.access(nearest, os.W_OK) else Path(_scratch().name)


@cache
def _scratch() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="factdesk-graphs-")
