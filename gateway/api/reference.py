"""The OpenAPI document as a page, with no scripts: the usual viewers load theirs from a CDN."""

from html import escape
from typing import Any

from litestar import Request
from litestar.openapi.plugins import OpenAPIRenderPlugin

from factdesk.gateway.api.openapi import Json, completed

_STYLE = """
body{font:15px/1.5 system-ui,sans-serif;max-width:60rem;margin:2rem auto;padding:0 1rem;
color-scheme:light dark}h3{font:600 15px ui-monospace,monospace;margin:1.8rem 0 .2rem}
p{margin:.2rem 0}td{padding:.1rem 1.2rem .1rem 0;vertical-align:top}
td:first-child{font-family:ui-monospace,monospace;white-space:nowrap}
"""


class ReferencePage(OpenAPIRenderPlugin):
    def render(self, request: Request[Any, Any, Any], openapi_schema: Json) -> bytes:
        openapi_schema = completed(request, openapi_schema)
        info = openapi_schema["info"]
        routes = (
            _operation(method, path, operation)
            for path, operations in openapi_schema["paths"].items()
            for method, operation in operations.items()
        )
        types = (_type(*named) for named in openapi_schema["components"]["schemas"].items())
        return (
            '<!doctype html><html lang="en"><meta charset="utf-8">'
            '<meta name="viewport" content="width=device-width">'
            f"<title>factdesk API</title><style>{_STYLE}</style><h1>factdesk API</h1>"
            f"<p>{escape(info['description'])}</p>"
            '<p>For generators and other tools: <a href="/schema/openapi.json">openapi.json</a></p>'
            f"<h2>Routes</h2>{''.join(routes)}<h2>Types</h2>{''.join(types)}</html>"
        ).encode()


def _operation(method: str, path: str, operation: Json) -> str:
    rows = [
        (f"{each['in']} {each['name']}", _describe(each.get("schema", {})))
        for each in operation.get("parameters", ())
        if each["in"] != "path"
    ]
    bodies = {"body": operation.get("requestBody", {})} | operation["responses"]
    rows += [
        (label, f"{_describe(content.get('schema', {}))} ({escape(media_type)})")
        for label, body in bodies.items()
        if not label.startswith(("4", "5"))
        for media_type, content in body.get("content", {}).items()
    ]
    summary = f"{escape(operation.get('summary', ''))} <code>{operation['operationId']}</code>"
    return f"<h3>{method.upper()} {escape(path)}</h3><p>{summary}</p>{_table(rows)}"


def _type(name: str, schema: Json) -> str:
    rows = [(field, _describe(each)) for field, each in schema.get("properties", {}).items()]
    return f'<h3 id="{escape(name)}">{escape(name)}</h3>{_table(rows)}'


def _table(rows: list[tuple[str, str]]) -> str:
    cells = "".join(f"<tr><td>{escape(label)}<td>{markup}" for label, markup in rows)
    return f"<table>{cells}</table>"


def _describe(schema: Json) -> str:
    if reference := schema.get("$ref"):
        name = escape(reference.rpartition("/")[2])
        return f'<a href="#{name}">{name}</a>'
    if choices := schema.get("oneOf") or schema.get("anyOf"):
        return " or ".join(map(_describe, choices))
    if values := schema.get("enum") or ([schema["const"]] if "const" in schema else None):
        return escape(" | ".join(map(str, values)))
    if isinstance(schema.get("items"), dict):
        return f"list of {_describe(schema['items'])}"
    return escape(str(schema.get("type", "any")))
