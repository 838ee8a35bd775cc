"""Loading, sharing the cores, remembering and letting go, with a model that only counts."""

import asyncio
import subprocess
import sys
import threading
import weakref

import numpy as np
import pytest

from factdesk.agents.models import engine as engine_module
from factdesk.agents.models import loading
from factdesk.agents.models.engine import LocalEngine
from factdesk.agents.settings import Settings
from tests.paths import ROOT


class Lengths:
    batch = 1

    def __init__(self, read, go):
        self.read, self.go = read, go

    def run(self, pairs):
        assert self.go.wait(60)
        self.read += [text for text, _ in pairs]
        return [np.array([len(text)], np.float32) for text, _ in pairs]


class Counted:
    def __init__(self):
        self.read, self.loaded, self.go = [], [], threading.Event()
        self.go.set()

    def open(self, *_):
        self.loaded.append(weakref.ref(model := Lengths(self.read, self.go)))
        return model


@pytest.fixture
def counted(monkeypatch):
    monkeypatch.setattr(engine_module, "fetch_model", lambda *_: None)
    monkeypatch.setattr(loading, "open_model", (counted := Counted()).open)
    return counted


def texts(*each):
    return [(text, "") for text in each]


async def test_calls_at_once_share_one_loading_and_no_text_is_read_twice(counted):
    engine = LocalEngine(Settings(threads=2))
    first, second = await asyncio.gather(
        engine.infer("embed", texts("a", "ccc", "bb", "a")), engine.infer("embed", texts("dddd"))
    )
    again = await engine.infer("embed", texts("dddd", "eeeee", "a"))
    assert [rows[:, 0].tolist() for rows in (first, second, again)] == [
        [1, 3, 2, 1],
        [4],
        [4, 5, 1],
    ]
    assert len(counted.loaded) == 1 and sorted(map(len, counted.read)) == [1, 2, 3, 4, 5]


async def test_a_call_with_more_texts_than_are_remembered_gets_them_all(counted, monkeypatch):
    monkeypatch.setattr(engine_module, "REMEMBERED_BYTES", 600)
    engine, asked = LocalEngine(Settings()), texts("a", "bb", "ccc", "dddd")
    for read in (4, 6):
        assert (await engine.infer("embed", asked))[:, 0].tolist() == [1, 2, 3, 4]
        assert len(counted.read) == read


async def test_a_short_call_passes_a_long_one_and_a_cancelled_one_stops(counted):
    engine = LocalEngine(Settings(threads=1))
    engine.load("embed")
    counted.go.clear()
    long = asyncio.ensure_future(engine.infer("embed", texts(*map(str, range(10_000)))))
    short = asyncio.ensure_future(engine.infer("embed", texts("short")))
    await asyncio.sleep(0.2)
    counted.go.set()
    await short
    long.cancel()
    await engine.infer("embed", texts("last"))
    await engine.infer("embed", texts("very last"))
    assert counted.read.index("short") == 2
    assert len(counted.read) < 100 and counted.read[-2:] == ["last", "very last"]


async def test_an_idle_model_is_let_go_and_loaded_again(counted):
    engine = LocalEngine(Settings(model_idle_seconds=0.05))
    await engine.infer("embed", texts("a"))
    async with asyncio.timeout(60):
        while counted.loaded[0]():
            await asyncio.sleep(0.02)
    assert (await engine.infer("embed", texts("bb"))).tolist() == [[2]]
    assert len(counted.loaded) == 2


@pytest.mark.models
def test_the_default_models_need_no_torch_and_report_to_nobody():
    program = """
import os, sys
sys.modules["torch"] = sys.modules["transformers"] = None
os.environ.pop("ORT_DISABLE_TELEMETRY", None)

def check(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print("silenced", os.environ["ORT_DISABLE_TELEMETRY"])

sys.addaudithook(check)
from factdesk.agents.models.catalogue import DEFAULTS
from factdesk.agents.models.engine import LocalEngine
from factdesk.agents.settings import Settings
engine = LocalEngine(Settings())
print(*(len(engine.load(use).run([("Who?", "Ada did.")])[0]) for use in DEFAULTS))
"""
    said = subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True)
    assert said.splitlines() == ["silenced 1", "1 1 384 4 3 3"]
