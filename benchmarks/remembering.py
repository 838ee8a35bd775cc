"""An engine that keeps its results on disk, so that accuracy can be measured again in seconds.

Never use it to measure time.
"""

import hashlib
import sqlite3
from collections.abc import Sequence

import numpy as np

from factdesk.agents.models.client import Pair, Scores
from factdesk.agents.models.engine import LocalEngine
from factdesk.agents.models.onnx_encoder import makers_digest
from factdesk.agents.settings import Settings


class RememberingEngine(LocalEngine):
    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._making = makers_digest(), settings.device  # the results of another are not taken
        settings.cache.mkdir(parents=True, exist_ok=True)
        self._db = sqlite3.connect(settings.cache / "benchmark-results.db", timeout=60)
        self._db.execute("pragma journal_mode=wal")
        self._db.execute("pragma synchronous=off")
        self._db.execute("create table if not exists results (key blob primary key, row blob)")

    async def infer(self, use: str, pairs: Sequence[Pair]) -> Scores:
        model = self._making, use, self.name_of(use)
        keys = [hashlib.sha256(repr((model, *pair)).encode()).digest() for pair in pairs]
        new = {key: pair for key, pair in zip(keys, pairs, strict=True) if not self._row(key)}
        if new:
            rows = await super().infer(use, list(new.values()))
            with self._db:
                fresh = [(key, row.tobytes()) for key, row in zip(new, rows, strict=True)]
                self._db.executemany("insert or replace into results values (?, ?)", fresh)
        return np.stack([np.frombuffer(self._row(key), np.float32) for key in keys])

    def _row(self, key: bytes) -> bytes:
        found = self._db.execute("select row from results where key = ?", (key,)).fetchone()
        return found[0] if found else b""
