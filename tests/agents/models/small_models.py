"""Small models with random weights, saved as their publishers would save them."""

import json

import numpy as np
import pytest
import tokenizers

from factdesk.agents.models.engine import LocalEngine
from factdesk.agents.settings import Settings

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

MARKERS = ["[CLS]", "[PAD]", "[SEP]", "[UNK]"]
LETTERS = "abcdefghijklmnopqrstuvwxyz"
_OWN = {
    "bert": {},
    "roberta": {"type_vocab_size": 1, "max_position_embeddings": 514},
    "xlm-roberta": {"type_vocab_size": 1, "max_position_embeddings": 514},
    "electra": {"embedding_size": 16},
    "deberta-v2": {
        "pooler_hidden_size": 32,
        "relative_attention": True,
        "position_buckets": 16,
        "max_position_embeddings": 64,
        "position_biased_input": False,
        "pos_att_type": ["p2c", "c2p"],
        "share_att_key": True,
        "norm_rel_ebd": "layer_norm",
    },
}


def save_model(folder, kind, head="AutoModel", dtype="float32", **more):
    """The weights are large enough that a wrong position would show. A token is a letter."""
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "initializer_range": 0.3}
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=len(MARKERS) + len(LETTERS),
        num_hidden_layers=3,
        num_attention_heads=4,
        pad_token_id=1,
        **sizes | _OWN[kind] | more,
    )
    model = getattr(transformers, head).from_config(config)
    with torch.no_grad():
        for name, values in model.named_parameters():
            if "LayerNorm" in name or name.endswith("bias"):
                values += 0.3 * torch.randn_like(values)
    model.to(getattr(torch, dtype)).save_pretrained(folder)
    vocabulary = {word: at for at, word in enumerate([*MARKERS, *LETTERS])}
    letters = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "[UNK]"))
    letters.normalizer = tokenizers.normalizers.Lowercase()
    letters.pre_tokenizer = tokenizers.pre_tokenizers.Split(
        tokenizers.Regex(r"\S"), "removed", True
    )
    second = int(config.type_vocab_size > 1)
    letters.post_processor = tokenizers.processors.TemplateProcessing(
        "[CLS] $A [SEP]", f"[CLS] $A [SEP] $B:{second} [SEP]:{second}", [("[CLS]", 0), ("[SEP]", 2)]
    )
    letters.save(str(folder / "tokenizer.json"))
    settings = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "pad_token": "[PAD]",
        "model_input_names": ["input_ids", "token_type_ids", "attention_mask"],
    }
    save_json(folder / "tokenizer_config.json", settings)

    def reference(*texts):
        encoding = letters.encode(*texts)
        ids, types = torch.tensor([encoding.ids]), torch.tensor([encoding.type_ids])
        with torch.no_grad():
            return model.float().eval()(ids, token_type_ids=types)

    return reference


def save_json(path, content):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(content))


def engine_with(folder, use, **settings):
    return LocalEngine(Settings(models={use: str(folder)}, cache=folder / "cache", **settings))


def text_of(length):
    return "".join(np.random.default_rng(length).choice(list(LETTERS), length))
