"""Runs first in every Python process of a topology: the network guard, and what was asked for."""

import os
import runpy
import sys
import zlib
from pathlib import Path
from types import ModuleType

MODELS = "factdesk.agents.models"


class WordModel:
    """Stands in for any local model, by shared words alone."""

    batch = 64

    def __init__(self, use, spec, *_):
        self._job = spec.job

    def run(self, pairs):
        import numpy as np

        from factdesk.agents.text.terms import terms

        rows = [self._row(set(terms(first)), set(terms(second))) for first, second in pairs]
        return [np.array(row, np.float32) for row in rows]

    def _row(self, first, second):
        if self._job == "embed":
            counts = [0.01] * 64
            for term in first:
                counts[zlib.crc32(term.encode()) % 64] += 1
            length = sum(count**2 for count in counts) ** 0.5
            return [count / length for count in counts]
        return {
            "rerank": [20 * len(first & second) / max(len(first), 1) - 7],
            "entail": [0.98, 0.01, 0.01] if second <= first else [0.01, 0.98, 0.01],
            "answer": [0, 0, -10, 10],
        }[self._job]


def replace_module(name, **members):
    sys.modules[name] = module = ModuleType(name)
    vars(module).update(members)


runpy.run_path(str(Path(__file__).parents[2] / "stack" / "guard" / "sitecustomize.py"))
if os.environ.get("TOPOLOGY_STAND_INS"):
    replace_module(f"{MODELS}.loading", open_model=WordModel)
