"""Reads a safetensors file piece by piece.

The file is not mapped: a mapping would keep every page that was touched, and for the multilingual
models four fifths of the file are a word table of which a text needs a few rows.
"""

import json
import math
from pathlib import Path

import numpy as np

from factdesk.agents.models.spec import Scores

_TYPES: dict[str, np.dtype[np.floating]] = {"F32": np.dtype("<f4"), "F16": np.dtype("<f2")}
_BASES = ("bert.", "roberta.", "deberta.")  # a model with a head keeps its encoder under one


class Weights:
    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            size = path.stat().st_size
            if not 0 < length < size:
                raise ValueError(f"{path} is not a safetensors file")
            header = json.loads(file.read(length))
        header.pop("__metadata__", None)
        self._start = 8 + length
        if self._start + max(entry["data_offsets"][1] for entry in header.values()) > size:
            raise ValueError(f"{path} is cut short")
        self._entries = {
            name.partition(".")[2] if name.startswith(_BASES) else name: entry
            for name, entry in header.items()
        }

    def holds(self, name: str) -> bool:
        return name in self._entries and self._entries[name]["dtype"] in _TYPES

    def __getitem__(self, name: str) -> Scores:
        dtype, shape, start = self._place(name)
        stored = np.fromfile(self._path, dtype, math.prod(shape), offset=start)
        return stored.reshape(shape).astype(np.float32, copy=False)

    def rows(self, name: str, ids: list[int]) -> Scores:
        dtype, (count, width), start = self._place(name)
        if max(ids) >= count:
            raise ValueError(f"the tokenizer has more words than the {count} of {self._path}")
        size, read = width * dtype.itemsize, []
        with self._path.open("rb", buffering=0) as file:
            for id_ in ids:
                file.seek(start + id_ * size)
                read.append(file.read(size))
        return np.frombuffer(b"".join(read), dtype).reshape(-1, width).astype(np.float32)

    def _place(self, name: str) -> tuple[np.dtype[np.floating], list[int], int]:
        entry = self._entries[name]
        return _TYPES[entry["dtype"]], entry["shape"], self._start + entry["data_offsets"][0]
