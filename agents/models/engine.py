"""Runs the models in this process. Each loads at its first use, and results are remembered."""

import asyncio
import hashlib
import threading
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import numpy as np

from factdesk.agents.models.catalogue import catalogue
from factdesk.agents.models.client import Pair, Scores
from factdesk.agents.models.files import fetch_model
from factdesk.agents.models.spec import ModelSpec
from factdesk.agents.settings import Settings
from factdesk.contracts.errors import SetupNeeded

REMEMBERED_RESULTS = 20_000


class Loaded(Protocol):
    def run(self, pairs: Sequence[Pair]) -> list[Scores]: ...


class LocalEngine:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._specs = catalogue(settings)
        self._networks: dict[str, Loaded] = {}
        self._results: OrderedDict[bytes, Scores] = OrderedDict()
        self._loading = {use: threading.Lock() for use in self._specs}
        # One batch at a time, since torch uses every core that it is given. And always on one
        # thread, since the allocator keeps what each thread needed for its largest batch.
        self._worker = ThreadPoolExecutor(1, "models")

    def name_of(self, use: str) -> str:
        return self._specs[use].name

    async def infer(self, use: str, pairs: Sequence[Pair]) -> Scores:
        network = self._networks.get(use) or await asyncio.to_thread(self.load, use)
        return await asyncio.wrap_future(self._worker.submit(self._infer, network, use, pairs))

    def load(self, use: str) -> Loaded:
        with self._loading[use]:
            if use not in self._networks:
                spec = self._specs[use]
                folder = fetch_model(spec.name, self._settings.models_dir)
                self._networks[use] = self._worker.submit(self._open, spec, folder).result()
            return self._networks[use]

    def _open(self, spec: ModelSpec, folder: Path) -> Loaded:
        # These imports take seconds.
        from factdesk.agents.models.deberta import Deberta, is_deberta_v3
        from factdesk.agents.models.tensors import choose_device

        device = choose_device(self._settings.device, self._settings.threads)
        try:
            if is_deberta_v3(spec, folder):
                return Deberta(spec, folder, device)
            from factdesk.agents.models.network import Network

            return Network(spec, folder, device)
        except Exception as error:  # each model family fails in its own way
            raise SetupNeeded(
                f"cannot load the model {spec.name} on {device}: {error}", code="model_broken"
            ) from error

    def _infer(self, network: Loaded, use: str, pairs: Sequence[Pair]) -> Scores:
        keys = [hashlib.sha256(repr((use, *pair)).encode()).digest() for pair in pairs]
        new = {k: pair for k, pair in zip(keys, pairs, strict=True) if k not in self._results}
        if new:
            self._results.update(zip(new, network.run(list(new.values())), strict=True))
        rows = np.stack([self._results[key] for key in keys])
        while len(self._results) > REMEMBERED_RESULTS:
            self._results.popitem(last=False)
        return rows
