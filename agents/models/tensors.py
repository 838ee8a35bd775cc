"""What both ways of running a model share."""

from typing import Any

import torch


def choose_device(device: str, threads: int | None) -> str:
    if threads:
        torch.set_num_threads(threads)
    if device != "auto":
        return device
    return "cuda" if torch.cuda.is_available() else "cpu"


def three_way(probabilities: Any, labels: dict[int, str]) -> Any:
    """Entails, neutral, contradicts, in whatever order a model keeps them.

    A two-way model cannot tell contradiction from silence, so its "no" counts as neutral.
    """
    column = {name.lower()[:6]: int(index) for index, name in labels.items()}
    entails = probabilities[:, column.get("entail", len(labels) - 1)]
    contradicts = probabilities[:, column["contra"]] if "contra" in column else entails * 0
    return torch.stack([entails, (1 - entails - contradicts).clamp(min=0), contradicts], dim=1)
