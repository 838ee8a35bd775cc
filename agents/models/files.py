"""Finds a model's files: in a folder, in the cache, or else on the hub, once."""

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from factdesk.agents.models.catalogue import DEFAULTS
from factdesk.contracts.errors import SetupNeeded
from factdesk.contracts.network import proxy_url

# Never pickled weights: loading those can run code. Of the folders, only numbered ones, which
# hold a sentence-transformers model's modules.
_WANTED = ["*.json", "model*.safetensors", "*.model", "vocab.txt", "merges.txt"]
_MODULE_WEIGHTS = "[0-9]*/model.safetensors"
_UNWANTED = ["[!0-9]*/*"]


class Download(NamedTuple):
    model: str
    done: int  # bytes
    total: int  # 0 until it is known


def read_json(path: Path) -> Any:
    """Empty for a file that the model does not have."""
    return json.loads(path.read_bytes()) if path.is_file() else {}


def find_model(name: str, folder: Path | None) -> Path | None:
    """Where the model is on this machine, without touching the network."""
    for place in [Path(name).expanduser(), *([folder / name] if folder else [])]:
        if _is_whole(place):
            return place
    cached = None if Path(name).expanduser().is_absolute() else _cached(name)
    return cached if cached and _is_whole(cached) and _has_modules(name, cached) else None


def fetch_model(
    name: str, folder: Path | None, tell: Callable[[Download], None] = lambda _: None
) -> Path:
    """Downloads with progress on standard error. `HF_ENDPOINT` and proxies are honoured."""
    if found := find_model(name, folder):
        return found
    import huggingface_hub

    print(f"Downloading the model {name}, once", file=sys.stderr, flush=True)
    tell(Download(name, 0, 0))
    _prepare_hub()
    try:
        place = Path(
            huggingface_hub.snapshot_download(
                name,
                allow_patterns=[*_WANTED, _MODULE_WEIGHTS],
                ignore_patterns=_UNWANTED,
                tqdm_class=_telling_bar(name, tell),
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


def _telling_bar(name: str, tell: Callable[[Download], None]) -> Any:
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(*arguments, **options)  # type: ignore[no-untyped-call]
            # Away from a terminal a bar is off, and counts nothing itself.
            self._counts_bytes, self._bytes = options.get("unit") == "B", 0

        def update(self, n: float | None = 1) -> Any:
            if self._counts_bytes:
                self._bytes += int(n or 0)
                tell(Download(name, self._bytes, int(self.total or 0)))
            return super().update(n)

    return Bar


def _prepare_hub() -> None:
    from huggingface_hub import constants

    # Xet storage has hosts and an HTTP client of its own, which a mirror does not cover.
    constants.HF_HUB_DISABLE_XET = True
    for name, value in list(os.environ.items()):  # the hub's client reads them itself
        if value and name.lower() in ("all_proxy", "http_proxy", "https_proxy"):
            os.environ[name] = proxy_url(value)


def _cached(name: str) -> Path | None:
    import huggingface_hub

    try:
        found = huggingface_hub.try_to_load_from_cache(name, "config.json")
    except ValueError:  # not a hub name
        return None
    return Path(found).parent if isinstance(found, str) else None


def _is_whole(place: Path) -> bool:
    """An interrupted download leaves some of the files."""
    tokenizers = ("tokenizer.json", "*.model", "vocab.*")
    return (
        (place / "config.json").is_file()
        and any(place.glob("model*.safetensors"))
        and any(any(place.glob(pattern)) for pattern in tokenizers)
    )


def _has_modules(name: str, place: Path) -> bool:
    """Earlier releases fetched no pooling. The default embedder's is known without it."""
    return name == DEFAULTS["embed"].name or all(
        (place / module["path"] / "config.json").is_file()
        for module in read_json(place / "modules.json")
        if module["type"].endswith(("Pooling", "Dense"))
    )
