"""The real models: rounded, tokenized the light way, and replaced by others."""

import json
import random
from importlib import resources

import numpy as np
import pytest
import tokenizers

from factdesk.agents.models import calibration
from factdesk.agents.models.catalogue import DEFAULTS
from factdesk.agents.models.client import Models
from factdesk.agents.models.engine import LocalEngine
from factdesk.agents.models.files import fetch_model, read_json
from factdesk.agents.models.onnx_encoder import OnnxEncoder
from factdesk.agents.models.tokenizer import read_tokenizer, write_tokenizer
from factdesk.agents.settings import Settings

pytestmark = pytest.mark.models

QUESTION = "When did the electric ferry enter service?"
PASSAGES = [
    "The electric ferry entered service on 6 May 2024.",
    "The harbour company also runs two diesel ferries and a pilot boat.",
    "Knead the dough for ten minutes and leave it in a warm place.",
]
PIECES = ["a", "The ferry", "  ", " ", "\n", "\t", "\u00a0", "\u200b", "\x00", "▁", "ｆｕｌｌ", "ﬁ"]
PIECES += [
    "e\u0301",
    "😀",
    "𠀀𠀁",
    "<0x41>",
    "3.5万",
    "，",
    "中华人民共和国",
    "%",
    "Привет",
    "ภาษาไทย",
]


@pytest.mark.parametrize("use", ["embed", "entail_en", "entail_multi"])
def test_sentencepiece_gives_the_ids_of_the_models_own_tokenizer(tmp_path, use):
    folder = fetch_model(DEFAULTS[use].name, None)
    write_tokenizer(folder, tmp_path, with_spans=False)
    assert (tmp_path / "pieces.model").is_file()
    light = read_tokenizer(tmp_path, 40)
    own = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    own.no_padding()
    own.enable_truncation(40)
    chance = random.Random(0)
    for _ in range(500):
        texts = [
            "".join(chance.choices(PIECES, k=chance.randrange(30)))
            for _ in range(chance.choice((1, 2)))
        ]
        expected = own.encode(*texts)
        assert light.encode(texts)[:2] == (expected.ids, expected.type_ids), texts
    ids = light.encode(["[SEP] </s> <unk>"]).ids
    assert not own.get_added_tokens_decoder().keys() & set(ids[1:-1])


@pytest.mark.parametrize(("use", "within"), [("embed", 0.02), ("rerank_en", 0.3)])
async def test_the_stored_calibration_is_that_of_the_defaults(engine, use, within):
    stored = resources.files("factdesk.agents.models") / calibration.DEFAULT_SCORES
    expected = json.loads(stored.read_text())
    scores = calibration.scores_of(use, await engine.infer(use, calibration.inputs(use)))
    for language, own in scores.items():
        assert np.abs(own - expected[use][language]).mean() < within
    for each, languages in expected.items():
        sizes = {language: len(pairs) for language, pairs in calibration.sample(each).items()}
        assert {language: len(scores) for language, scores in languages.items()} == sizes


@pytest.mark.parametrize("use", ["embed", "rerank_en", "rerank_multi", "answer_en"])
def test_rounding_keeps_a_models_outputs(engine, tmp_path, use):
    spec = DEFAULTS[use]
    folder = fetch_model(spec.name, None)
    config = read_json(folder / "config.json")
    exact = OnnxEncoder(spec, folder, config, tmp_path, int8=False, threads=1)
    inputs = [[text] if use == "embed" else [QUESTION, text] for text in PASSAGES]
    rounded, wanted = (
        np.concatenate([output.values for output in encoder.read(inputs)])
        for encoder in (engine.load(use).encoder, exact)
    )
    assert 0 < np.linalg.norm(rounded - wanted) < 0.1 * np.linalg.norm(wanted)


async def test_a_vector_does_not_depend_on_the_texts_beside_it(engine):
    model, pairs = engine.load("embed"), [(text, "") for text in PASSAGES]
    np.testing.assert_array_equal(model.run(pairs)[0], model.run(pairs[:1])[0])


@pytest.mark.parametrize("name", ["intfloat/e5-small-v2", "sentence-transformers/all-MiniLM-L6-v2"])
async def test_another_embedders_cosines_mean_what_the_defaults_do(models, name):
    other = Models(LocalEngine(Settings(models={"embed": name})))
    usual = await models.similarity("embed", QUESTION, PASSAGES)
    np.testing.assert_allclose(await other.similarity("embed", QUESTION, PASSAGES), usual, atol=0.2)
    if "e5" in name:  # unmapped, even the recipe would pass every threshold
        (question,) = await other.embed("embed", [QUESTION], as_query=True)
        assert (await other.embed("embed", PASSAGES) @ question).min() > 0.6 > 0.2 > usual[2]
