"""Which model serves which use."""

from msgspec.structs import replace

from factdesk.agents.models.spec import ModelSpec
from factdesk.agents.settings import Settings
from factdesk.contracts.errors import BadInput

DEFAULTS = {
    "rerank_en": ModelSpec("cross-encoder/ms-marco-MiniLM-L6-v2", "rerank", 320),
    "rerank_multi": ModelSpec("cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", "rerank", 320),
    "embed": ModelSpec("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "embed", 128),
    "answer_en": ModelSpec("deepset/roberta-base-squad2", "answer", 256),
    "entail_en": ModelSpec("MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "entail", 512),
    "entail_multi": ModelSpec(
        "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7", "entail", 512
    ),
}


def catalogue(settings: Settings) -> dict[str, ModelSpec]:
    """The defaults, with the names that the `models` setting replaces."""
    if unknown := sorted(settings.models.keys() - DEFAULTS.keys()):
        raise BadInput(
            f"setting models.{unknown[0]}: the uses are {', '.join(DEFAULTS)}", code="bad_setting"
        )
    return {
        use: replace(spec, name=settings.models.get(use, spec.name))
        for use, spec in DEFAULTS.items()
    }
