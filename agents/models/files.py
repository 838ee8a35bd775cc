"""Finds a model's files: in a folder, in the cache, or else on the hub, once."""

import os
from pathlib import Path

import huggingface_hub
import huggingface_hub.constants

from factdesk.contracts.errors import SetupNeeded
from factdesk.contracts.network import proxy_url

# Top-level files only, and never pickled weights: loading those can run code.
_WANTED = ["*.json", "model*.safetensors", "*.model", "vocab.txt", "merges.txt"]
_UNWANTED = ["*/*"]


def find_model(name: str, folder: Path | None) -> Path | None:
    """Where the model is on this machine, without touching the network."""
    places = [Path(name).expanduser(), *([folder / name] if folder else [])]
    config = None if places[0].is_absolute() else _cached_config(name)
    if config:
        places.append(config.parent)
    return next((place for place in places if _is_whole(place)), None)


def fetch_model(name: str, folder: Path | None) -> Path:
    """Downloads with progress on standard error. `HF_ENDPOINT` and proxies are honoured."""
    if found := find_model(name, folder):
        return found
    _prepare_hub()
    try:
        place = Path(
            huggingface_hub.snapshot_download(
                name, allow_patterns=_WANTED, ignore_patterns=_UNWANTED
            )
        )
    except Exception as error:  # the hub's client lets each HTTP library's own errors through
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise SetupNeeded(
            f"cannot get the model {name} ({cause}). Set HF_ENDPOINT to a mirror, or run "
            "`factdesk fetch --to FOLDER` on a connected machine and set FACTDESK_MODELS_DIR",
            code="model_missing",
        ) from error
    if not _is_whole(place):
        raise SetupNeeded(f"the model {name} has no safetensors weights", code="model_missing")
    return place


def _prepare_hub() -> None:
    # Xet storage has hosts and an HTTP client of its own, which a mirror does not cover.
    huggingface_hub.constants.HF_HUB_DISABLE_XET = True
    for name, value in list(os.environ.items()):  # the hub's client reads them itself
        if value and name.lower() in ("all_proxy", "http_proxy", "https_proxy"):
            os.environ[name] = proxy_url(value)


def _cached_config(name: str) -> Path | None:
    try:
        found = huggingface_hub.try_to_load_from_cache(name, "config.json")
    except ValueError:  # not a hub name
        return None
    return Path(found) if isinstance(found, str) else None


def _is_whole(place: Path) -> bool:
    """An interrupted download leaves some of the files."""
    tokenizers = ("tokenizer.json", "*.model", "vocab.*")
    return (
        (place / "config.json").is_file()
        and any(place.glob("model*.safetensors"))
        and any(any(place.glob(pattern)) for pattern in tokenizers)
    )
