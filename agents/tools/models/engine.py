"""Runs the models in this process. Each loads at its first use, and results are remembered."""

import asyncio
import hashlib
import threading
from collections import OrderedDict
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from factdesk.agents.settings import Settings
from factdesk.agents.tools.models.catalogue import catalogue
from factdesk.agents.tools.models.client import Pair, Scores
from factdesk.agents.tools.models.files import fetch_model

if TYPE_CHECKING:
    from factdesk.agents.tools.models.network import Network

REMEMBERED_RESULTS = 20_000


class LocalEngine:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._specs = catalogue(settings)
        self._networks: dict[str, Network] = {}
        self._results: OrderedDict[bytes, Scores] = OrderedDict()
        self._loading = {use: threading.Lock() for use in self._specs}
        # One batch at a time: torch already uses every core that it is given.
        self._turn = threading.Lock()

    def name_of(self, use: str) -> str:
        return self._specs[use].name

    async def infer(self, use: str, pairs: Sequence[Pair]) -> Scores:
        return await asyncio.to_thread(self._infer, use, pairs)

    def load(self, use: str) -> "Network":
        with self._loading[use]:
            if use not in self._networks:
                spec, settings = self._specs[use], self._settings
                folder = fetch_model(spec.name, settings.models_dir)
                from factdesk.agents.tools.models.network import Network  # takes seconds

                with self._turn:
                    self._networks[use] = Network(spec, folder, settings.device, settings.threads)
            return self._networks[use]

    def _infer(self, use: str, pairs: Sequence[Pair]) -> Scores:
        network = self.load(use)
        keys = [hashlib.sha256(repr((use, *pair)).encode()).digest() for pair in pairs]
        with self._turn:
            new = {k: pair for k, pair in zip(keys, pairs, strict=True) if k not in self._results}
            if new:
                self._results.update(zip(new, network.run(list(new.values())), strict=True))
            rows = np.stack([self._results[key] for key in keys])
            while len(self._results) > REMEMBERED_RESULTS:
                self._results.popitem(last=False)
        return rows
