"""Settings for the models that embed, rerank, find answers and check."""

from pathlib import Path

from pydantic import BaseModel, Field, field_validator

from factdesk.agents.settings.language_models import Endpoint


class LocalModelSettings(BaseModel):
    models: dict[str, str] = {}
    models_dir: Path | None = None
    device: str = "auto"
    threads: int | None = Field(None, ge=1)
    model_idle_seconds: float = Field(600, gt=0, le=10**9)

    embedding_endpoint: Endpoint | None = None
    rerank_endpoint: Endpoint | None = None
    query_prefix: str | None = None
    passage_prefix: str | None = None

    @field_validator("embedding_endpoint")
    @classmethod
    def _may_read_documents(cls, endpoint: Endpoint | None) -> Endpoint | None:
        if endpoint and not endpoint.reads_whole_documents:
            raise ValueError(
                "it is remote, and an embedder is sent whole documents; "
                "set its whole_documents to allow that"
            )
        return endpoint
