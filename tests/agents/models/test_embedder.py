"""A replaced embedder is run as its sentence-transformers files prescribe."""

import numpy as np
import pytest
from safetensors.numpy import save_file

from factdesk.agents.models.catalogue import DEFAULTS, names
from factdesk.agents.models.client import Models
from factdesk.agents.models.embedder import prefixes_for
from factdesk.agents.settings import Settings
from factdesk.contracts.errors import SetupNeeded
from tests.agents.models.small_models import engine_with, save_json, save_model, text_of


def save_embedder(folder, pooling, *more):
    reference = save_model(folder, "bert")
    kinds = enumerate(["Transformer", "Pooling", *more])
    modules = [
        {"path": f"{at}_{kind}" if at else "", "type": f"sentence_transformers.models.{kind}"}
        for at, kind in kinds
    ]
    save_json(folder / "modules.json", modules)
    save_json(folder / "1_Pooling" / "config.json", pooling)
    return lambda text: reference(text).last_hidden_state[0].numpy()


async def assert_embeds(folder, text, expected, *, as_query=False, **settings):
    models = Models(engine_with(folder, "embed", **settings))
    (vector,) = await models.embed("embed", [text], as_query=as_query)
    np.testing.assert_allclose(vector, expected / np.linalg.norm(expected), atol=1e-4)


@pytest.mark.parametrize(
    ("pooling", "pooled"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda s: s[0]),
        ({"pooling_mode_lasttoken": True, "include_prompt": True}, lambda s: s[4]),
        ({"pooling_mode_weightedmean_tokens": True}, lambda s: np.arange(1, 6) @ s),
        ({"pooling_mode": "max"}, lambda s: s.max(0)),
        (
            {"pooling_mode_mean_tokens": True, "pooling_mode_max_tokens": True},
            lambda s: np.r_[s.max(0), s.mean(0)],
        ),
        (
            {"pooling_mode": ["mean_sqrt_len_tokens", "cls"]},
            lambda s: np.r_[s.sum(0) / 5**0.5, s[0]],
        ),
    ],
)
async def test_its_own_pooling(tmp_path, pooling, pooled):
    states = save_embedder(tmp_path, pooling)
    await assert_embeds(tmp_path, "abc", pooled(states("abc")))


async def test_a_dense_layer_and_its_own_length(tmp_path):
    states = save_embedder(tmp_path, {"pooling_mode": "cls"}, "Dense", "Normalize")
    weight, bias = np.random.default_rng(0).normal(0, 0.2, (8, 32)).astype("f"), np.ones(8, "f")
    dense = {"bias": True, "activation_function": "torch.nn.modules.activation.Tanh"}
    save_json(tmp_path / "2_Dense" / "config.json", dense)
    save_file(
        {"linear.weight": weight, "linear.bias": bias}, tmp_path / "2_Dense/model.safetensors"
    )
    save_json(tmp_path / "sentence_bert_config.json", {"max_seq_length": 202})
    expected = np.tanh(weight @ states(text_of(300)[:200])[0] + bias)
    await assert_embeds(tmp_path, text_of(300), expected)


@pytest.mark.parametrize("pooled", [True, False])
async def test_its_own_prefixes_and_those_of_the_settings(tmp_path, pooled):
    states = save_embedder(tmp_path, {"pooling_mode": "mean", "include_prompt": pooled})
    prompts = {"prompts": {"query": "qq ", "document": "dd "}}
    save_json(tmp_path / "config_sentence_transformers.json", prompts)
    start = 0 if pooled else 3
    await assert_embeds(tmp_path, "abc", states("qqabc")[start:].mean(0), as_query=True)
    await assert_embeds(tmp_path, "abc", states("ddabc")[start:].mean(0))
    await assert_embeds(tmp_path, "abc", states("abc").mean(0), passage_prefix="")


@pytest.mark.parametrize(
    ("name", "prefixes"),
    [
        ("intfloat/multilingual-e5-large", ("query: ", "passage: ")),
        ("/models/e5-small-v2", ("query: ", "passage: ")),
        ("sentence-transformers/all-MiniLM-L6-v2", ("", "")),
    ],
)
def test_the_e5_models_get_their_prefixes(name, prefixes):
    assert prefixes_for(name, Settings()) == prefixes


@pytest.mark.parametrize(
    ("pooling", "more", "told"),
    [
        ({}, (), "1_Pooling/config.json is missing"),
        ({"pooling_mode": "median"}, (), "its pooling is not one of"),
        ({"pooling_mode": "cls"}, ("LSTM",), "its LSTM module cannot be run"),
    ],
)
async def test_what_cannot_be_followed_is_refused(tmp_path, pooling, more, told):
    save_embedder(tmp_path, pooling, *more)
    with pytest.raises(SetupNeeded, match=told):
        await engine_with(tmp_path, "embed").infer("embed", [("a", "")])


def test_vectors_that_differ_are_stored_under_different_names():
    served = {"url": "http://127.0.0.1:9/v1", "model": "a/b"}
    each = [
        {},
        {"models": {"embed": "a/b"}},
        {"models": {"embed": "a/b"}, "passage_prefix": "text: "},
        {"embedding_endpoint": served},
        {"embedding_endpoint": served | {"extra": {"dimensions": 256}}},
    ]
    stored = [names(Settings(**settings))["embed"] for settings in each]
    assert stored[0] == DEFAULTS["embed"].name
    # Earlier releases stored mean-pooled vectors under the bare name.
    assert len({"a/b", *stored}) == 1 + len(each)
