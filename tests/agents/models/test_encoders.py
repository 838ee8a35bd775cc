"""Both ways of running a model give what `transformers` gives."""

import os

import numpy as np
import pytest

from factdesk.agents.models import devices, loading
from factdesk.agents.models.files import read_json
from factdesk.agents.models.heads import PairModel
from factdesk.agents.models.onnx_encoder import OnnxEncoder
from factdesk.agents.models.spec import ModelSpec
from factdesk.contracts.errors import SetupNeeded
from tests.agents.models.small_models import engine_with, save_model, text_of, torch

CLASSIFIER, READER = "AutoModelForSequenceClassification", "AutoModelForQuestionAnswering"
LABELS = {0: "contradiction", 1: "neutral", 2: "entailment"}
PAIRS = [(text_of(length), text_of(5)) for length in (1, 9, 10, 100, 500, 480)]


def encoder_of(way, folder, job, int8=False):
    spec = ModelSpec(str(folder), job, 512)
    if way == "torch":
        from factdesk.agents.models.torch_encoder import TorchEncoder

        return TorchEncoder(spec, folder, "cpu", 1)
    config = read_json(folder / "config.json")
    return OnnxEncoder(spec, folder, config, folder / "cache", int8=int8, threads=1)


@pytest.mark.parametrize(
    ("kind", "dtype", "way"),
    [
        ("bert", "float32", "OnnxEncoder"),
        ("roberta", "float32", "OnnxEncoder"),
        ("xlm-roberta", "float16", "OnnxEncoder"),
        ("deberta-v2", "float16", "OnnxEncoder"),
        ("electra", "float32", "TorchEncoder"),
        ("bert", "bfloat16", "TorchEncoder"),
    ],
)
async def test_a_classifier(tmp_path, kind, dtype, way):
    reference = save_model(tmp_path, kind, CLASSIFIER, dtype, id2label=LABELS)
    engine = engine_with(tmp_path, "entail_en", device="cpu")
    scores = await engine.infer("entail_en", PAIRS)
    assert type(engine.load("entail_en").encoder).__name__ == way
    expected = [reference(*pair).logits.softmax(-1)[0].tolist()[::-1] for pair in PAIRS]
    np.testing.assert_allclose(scores, expected, atol=1e-4)


@pytest.mark.parametrize("way", ["onnx", "torch"])
@pytest.mark.parametrize("kind", ["bert", "roberta", "deberta-v2"])
def test_an_answer_is_the_best_span_of_the_passage(tmp_path, kind, way):
    reference = save_model(tmp_path, kind, READER)
    pairs = [("who", text_of(length)) for length in (1, 30, 34, 200)]
    rows = PairModel(encoder_of(way, tmp_path, "answer"), "answer", {}).run(pairs)
    for (question, passage), row in zip(pairs, rows, strict=True):
        output, before = reference(question, passage), len(question) + 2
        starts, ends = output.start_logits[0].tolist(), output.end_logits[0].tolist()
        score, start, end = max(
            (starts[before + first] + ends[before + last], first, last + 1)
            for first in range(len(passage))
            for last in range(first, min(first + 20, len(passage)))
        )
        np.testing.assert_allclose(row, [start, end, score, starts[0] + ends[0]], atol=1e-3)


@pytest.mark.parametrize(("way", "int8"), [("onnx", False), ("torch", False), ("onnx", True)])
def test_the_states_of_each_token(tmp_path, way, int8):
    reference = save_model(tmp_path, "bert", initializer_range=0.1)
    texts = [text_of(length) for length in (0, 20, 22, 300)]
    outputs = encoder_of(way, tmp_path, "embed", int8).read([[text] for text in texts])
    for text, output in zip(texts, outputs, strict=True):
        error = np.abs(output.values - reference(text).last_hidden_state[0].numpy()).max()
        assert 1e-4 < error < 0.1 if int8 else error < 1e-4


async def test_a_text_longer_than_the_model_has_positions_for_is_cut(tmp_path):
    reference = save_model(tmp_path, "roberta", max_position_embeddings=34)
    (vector,) = await engine_with(tmp_path, "embed").infer("embed", [(text_of(100), "")])
    mean = reference(text_of(100)[:30]).last_hidden_state[0].mean(0)
    np.testing.assert_allclose(vector, mean / mean.norm(), atol=1e-4)


@pytest.mark.parametrize("left", [slice(15), slice(-100)])
async def test_damaged_weights_are_told_and_mended_ones_are_taken(tmp_path, left):
    save_model(tmp_path, "bert")
    whole = (weights := tmp_path / "model.safetensors").read_bytes()
    weights.write_bytes(whole[left])
    engine = engine_with(tmp_path, "embed")
    with pytest.raises(SetupNeeded, match=r"cannot load .*model\.safetensors"):
        await engine.infer("embed", [("a", "")])
    weights.write_bytes(whole)
    assert (await engine.infer("embed", [("a", "")])).shape == (1, 32)


async def test_a_graph_is_made_once_and_an_older_one_stays_until_it_is_long_unused(tmp_path):
    async def made():
        await engine_with(tmp_path, "embed").infer("embed", [("a", "")])
        return {path: path.stat().st_mtime_ns for path in tmp_path.glob("cache/graphs/*/*/*.onnx")}

    save_model(tmp_path, "bert")
    (oldest,) = first = await made()
    assert await made() == first
    save_model(tmp_path, "bert", intermediate_size=16)
    assert len(await made()) == 2
    os.utime(oldest.parent, (0, 0))
    save_model(tmp_path, "bert", intermediate_size=8)
    assert len(await made()) == 2 and not oldest.exists()


async def test_a_cache_that_cannot_be_written_does_no_harm(tmp_path):
    save_model(tmp_path, "bert")
    (tmp_path / "cache").write_text("a file")
    assert (await engine_with(tmp_path, "embed").infer("embed", [("a", "")])).shape == (1, 32)


@pytest.mark.parametrize(
    ("kind", "device", "needs"), [("electra", "auto", "the model"), ("bert", "cuda", "the device")]
)
async def test_what_needs_torch_says_so_where_it_is_absent(
    tmp_path, monkeypatch, kind, device, needs
):
    save_model(tmp_path, kind)
    monkeypatch.setattr(loading, "has_torch", lambda: False)
    with pytest.raises(SetupNeeded, match=rf"^{needs} .* needs PyTorch.*pip install torch"):
        await engine_with(tmp_path, "embed", device=device).infer("embed", [("a", "")])


async def test_a_gpu_is_taken_where_there_is_one(tmp_path, monkeypatch):
    """The CPU stands in for it: the model and its inputs must both be sent there."""
    reference, sent = save_model(tmp_path, "bert"), []
    for moved in (torch.nn.Module, torch.Tensor):

        def to(self, *arguments, real=moved.to, **options):
            if "cuda" in (*arguments[:1], options.get("device")):
                sent.append(type(self).__name__)
                return self
            return real(self, *arguments, **options)

        monkeypatch.setattr(moved, "to", to)
    monkeypatch.setattr(devices, "has_gpu_driver", lambda: True)
    assert devices.choose_device("auto") == ("cuda" if torch.cuda.is_available() else "cpu")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert devices.choose_device("cpu") == "cpu"
    (vector,) = await engine_with(tmp_path, "embed").infer("embed", [("abc", "")])
    assert sent == ["BertModel", "Tensor", "Tensor", "Tensor"]
    mean = reference("abc").last_hidden_state[0].mean(0)
    np.testing.assert_allclose(vector, mean / mean.norm(), atol=1e-4)
