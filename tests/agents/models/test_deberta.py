import asyncio
import threading

import numpy as np
import pytest

from factdesk.agents.models.engine import LocalEngine
from factdesk.agents.settings import Settings
from factdesk.contracts.errors import SetupNeeded


def save_small_model(folder, dtype):
    """Random weights, large enough that a wrong position would show."""
    import tokenizers
    import torch
    import transformers

    torch.manual_seed(0)
    config = transformers.DebertaV2Config(
        vocab_size=12,
        hidden_size=32,
        pooler_hidden_size=32,
        intermediate_size=64,
        num_attention_heads=4,
        num_hidden_layers=3,
        initializer_range=0.3,
        relative_attention=True,
        position_buckets=16,
        max_position_embeddings=64,
        position_biased_input=False,
        pos_att_type=["p2c", "c2p"],
        share_att_key=True,
        norm_rel_ebd="layer_norm",
        id2label={0: "contradiction", 1: "neutral", 2: "entailment"},
    )
    model = transformers.DebertaV2ForSequenceClassification(config).to(getattr(torch, dtype))
    model.save_pretrained(folder)
    words = tokenizers.Tokenizer(tokenizers.models.WordLevel({str(n): n for n in range(12)}))
    words.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    words.save(str(folder / "tokenizer.json"))
    return lambda ids: model.float().eval()(torch.tensor([ids])).logits.softmax(-1)[0].tolist()


@pytest.mark.parametrize("dtype", ["float16", "float32"])
async def test_the_quick_path_gives_what_transformers_gives(tmp_path, dtype):
    reference = save_small_model(tmp_path, dtype)
    engine = LocalEngine(Settings(models={"entail_en": str(tmp_path)}, device="cpu"))
    inputs = [np.random.default_rng(n).integers(1, 12, n).tolist() for n in (2, 9, 100, 500, 480)]
    pairs = [(" ".join(map(str, ids[:-1])), str(ids[-1])) for ids in inputs]
    scores = await engine.infer("entail_en", pairs)
    assert type(engine.load("entail_en")).__name__ == "Deberta"
    np.testing.assert_allclose(scores, [reference(ids)[::-1] for ids in inputs], atol=1e-4)


async def test_damaged_weights_are_told(tmp_path):
    save_small_model(tmp_path, "float32")
    (tmp_path / "model.safetensors").write_bytes(b"half a download")
    engine = LocalEngine(Settings(models={"entail_en": str(tmp_path)}))
    with pytest.raises(SetupNeeded, match="cannot load"):
        await engine.infer("entail_en", [("1", "2")])


async def test_every_batch_runs_on_one_thread_so_that_memory_stays_level(tmp_path):
    save_small_model(tmp_path, "float32")
    engine = LocalEngine(Settings(models={"entail_en": str(tmp_path)}, device="cpu"))
    network, threads = engine.load("entail_en"), []
    run = network.run
    network.run = lambda pairs: threads.append(threading.get_ident()) or run(pairs)
    await asyncio.gather(*(engine.infer("entail_en", [("1", str(n))]) for n in range(8)))
    assert len(threads) == 8 and len(set(threads)) == 1
