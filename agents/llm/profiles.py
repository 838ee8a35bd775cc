"""Which optional request fields a server takes. A refusal only ever takes fields away."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from factdesk.agents.llm.completions import Request
from factdesk.agents.settings.language_models import Endpoint

TEMPERATURE = 0.2  # without one, Ollama samples at 1.0


@dataclass(frozen=True)
class Profile:
    # Ollama and llama.cpp ignore the newer name without a word, so the older one comes first.
    limit_field: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    json: Literal["json_schema", "json_object", ""] = "json_schema"
    temperature: bool = True
    tools: bool = True
    stream_usage: bool = True
    stream: bool = True

    def body(self, endpoint: Endpoint, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {"temperature": TEMPERATURE} if self.temperature else {}
        body |= endpoint.extra | {"model": endpoint.model, "messages": request.messages}
        body |= {self.limit_field: request.limit, "stream": self.stream}
        if self.stream and self.stream_usage:
            body["stream_options"] = {"include_usage": True}
        if request.schema and self.json:
            body["response_format"] = {"type": self.json}
            if self.json == "json_schema":
                wanted = {"name": "reply", "schema": request.schema, "strict": True}
                body["response_format"]["json_schema"] = wanted
        if request.functions and self.tools:
            body["tools"] = [{"type": "function", "function": f} for f in request.functions]
        return body

    def after(self, refusal: str) -> Self | None:
        """Without the field that the refusal names, or else without every optional one."""
        said = refusal.lower()
        named = {
            "max_completion_tokens": replace(self, limit_field="max_completion_tokens"),
            "temperature": replace(self, temperature=False),
            "tool": replace(self, tools=False),
            "stream_options": replace(self, stream_usage=False),
            "stream": replace(self, stream=self.stream and "stream_options" in said),
        }
        plainer_json = replace(self, json="json_object" if self.json == "json_schema" else "")
        named |= dict.fromkeys(("response_format", "json", "schema"), plainer_json)
        plainest = replace(self, json="", temperature=False, tools=False, stream_usage=False)
        steps = [*(step for word, step in named.items() if word in said), plainest]
        return next((step for step in steps if step != self), None)


_KNOWN = {
    "api.openai.com": Profile(limit_field="max_completion_tokens", temperature=False),
    "api.deepseek.com": Profile(json="json_object"),
}


def profile_of(endpoint: Endpoint) -> Profile:
    return _KNOWN.get(urlsplit(endpoint.url).hostname or "", Profile())
