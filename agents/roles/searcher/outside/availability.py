"""Forwards to `sources.availability`."""

from factdesk.agents.sources.availability import missing_for

__all__ = ["missing_for"]
