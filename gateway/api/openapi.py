"""The OpenAPI document as client generators need it: tags, plain names and true media types."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from litestar import Request
from litestar.handlers import HTTPRouteHandler
from litestar.openapi.plugins import JsonRenderPlugin

from factdesk.gateway.api import idempotency

Json = dict[str, Any]

# Each tag, with the modules of `routes` that it gathers. Any other module is a tag of its own.
_TAGS = {
    "libraries": ("beginning", "histories", "papers"),
    "records": ("listing", "following", "events", "transfers"),
    "reports": ("revisions", "comparisons", "references", "conversation"),
    "administration": ("oversight", "purging", "storage", "sign_in_links"),
    "supervisor": ("story_reviews",),
    "operations": ("fleet", "health", "metrics"),
}
_TAG_OF = {module: tag for tag, modules in _TAGS.items() for module in modules}
_MEDIA_TYPES = "media_types"
_JSON = "application/json"
_SCHEMAS = "#/components/schemas/"
_KEY = {
    "name": idempotency.HEADER,
    "in": "header",
    "required": False,
    "description": "Send the same key to repeat the call and get its first reply, for 24 hours",
    "schema": {"type": "string", "minLength": 1, "maxLength": idempotency.MAX_KEY_CHARACTERS},
}


def answers_in(*media_types: str) -> dict[str, Any]:
    """For a route's `opt`: all that its reply can be. JSON keeps the type that is declared."""
    return {_MEDIA_TYPES: tuple(dict.fromkeys(media_types))}


def label(route: HTTPRouteHandler) -> None:
    """An operation is named after its function, so that name is part of the API."""
    module = route.fn.__module__.rpartition(".")[2]
    route.operation_id, route.tags = route.fn.__name__, [_TAG_OF.get(module, module)]


class Document(JsonRenderPlugin):
    def render(self, request: Request[Any, Any, Any], openapi_schema: Json) -> bytes:
        return self.render_json(request, completed(request, openapi_schema))


def completed(request: Request[Any, Any, Any], generated: Json) -> Json:
    """A copy, with what Litestar has no way to say."""
    routes: Iterable[HTTPRouteHandler] = request.app.state.described
    media_types = {route.operation_id: route.opt.get(_MEDIA_TYPES) for route in routes}
    names = {name: _plain_name(name) for name in generated["components"]["schemas"]}
    document: Json = _with_references(generated, names)
    schemas = {names[old]: each for old, each in document["components"]["schemas"].items()}
    document["components"]["schemas"] = {n: schemas[n] | {"title": n} for n in sorted(schemas)}
    for operations in document["paths"].values():
        for method, operation in operations.items():
            if method == "post":
                operation["parameters"] = [*operation.get("parameters", ()), _KEY]
            _mark_optional(operation.get("requestBody", {}))
            if wanted := media_types.get(operation["operationId"]):
                reply = operation["responses"]["200"]
                reply["content"] = {each: _content(each, reply["content"]) for each in wanted}
    tags = {tag for each in document["paths"].values() for o in each.values() for tag in o["tags"]}
    return document | {"tags": [{"name": tag} for tag in sorted(tags)]}


def _plain_name(generated: str) -> str:
    """`Page_a.b.Record_` becomes RecordPage; `a_ingest_Outcome`, one of two, IngestOutcome."""
    words = re.findall("[A-Za-z0-9]+", generated)
    if words[0] == "Page":
        return f"{words[-1]}Page"
    return "".join(word[0].upper() + word[1:] for word in words[-2:])


def _with_references(value: Any, names: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: _with_references(each, names) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_references(each, names) for each in value]
    if isinstance(value, str) and value.startswith(_SCHEMAS):
        return _SCHEMAS + names[value.removeprefix(_SCHEMAS)]
    return value


def _mark_optional(body: Json) -> None:
    content = body.get("content", {}).get(_JSON, {})
    match content.get("schema"):
        case {"oneOf": [schema, {"type": "null"}]}:
            body["required"], content["schema"] = False, schema


def _content(media_type: str, declared: Json) -> Json:
    if media_type in declared:
        return dict(declared[media_type])
    binary = {} if media_type.startswith("text/") else {"format": "binary"}
    return {"schema": {"type": "string", **binary}}
