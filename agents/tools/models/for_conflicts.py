"""The models that tell whether two sources give the same answer."""

from factdesk.agents.tools.models.spec import ModelSpec

CONFLICT_MODELS = {
    "answer_en": ModelSpec("distilbert/distilbert-base-cased-distilled-squad", "answer", 384),
}
