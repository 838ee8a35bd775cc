"""Forwards to `sources.configured`."""

from typing import Any

from factdesk.agents.sources.configured import web_clients as engines_of

SearchEngine = Any

__all__ = ["SearchEngine", "engines_of"]
