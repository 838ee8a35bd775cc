"""Servers differ in which request fields they take. Each refusal teaches one step."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from factdesk.agents.settings.language_models import Endpoint

Message = dict[str, str]
Schema = dict[str, Any]


@dataclass(frozen=True)
class Dialect:
    # Ollama and llama.cpp ignore the newer name without a word, so the older one comes first.
    limit_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    json: Literal["json_schema", "json_object", ""] = "json_schema"
    stream_usage: bool = True
    stream: bool = True

    @classmethod
    def of(cls, endpoint: Endpoint) -> Self:
        if urlsplit(endpoint.url).hostname == "api.openai.com":
            return cls(limit_field="max_completion_tokens")
        return cls()

    def body(
        self, endpoint: Endpoint, messages: list[Message], limit: int, schema: Schema | None
    ) -> dict[str, Any]:
        body = endpoint.extra | {"model": endpoint.model, "messages": messages}
        body |= {self.limit_field: limit, "stream": self.stream}
        if self.stream and self.stream_usage:
            body["stream_options"] = {"include_usage": True}
        if schema and self.json:
            wanted = {"json_schema": {"name": "reply", "schema": schema, "strict": True}}
            body["response_format"] = {"type": self.json} | (
                wanted if self.json == "json_schema" else {}
            )
        return body

    def after(self, refusal: str) -> Self | None:
        """A plainer request, by what the refusal names if it names anything."""
        named = refusal.lower()
        if "max_completion_tokens" in named and self.limit_field == "max_tokens":
            return replace(self, limit_field="max_completion_tokens")
        if "stream" in named and self.stream:
            return replace(self, stream_usage=False, stream="stream_options" in named)
        if self.json:
            return replace(self, json="json_object" if self.json == "json_schema" else "")
        return replace(self, stream_usage=False) if self.stream_usage else None
