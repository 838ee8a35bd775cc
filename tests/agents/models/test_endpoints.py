"""Embedding and reranking at a loopback server, and what may be sent to a remote one."""

import json
import zlib
from importlib import resources

import numpy as np
import pytest

from factdesk.agents.models import calibration, endpoint
from factdesk.agents.models.access import models_for
from factdesk.agents.models.catalogue import DEFAULTS, catalogue
from factdesk.agents.models.client import Models
from factdesk.agents.models.engine import LocalEngine
from factdesk.agents.reading.embedding import embed_next_allowed
from factdesk.agents.settings import Settings, load_settings
from factdesk.contracts.errors import BadInput, SetupNeeded, TryLater
from factdesk.store import local_only
from factdesk.store.search import backlog
from tests.agents.reading.library import Library
from tests.agents.sources.stand_ins import Said, Server

KEY = "a-secret-key"
STORED = resources.files("factdesk.agents.models") / calibration.DEFAULT_SCORES
LOGITS = dict(
    zip(
        calibration.inputs("rerank_en"),
        json.loads(STORED.read_text())["rerank_en"]["en"],
        strict=True,
    )
)


def vector_of(text):
    return np.random.default_rng(zlib.crc32(text.encode())).normal(size=8)


def embeddings(asked):
    texts = list(enumerate(asked.json["input"]))
    return {"data": [{"index": at, "embedding": list(vector_of(t))} for at, t in texts[::-1]]}


def reranks(form):
    """It agrees with the default reranker, on a scale of its own. A new passage is its logit."""

    def reply(asked):
        pairs = [(asked.json["query"], text) for text in asked.json["documents"]]
        scores = [form(LOGITS[pair] if pair in LOGITS else float(pair[1])) for pair in pairs]
        best_first = sorted(enumerate(scores), key=lambda each: -each[1])
        return {"results": [{"index": at, "relevance_score": score} for at, score in best_first]}

    return reply


def served(server, **more):
    return {"url": f"{server.url}/v1", "model": "e5-large", "key": KEY, **more}


@pytest.fixture(autouse=True)
def no_waits(monkeypatch):
    monkeypatch.setattr(endpoint, "WAITS", (0, 0))


async def test_vectors_come_in_order_and_in_batches_with_prefixes_and_key():
    texts = [f"text {n}" for n in range(40)]
    async with Server({"/v1/embeddings": embeddings}) as server:
        settings = Settings(embedding_endpoint=served(server, extra={"dimensions": 8}))
        models = Models(LocalEngine(settings))
        vectors = await models.embed("embed", texts)
        await models.embed("embed", ["why?"], as_query=True)
    expected = np.array([vector_of(f"passage: {text}") for text in texts])
    np.testing.assert_allclose(vectors, expected / np.linalg.norm(expected, axis=1)[:, None], 1e-5)
    assert sorted(len(asked.json["input"]) for asked in server.asked) == [1, 8, 32]
    last = server.asked[-1]
    assert last.json["input"] == ["query: why?"] and last.json["dimensions"] == 8
    assert last.headers["authorization"] == f"Bearer {KEY}"
    assert "embed" not in catalogue(settings)  # so it is not downloaded


@pytest.mark.parametrize("form", [lambda x: 1 / (1 + np.exp(-x / 2)), lambda x: 40 + 3 * x])
async def test_a_rerankers_scores_are_put_on_the_defaults_scale(form):
    async with Server({"/v1/rerank": reranks(form)}) as server:
        models = Models(LocalEngine(Settings(rerank_endpoint=served(server))))
        pairs = [("a?", "-8"), ("b?", "7"), ("a?", "0.5"), ("a?", "13")]
        assert await models.rerank("rerank_en", pairs) == pytest.approx([-8, 7, 0.5, 13], abs=0.05)


async def test_a_reranker_that_gives_everything_one_score_is_refused():
    async with Server({"/v1/rerank": reranks(lambda _: 0.5)}) as server:
        models = Models(LocalEngine(Settings(rerank_endpoint=served(server))))
        with pytest.raises(SetupNeeded, match="does not tell passages"):
            await models.rerank("rerank_en", [("a?", "1")])


async def test_a_text_that_is_too_long_for_the_server_loses_its_end():
    def limited(asked):
        too_long = max(map(len, asked.json["input"])) > 600
        return Said("input is too long", 400) if too_long else embeddings(asked)

    async with Server({"/v1/embeddings": [Said(status=503), limited]}) as server:
        engine = LocalEngine(Settings(embedding_endpoint=served(server), passage_prefix=""))
        vectors = await Models(engine).embed("embed", ["x" * 5000, "y" * 550])
    for vector, text in zip(vectors, ["x" * 500, "y" * 550], strict=True):
        np.testing.assert_allclose(vector, vector_of(text) / np.linalg.norm(vector_of(text)), 1e-5)


