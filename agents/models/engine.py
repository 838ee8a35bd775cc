"""Runs the models in this process. Each is fetched and loaded at its first use, and let go when
idle. Results are remembered."""

import asyncio
import ctypes
import hashlib
import os
import sys
import threading
import time
from collections import OrderedDict
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import islice

import numpy as np
import psutil

from factdesk.agents.models.catalogue import catalogue, endpoints, names
from factdesk.agents.models.files import Download, fetch_model
from factdesk.agents.models.spec import Model, Pair, Scores
from factdesk.agents.settings import Settings

REMEMBERED_BYTES = 32_000_000  # 18,000 of the default embedder's vectors
BYTES_A_RESULT = 250  # beside its numbers


class LocalEngine:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._specs, self._endpoints = catalogue(settings), endpoints(settings)
        self._names = names(settings)
        self._threads = settings.threads or _usable_cores()
        self._cores = ThreadPoolExecutor(self._threads, "models")
        self._senders = {
            use: ThreadPoolExecutor(endpoint.at_once, "endpoint")
            for use, endpoint in self._endpoints.items()
        }
        self._lock = threading.Lock()  # for all that follows
        self._models: dict[str, Future[Model]] = {}
        self._used_at: dict[str, float] = {}
        self._downloads: dict[str, Download] = {}
        self._results: OrderedDict[bytes, Scores] = OrderedDict()
        self._bytes = 0

    def name_of(self, use: str) -> str:
        return self._names[use]

    async def infer(self, use: str, pairs: Sequence[Pair]) -> Scores:
        keys = [hashlib.sha256(repr((use, *pair)).encode()).digest() for pair in pairs]
        with self._lock:
            rows = {key: self._results[key] for key in keys if key in self._results}
        if new := {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in rows}:
            rows |= await self._compute(use, new)
        with self._lock:
            for key, row in rows.items():
                if key not in self._results:
                    self._results[key] = row
                    self._bytes += row.nbytes + BYTES_A_RESULT
                self._results.move_to_end(key)
            while self._bytes > REMEMBERED_BYTES:
                self._bytes -= self._results.popitem(last=False)[1].nbytes + BYTES_A_RESULT
        return np.stack([rows[key] for key in keys])

    def load(self, use: str) -> Model:
        return self._loading(use).result()

    async def still_downloading(self, use: str, seconds: float) -> Download | None:
        """Waits for the model. After `seconds` of a download, tells how far that has come."""
        loading = self._loading(use)
        while not loading.done():
            waiting = asyncio.wrap_future(loading)
            await asyncio.wait([waiting], timeout=seconds)
            if not waiting.cancel():
                waiting.result()
            if download := self._downloads.get(use):
                return download
        loading.result()
        return None

    async def _compute(self, use: str, pairs: dict[bytes, Pair]) -> dict[bytes, Scores]:
        """Queues only a few batches at a time, so calls take turns and a cancelled one stops."""
        model = await asyncio.wrap_future(self._loading(use))
        pool, rows = self._senders.get(use, self._cores), dict[bytes, Scores]()
        # The longest first, so that the cores end together.
        waiting = iter(sorted(pairs, key=lambda key: -sum(map(len, pairs[key]))))

        async def feed() -> None:
            while keys := list(islice(waiting, model.batch)):
                done = pool.submit(model.run, [pairs[key] for key in keys])
                rows.update(zip(keys, await asyncio.wrap_future(done), strict=True))
                self._used_at[use] = time.monotonic()

        feeders = [asyncio.ensure_future(feed()) for _ in range(min(2 * self._threads, len(pairs)))]
        try:
            await asyncio.gather(*feeders)
        finally:
            for feeder in feeders:
                feeder.cancel()
        return rows

    def _loading(self, use: str) -> Future[Model]:
        with self._lock:
            self._used_at[use] = time.monotonic()
            if use not in self._models:
                self._models[use] = future = Future[Model]()
                future.set_running_or_notify_cancel()  # so no waiter can cancel it for the others
                threading.Thread(target=self._keep, args=(use,), daemon=True).start()
            return self._models[use]

    def _keep(self, use: str) -> None:
        """Loads the model, and lets it go once it has been idle."""
        try:
            self._models[use].set_result(self._open(use))
        except Exception as error:  # noqa: BLE001 (the waiters get it, and the next call tries again)
            with self._lock:
                self._models.pop(use).set_exception(error)
            return
        _give_memory_back()
        left = idle = self._settings.model_idle_seconds
        while left > 0:
            time.sleep(left)
            with self._lock:
                if (left := self._used_at[use] + idle - time.monotonic()) <= 0:
                    del self._models[use]
        _give_memory_back()

    def _open(self, use: str) -> Model:
        if use in self._endpoints:
            from factdesk.agents.models.endpoint import open_endpoint

            return open_endpoint(use, self._endpoints[use], self._settings)
        from factdesk.agents.models.loading import open_model

        spec, tell = self._specs[use], partial(self._downloads.__setitem__, use)
        try:
            folder = fetch_model(spec.name, self._settings.models_dir, tell)
        finally:
            self._downloads.pop(use, None)
        return open_model(use, spec, folder, self._settings, self._threads)


def _usable_cores() -> int:
    """More threads than real cores only slow each other down."""
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, max(psutil.cpu_count(logical=False) or 0, 2))


def _give_memory_back() -> None:
    """glibc keeps what was freed, and making a graph or reading a vocabulary frees a lot."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
