"""The OpenAPI document does not depend on the process that built it."""

import asyncio
from types import SimpleNamespace

import litestar.router

from factdesk.agents.settings import Settings
from factdesk.gateway.api import app as api
from factdesk.gateway.api.routes import story_reviews


def test_defaults_are_kept_in_whatever_order_a_path_lists_its_handlers(monkeypatch):
    def writers_first(handlers):
        return sorted(set(handlers), key=lambda each: max(each.http_methods), reverse=True)

    monkeypatch.setattr(litestar.router, "unique", writers_first)
    monkeypatch.setattr(
        api, "gathered", lambda _, name: getattr(story_reviews, name, [])
    )  # quicker
    app = api.build_app(SimpleNamespace(settings=Settings()), None, asyncio.Event())
    types = app.openapi_schema.to_schema()["components"]["schemas"]
    # PUT /supervisor has these as optional, and GET /supervisor with their defaults.
    assert all("default" in types[name] for name in ("Limits", "Period", "Scope"))
