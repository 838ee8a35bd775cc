"""Where the models run."""

import ctypes
import importlib.util

INSTALL_TORCH = "install the torch extra: pip install torch transformers, or scripts/setup --torch"


def has_torch() -> bool:
    return all(map(importlib.util.find_spec, ("torch", "transformers")))


def has_gpu_driver() -> bool:
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


def choose_device(wanted: str) -> str:
    """torch takes seconds and 200 MB, so it is asked only where there is a driver."""
    if wanted != "auto":
        return wanted
    if has_gpu_driver() and has_torch():
        import torch

        if torch.cuda.is_available():
            return "cuda"
    return "cpu"