@pytest.mark.parametrize(
    ("reply", "error", "told"),
    [
        (Said(f"wrong key {KEY[:8]}", 401), SetupNeeded, "refuses the key"),
        (Said(f"no such model for {KEY}", 404), SetupNeeded, "HTTP 404, no such model"),
        (Said("no such model", 400), SetupNeeded, "HTTP 400, no such model"),
        (Said(status=302, headers={"Location": "/elsewhere"}), SetupNeeded, "HTTP 302"),
        (Said("busy", 429), TryLater, "HTTP 429"),
        (Said("<html>"), TryLater, "not what was asked for"),
        ({"data": []}, TryLater, "not what was asked for"),
        ({"data": [{"index": 0, "embedding": []}]}, TryLater, "not what was asked for"),
        ({"data": [{"index": 0, "embedding": [None]}]}, TryLater, "not what was asked for"),
    ],
)
async def test_a_failure_names_its_cause_and_never_the_key(reply, error, told):
    async with Server({"*": reply}) as server:
        engine = LocalEngine(Settings(embedding_endpoint=served(server)))
        with pytest.raises(error, match=told) as raised:
            await engine.infer("embed", [("a", "")])
    assert KEY[:8] not in str(raised.value) and set(server.paths) == {"/v1/embeddings"}


def test_a_remote_embedder_needs_leave_to_read_whole_documents(monkeypatch, tmp_path):
    monkeypatch.setenv("FACTDESK_HOME", str(tmp_path))
    monkeypatch.setenv("FACTDESK_EMBEDDING_ENDPOINT__URL", "https://embeddings.test/v1")
    monkeypatch.setenv("FACTDESK_EMBEDDING_ENDPOINT__MODEL", "large")
    with pytest.raises(BadInput, match=r"embedding_endpoint: .*whole_documents"):
        load_settings()
    monkeypatch.setenv("FACTDESK_EMBEDDING_ENDPOINT__WHOLE_DOCUMENTS", "1")
    assert load_settings().embedding_endpoint.is_remote


class NoLocalModels(LocalEngine):
    async def infer(self, use, pairs):
        if use in DEFAULTS:
            return np.ones((len(pairs), 1), np.float32)
        return await super().infer(use, pairs)


async def test_a_remote_reranker_gets_nothing_of_local_only_work_even_if_marked_meanwhile():
    marked = True

    async def is_local_only():
        return marked

    async with Server({"/v1/rerank": reranks(float)}) as server:
        settings = Settings(rerank_endpoint=served(server, remote=True))
        engine = NoLocalModels(settings)
        for models in (Models(engine), await models_for(engine, settings, is_local_only)):
            assert await models.rerank("rerank_en", [("secret?", "3")]) == [1]
            assert models.used == (DEFAULTS["rerank_en"].name,)
        marked = False
        models = await models_for(engine, settings, is_local_only)
        assert await models.rerank("rerank_en", [("open?", "3")]) == pytest.approx([3], abs=0.05)
        assert models.used == ("e5-large at 127.0.0.1",)
        marked = True
        with pytest.raises(TryLater, match="never sent"):
            await models.rerank("rerank_en", [("secret?", "4")])
    assert not any(b"secret" in asked.body for asked in server.asked)


async def test_a_local_only_library_is_embedded_here_and_the_others_remotely(tmp_path):
    async with Server({"*": embeddings}) as server, Library.open(tmp_path / "a.db") as shared:
        private = await Library.named(shared.db, "private")
        await shared.add({"a.txt": "The ferry leaves the harbour at noon."})
        await private.add({"b.txt": "The merger talks resume in Zurich."})
        async with shared.db.write() as connection:
            await local_only.mark(connection, private.id, local_only=True)
        settings = Settings(embedding_endpoint=served(server, remote=True, whole_documents=True))
        engine = NoLocalModels(settings)
        for _ in range(10):
            await embed_next_allowed(shared.db, engine, settings)
        async with shared.db.read() as connection:
            backlogs = await backlog.backlogs(connection, None)
    assert {each.library_id: (each.embedder, each.waiting) for each in backlogs} == {
        shared.id: (engine.name_of("remote:embed"), 0),
        private.id: (DEFAULTS["embed"].name, 0),
    }
    sent = b" ".join(asked.body for asked in server.asked)
    assert b"ferry" in sent and b"merger" not in sent
