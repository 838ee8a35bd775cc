"""The paper services that are turned on."""

from collections.abc import Callable

from factdesk.agents.settings.outside_sources import OutsideSourceSettings, PaperService
from factdesk.agents.sources.papers.arxiv import Arxiv
from factdesk.agents.sources.papers.openalex import OpenAlex
from factdesk.agents.sources.papers.semantic_scholar import SemanticScholar

PaperClient = OpenAlex | SemanticScholar | Arxiv

# In the order in which they are asked about one paper: OpenAlex is quick and knows retractions.
CLIENTS: dict[PaperService, Callable[[OutsideSourceSettings], PaperClient]] = {
    "openalex": OpenAlex,
    "semantic_scholar": SemanticScholar,
    "arxiv": Arxiv,
}


def clients_of(settings: OutsideSourceSettings) -> list[PaperClient]:
    return [client(settings) for name, client in CLIENTS.items() if name in settings.paper_services]
