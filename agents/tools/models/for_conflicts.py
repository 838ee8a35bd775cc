"""The models that tell whether two sources give the same answer."""

from factdesk.agents.tools.models.spec import ModelSpec

CONFLICT_MODELS = {
    "answer_en": ModelSpec("deepset/roberta-base-squad2", "answer", 256),
}
