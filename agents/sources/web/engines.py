"""The search services that are set up."""

from factdesk.agents.settings.outside_sources import OutsideSourceSettings
from factdesk.agents.sources.web.searxng import Searxng
from factdesk.agents.sources.web.serper import Serper

SearchEngine = Searxng | Serper


def engines_of(settings: OutsideSourceSettings) -> list[SearchEngine]:
    """In the order in which they are tried: Serper costs money."""
    engines: list[SearchEngine] = [Searxng(settings)] if settings.searxng_url else []
    if settings.serper_key and settings.serper_url:
        engines.append(Serper(settings))
    return engines
