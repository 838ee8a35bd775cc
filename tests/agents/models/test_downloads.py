"""A model is fetched at its first use, from a loopback mirror, and the run hears how far it is."""

import asyncio
import hashlib
import json
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
from huggingface_hub import constants as hub

from factdesk.agents.models import loading
from factdesk.agents.models.engine import LocalEngine
from factdesk.agents.models.files import Download, fetch_model, find_model
from factdesk.agents.runtime import actors
from factdesk.agents.runtime.downloads import telling_of_downloads
from factdesk.agents.runtime.inference import RemoteEngine
from factdesk.agents.settings import Settings
from factdesk.contracts.errors import SetupNeeded
from factdesk.contracts.failures import worded
from tests.agents.sources.stand_ins import Said, Server

COMMIT = "c" * 40
MODULES = [{"path": "1_Pooling", "type": "sentence_transformers.models.Pooling"}]
WANTED = {
    "config.json": b"{}",
    "model.safetensors": bytes(30_000_000),
    "tokenizer.json": b"{ }",
    "modules.json": json.dumps(MODULES).encode(),
    "1_Pooling/config.json": b"{  }",
}
FILES = WANTED | dict.fromkeys(["pytorch_model.bin", "onnx/model.onnx", "onnx/config.json"], b"x")


def reply(asked):
    if "/a/b" not in asked.path:
        return Said(status=404)
    if "/tree/" in asked.path:
        sizes = [{"path": name, "size": len(data)} for name, data in FILES.items()]
        return json.dumps([{"type": "file", "oid": COMMIT, **each} for each in sizes])
    if asked.path.startswith("/api/"):
        return {"id": "a/b", "sha": COMMIT, "siblings": [{"rfilename": name} for name in FILES]}
    data = FILES[asked.path.split("/", 5)[-1]]
    headers = {"ETag": hashlib.sha256(data).hexdigest(), "X-Repo-Commit": COMMIT}
    body = b"" if asked.method == "HEAD" else data
    return Said(body, headers=headers | {"Content-Length": len(data)})


@pytest.fixture
async def mirror(tmp_path, monkeypatch):
    async with Server({"*": reply}) as server:
        template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(hub, "ENDPOINT", server.url)
        monkeypatch.setattr(hub, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(hub, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(hub, "HF_HUB_OFFLINE", False)
        huggingface_hub.close_session()
        yield server
        huggingface_hub.close_session()


async def test_only_what_is_needed_is_fetched_once_and_its_bytes_are_told(mirror):
    told, size = [], sum(map(len, WANTED.values()))
    place = await asyncio.to_thread(fetch_model, "a/b", None, told.append)
    assert {str(path.relative_to(place)) for path in place.rglob("*.*")} == WANTED.keys()
    assert max(told) == Download("a/b", size, size)
    assert any(0 < each.done < each.total for each in told)
    mirror.asked.clear()
    assert await asyncio.to_thread(fetch_model, "a/b", None) == place and not mirror.asked
    (place / "1_Pooling" / "config.json").unlink()  # as earlier releases left it
    assert find_model("a/b", None) is None
    assert await asyncio.to_thread(fetch_model, "a/b", None) == find_model("a/b", None)


def through_an_actor(settings, monkeypatch):
    """The actor's and the caller's own code, with a plain call in Ray's place."""
    actor = actors.ModelActor.__new__(actors.ModelActor)
    actor._engine, actor._busy, actor._is_leaving = LocalEngine(settings), 0, False

    async def observe():
        return [SimpleNamespace(name="one", state="ready")]

    engine, handle = RemoteEngine(settings), SimpleNamespace(remote=actor.infer)
    engine._replicas = SimpleNamespace(
        observe=observe, handle=lambda _: SimpleNamespace(infer=handle)
    )
    monkeypatch.setattr(actors, "DOWNLOAD_NEWS_SECONDS", 0.01)
    return engine


async def test_a_run_hears_of_a_download_by_an_actor(mirror, monkeypatch):
    model = SimpleNamespace(batch=1, run=lambda _: [np.ones(1, np.float32)])
    monkeypatch.setattr(loading, "open_model", lambda *_: model)
    engine, told = through_an_actor(Settings(models={"rerank_en": "a/b"}), monkeypatch), []

    async def tell(*events):
        told.extend(events)

    mirror.delay = 0.1
    handler = telling_of_downloads(lambda pairs, _: engine.infer("rerank_en", pairs))
    assert (await handler([("a", "b")], SimpleNamespace(tell=tell))).tolist() == [[1]]
    assert told[0].message == "downloading the model a/b, once" and told[-1].message == ""
    assert worded(told[0].failure, "zh").startswith("正在下载模型 a/b")
    assert len(told) <= 14


async def test_a_model_that_cannot_be_had_ends_the_wait_with_what_to_do(mirror, monkeypatch):
    engine = through_an_actor(Settings(models={"rerank_en": "no/such"}), monkeypatch)
    mirror.delay = 0.1
    with pytest.raises(SetupNeeded, match=r"cannot get the model no/such .*factdesk fetch"):
        await engine.infer("rerank_en", [("a", "b")])
