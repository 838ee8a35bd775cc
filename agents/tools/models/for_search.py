"""The models that find passages."""

from factdesk.agents.tools.models.spec import ModelSpec

SEARCH_MODELS = {
    "rerank_en": ModelSpec("cross-encoder/ms-marco-MiniLM-L6-v2", "rerank", 320),
    "rerank_multi": ModelSpec("cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", "rerank", 320),
    "embed": ModelSpec("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", "embed", 128),
}
