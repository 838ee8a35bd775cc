"""The models that check a claim against a source."""

from factdesk.agents.tools.models.spec import ModelSpec

CHECKING_MODELS = {
    "entail_en": ModelSpec("MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli", "entail", 512),
    "entail_multi": ModelSpec(
        "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7", "entail", 512
    ),
}
