"""Which model serves which use."""

import hashlib
from urllib.parse import urlsplit

from msgspec.structs import replace

from factdesk.agents.models.spec import ModelSpec
from factdesk.agents.settings import Settings
from factdesk.agents.settings.language_models import Endpoint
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
# A remote endpoint has a use of its own, so that only code which has asked leave reaches it.
REMOTE = "remote:"


def catalogue(settings: Settings) -> dict[str, ModelSpec]:
    """The models that run here: the defaults, or what the `models` setting puts in their place."""
    if unknown := sorted(settings.models.keys() - DEFAULTS.keys()):
        raise BadInput(
            f"setting models.{unknown[0]}: the uses are {', '.join(DEFAULTS)}", code="bad_setting"
        )
    served = endpoints(settings)
    return {
        use: replace(spec, name=settings.models.get(use, spec.name))
        for use, spec in DEFAULTS.items()
        if use not in served
    }


def endpoints(settings: Settings) -> dict[str, Endpoint]:
    by_job = {"embed": settings.embedding_endpoint, "rerank": settings.rerank_endpoint}
    return {
        (REMOTE if endpoint.is_remote else "") + use: endpoint
        for use, spec in DEFAULTS.items()
        if (endpoint := by_job.get(spec.job))
    }


def names(settings: Settings) -> dict[str, str]:
    """What each use's model is called in a report. Vectors are stored under the embedder's name."""
    named = {use: spec.name for use, spec in catalogue(settings).items()}
    for use, endpoint in endpoints(settings).items():
        named[use] = f"{endpoint.model} at {urlsplit(endpoint.url).hostname}"
    for use in named.keys() & {"embed", f"{REMOTE}embed"}:
        if named[use] != DEFAULTS["embed"].name:
            # Other vectors come of another prefix, and of fields such as `dimensions`.
            served = endpoints(settings).get(use)
            recipe = settings.query_prefix, settings.passage_prefix, served and served.extra
            named[use] += f" #{hashlib.sha256(repr(recipe).encode()).hexdigest()[:6]}"
    return named
