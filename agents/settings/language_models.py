"""Settings for language models."""

import os
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator, model_validator

from factdesk.agents.settings.forms import base_url
from factdesk.contracts.errors import BadInput, SetupNeeded
from factdesk.contracts.keys import SEALED, UNREADABLE_KEY
from factdesk.contracts.network import is_local

ModelRole = Literal["planner", "searcher", "writer", "checker", "verifier", "reviewer"]

NO_MODEL = "none"
DEFAULT_ENDPOINT = "default"  # the one that FACTDESK_LLM_URL describes
SMALLEST_CONTEXT = 2048


def _checked_url(url: str) -> str:
    parts = urlsplit(base_url(url))
    if not parts.hostname:
        raise ValueError("it must not be empty")
    if parts.username or parts.password or parts.query:
        raise ValueError("it may hold no password or query; the key has a setting of its own")
    return parts.geturl().rstrip("/").removesuffix("/chat/completions")


class Endpoint(BaseModel):
    """One model behind an OpenAI-compatible base URL."""

    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    url: str
    model: str = Field(min_length=1)
    key: SecretStr | None = None
    key_variable: str = ""  # names an environment variable, to keep the key out of the file
    research: bool = True
    context_tokens: int = Field(32_000, ge=SMALLEST_CONTEXT)
    reply_tokens: int = Field(4000, ge=64)  # doubled after a reply that was cut off
    input_price: float | None = Field(None, ge=0)  # for a million tokens
    output_price: float | None = Field(None, ge=0)
    seconds: float = Field(300, gt=0)  # for a reply to begin, and again for it to end
    stall_seconds: float = Field(90, gt=0)  # without a new piece of the reply
    at_once: int = Field(6, ge=1)
    whole_documents: bool = False  # its owner's consent; a local model needs none
    remote: bool | None = None  # where the address misleads, as that of a gateway to a provider
    extra: dict[str, Any] = {}  # further fields of each request, such as a temperature

    _url = field_validator("url")(_checked_url)

    @property
    def is_remote(self) -> bool:
        if self.remote is not None:
            return self.remote
        # Ollama passes the models so named on to its own cloud.
        return not is_local(self.url) or self.model.endswith((":cloud", "-cloud"))

    @property
    def reads_whole_documents(self) -> bool:
        return self.whole_documents or not self.is_remote

    def secret(self) -> str:
        key = self.key.get_secret_value() if self.key else ""
        if self.key_variable and not (key := os.environ.get(self.key_variable, key)):
            raise SetupNeeded(f"the key of {self.model} is missing: set {self.key_variable}")
        if key == SEALED:
            raise SetupNeeded(f"the key of {self.model} {UNREADABLE_KEY}")
        if not (key.isascii() and key.strip().isprintable()):
            raise SetupNeeded(f"the key of {self.model} must be one line of ASCII")
        return key.strip()

    def cost(self, prompt_tokens: int, completion_tokens: int) -> float | None:
        if self.input_price is None and self.output_price is None:
            return None
        paid = prompt_tokens * (self.input_price or 0)
        return (paid + completion_tokens * (self.output_price or 0)) / 1e6


class LanguageModelSettings(BaseModel):
    llm_url: str = ""
    llm_model: str = ""
    llm_key: SecretStr | None = None
    llm_context_tokens: int = Field(32_000, ge=SMALLEST_CONTEXT)
    llm_whole_documents: bool = False
    llm_remote: bool | None = None
    llms: dict[str, Endpoint] = {}
    llm_roles: dict[ModelRole, str] = {}
    token_budget: int = Field(400_000, ge=0)
    plan_seconds: float = Field(90, gt=0)  # reasoning models think before they plan

    @field_validator("llm_url")
    @classmethod
    def _llm_url(cls, url: str) -> str:
        return url and _checked_url(url)

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if self.llm_url and not self.llm_model:
            raise _bad("llm_model: llm_url needs it")
        if NO_MODEL in self.llms:
            raise _bad(f"llms: the name {NO_MODEL!r} stands for quote mode")
        for role, name in self.llm_roles.items():
            if name != NO_MODEL and name not in self.research_endpoints:
                raise _bad(f"llm_roles.{role}: no model for research is named {name!r}")
        if "writer" in self.llm_roles:  # the passages go to no other model than that one unasked
            self.llm_roles.setdefault("searcher", self.llm_roles["writer"])
            self.llm_roles.setdefault("checker", self.llm_roles["writer"])
        if "checker" in self.llm_roles:
            self.llm_roles.setdefault("verifier", self.llm_roles["checker"])
            self.llm_roles.setdefault("reviewer", self.llm_roles["checker"])
        return self

    @property
    def endpoints(self) -> dict[str, Endpoint]:
        if not self.llm_url:
            return self.llms
        first = Endpoint(
            url=self.llm_url,
            model=self.llm_model,
            key=self.llm_key,
            context_tokens=self.llm_context_tokens,
            whole_documents=self.llm_whole_documents,
            remote=self.llm_remote,
        )
        return {DEFAULT_ENDPOINT: first} | self.llms | {DEFAULT_ENDPOINT: first}

    @property
    def research_endpoints(self) -> dict[str, Endpoint]:
        return {name: endpoint for name, endpoint in self.endpoints.items() if endpoint.research}

    def endpoint_for(self, role: ModelRole, chosen: str | None = None) -> Endpoint | None:
        """The task's choice, else the role's, else the first listed. None is quote mode."""
        allowed = self.research_endpoints
        name = chosen or self.llm_roles.get(role) or next(iter(allowed), NO_MODEL)
        if name != NO_MODEL and name not in allowed:
            names = ", ".join([*allowed, NO_MODEL])
            raise BadInput(
                f"no model for research is named {name!r}; choose from {names}", code="no_model"
            )
        return allowed.get(name)


def _bad(problem: str) -> BadInput:
    return BadInput(f"setting {problem}", code="bad_setting")
