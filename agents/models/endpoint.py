"""An embedder or a reranker behind an OpenAI-compatible URL."""

import json
import time
from collections.abc import Sequence
from itertools import groupby
from typing import Any
from urllib.request import getproxies

import httpx
import numpy as np

from factdesk.agents.models.calibration import Calibrated
from factdesk.agents.models.catalogue import REMOTE
from factdesk.agents.models.embedder import prefixes_for, unit
from factdesk.agents.models.spec import Model, Pair, Scores
from factdesk.agents.settings import Settings
from factdesk.agents.settings.language_models import Endpoint
from factdesk.contracts.errors import SetupNeeded, TryLater
from factdesk.contracts.network import proxy_for
from factdesk.contracts.values import one_line

BATCH = 32  # the most that several servers take
CONNECT_SECONDS = 20
WAITS = (1, 4)  # before the second and the third try
LONGEST_BODY = 64_000_000
LONGEST_TEXT = 2_000  # characters; a text that a server still finds too long is halved
SHORTEST_TEXT = 200
LONGEST_REASON = 200


def open_endpoint(use: str, endpoint: Endpoint, settings: Settings) -> Model:
    if (use := use.removeprefix(REMOTE)) == "embed":
        return _Embeddings(endpoint, settings)
    return Calibrated(_Reranks(endpoint), use)


class _Refused(SetupNeeded):
    """The server dislikes the request, perhaps for the length of a text."""


class _Client:
    batch = BATCH

    def __init__(self, endpoint: Endpoint, path: str) -> None:
        self._endpoint, self._key = endpoint, endpoint.secret()
        self._url = f"{endpoint.url.removesuffix(path)}{path}"
        try:
            route = httpx.HTTPTransport(proxy=proxy_for(endpoint.url, getproxies()))
        except (ValueError, httpx.InvalidURL):
            raise SetupNeeded("the environment's proxy is neither HTTP nor SOCKS5") from None
        self._http = httpx.Client(
            transport=route,
            headers={"authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=httpx.Timeout(endpoint.seconds, connect=CONNECT_SECONDS),
        )

    def run(self, pairs: Sequence[Pair]) -> list[Scores]:
        return self._within(pairs, LONGEST_TEXT)

    def _within(self, pairs: Sequence[Pair], characters: int) -> list[Scores]:
        """A local model reads a long text's beginning. Many servers refuse it instead."""
        try:
            return self._ask([(a[:characters], b[:characters]) for a, b in pairs])
        except _Refused:
            longest = min(characters, max(len(text) for pair in pairs for text in pair))
            if longest <= SHORTEST_TEXT:
                raise
            if len(pairs) == 1:
                return self._within(pairs, longest // 2)
            return [row for pair in pairs for row in self._within([pair], characters)]
        except (KeyError, TypeError, ValueError, RecursionError):
            raise TryLater(self._told("its reply is not what was asked for")) from None

    def _ask(self, pairs: list[Pair]) -> list[Scores]:
        raise NotImplementedError

    def _post(self, body: dict[str, Any], listed: str, field: str, count: int) -> Scores:
        """The `field` of each item in the reply, in the order of the request."""
        items = self._reply({**self._endpoint.extra, "model": self._endpoint.model, **body})[listed]
        by_index = {item["index"]: item[field] for item in items}
        values = np.array([by_index[at] for at in range(count)], np.float32)
        if not (values.size and np.isfinite(values).all()):
            raise ValueError
        return values

    def _reply(self, body: dict[str, Any]) -> Any:
        for wait in WAITS:
            try:
                return self._send(body)
            except TryLater:
                time.sleep(wait)
        return self._send(body)

    def _send(self, body: dict[str, Any]) -> Any:
        received = bytearray()
        try:
            with self._http.stream("POST", self._url, json=body) as response:
                for piece in response.iter_bytes():
                    received += piece
                    if len(received) > LONGEST_BODY:
                        raise ValueError
        except httpx.HTTPError as error:
            raise TryLater(self._told(f"the connection failed: {type(error).__name__}")) from None
        if response.is_success:
            return json.loads(received)
        status, said = response.status_code, received.decode(errors="replace")
        if status in (401, 403):  # such a reply may repeat a part of the key
            raise SetupNeeded(self._told(f"it refuses the key (HTTP {status})"), code="model_setup")
        said = said.replace(self._key, "[key]") if self._key else said
        told = self._told(f"HTTP {status}, {one_line(said)[:LONGEST_REASON]}")
        if status in (408, 429) or status >= 500:
            raise TryLater(told)
        raise (_Refused if status in (400, 413, 422) else SetupNeeded)(told, code="model_setup")

    def _told(self, why: str) -> str:
        return f"the model {self._endpoint.model} at {self._url} cannot be used: {why}"


class _Embeddings(_Client):
    def __init__(self, endpoint: Endpoint, settings: Settings) -> None:
        super().__init__(endpoint, "/embeddings")
        self._prefixes = prefixes_for(endpoint.model, settings)

    def _ask(self, pairs: list[Pair]) -> list[Scores]:
        texts = [self._prefixes.of(pair) + pair[0] or " " for pair in pairs]  # none may be empty
        body = {"input": texts, "encoding_format": "float"}
        vectors = self._post(body, "data", "embedding", len(texts))
        if vectors.ndim != 2:
            raise ValueError
        return [unit(vector) for vector in vectors]


class _Reranks(_Client):
    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint, "/rerank")
        self._gives_shares: bool | None = None

    def _ask(self, pairs: list[Pair]) -> list[Scores]:
        scores: dict[Pair, float] = {}
        for query, group in groupby(sorted(set(pairs)), key=lambda pair: pair[0]):
            asked = list(group)
            texts = [passage or " " for _, passage in asked]
            body = {"query": query, "documents": texts, "top_n": len(texts)}
            given = self._post(body, "results", "relevance_score", len(texts))
            scores.update(zip(asked, map(float, given), strict=True))
        rows = np.array([[scores[pair]] for pair in pairs])
        if self._gives_shares is None:  # the first call is the calibration's, from best to worst
            self._gives_shares = bool(rows.min() >= 0 and rows.max() <= 1)
        if self._gives_shares:  # they crowd at both ends, and logits do not
            rows = rows.clip(1e-7, 1 - 1e-7)
            rows = np.log(rows / (1 - rows))
        return list(rows.astype(np.float32))
