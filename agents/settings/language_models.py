"""Settings for language models."""

from pydantic import BaseModel, SecretStr


class LanguageModelSettings(BaseModel):
    llm_url: str = ""
    llm_model: str = ""
    llm_key: SecretStr | None = None
    token_budget: int = 400_000
