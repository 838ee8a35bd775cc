"""The table of outside services. The settings, the admin's form, `doctor` and the Searcher read it.

To add a service, write its client in one file and give it a row here. The settings import this
module, so it holds only data, and a client is imported when it is first used.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

Kind = Literal["web", "papers", "knowledge_base"]


@dataclass(frozen=True)
class Provider:
    """A web or paper service gets the settings `NAME_url` and, if it takes a key, `NAME_key`.

    A knowledge base's name is a `kind` under the setting `knowledge_bases`.
    """

    name: str
    title: str
    kind: Kind
    client: str  # "module:Class", within this package
    url: str = ""  # the public address; empty for a server that the operator runs
    key: Literal["none", "optional", "required"] = "none"

    @property
    def form_fields(self) -> tuple[str, ...]:
        """What an admin must give to add it. Empty if there is nothing to add."""
        if self.kind == "knowledge_base":
            return ("url", "key", "dataset_id", "name")
        return ("url",) * (not self.url) + ("key",) * (self.key != "none")

    def variable(self, field: str) -> str:
        return f"FACTDESK_{self.name}_{field}".upper()


# Within a kind, services are asked in this order. Serper costs money, so it only stands in for
# SearXNG. OpenAlex is quick and knows of retractions.
PROVIDERS = {
    provider.name: provider
    for provider in (
        Provider("searxng", "SearXNG", "web", "web.searxng:Searxng"),
        Provider(
            "serper",
            "Serper",
            "web",
            "web.serper:Serper",
            url="https://google.serper.dev",
            key="required",
        ),
        Provider(
            "openalex",
            "OpenAlex",
            "papers",
            "papers.openalex:OpenAlex",
            url="https://api.openalex.org",
            key="optional",
        ),
        Provider(
            "semantic_scholar",
            "Semantic Scholar",
            "papers",
            "papers.semantic_scholar:SemanticScholar",
            url="https://api.semanticscholar.org/graph/v1",
            key="optional",
        ),
        Provider(
            "arxiv", "arXiv", "papers", "papers.arxiv:Arxiv", url="https://export.arxiv.org/api"
        ),
        Provider("dify", "Dify", "knowledge_base", "knowledge_bases.dify:Dify"),
        Provider("ragflow", "RAGFlow", "knowledge_base", "knowledge_bases.ragflow:RagFlow"),
        Provider("fastgpt", "FastGPT", "knowledge_base", "knowledge_bases.fastgpt:FastGpt"),
    )
}
# Those that an admin can add in the browser or through the API.
ADDABLE = tuple(provider for provider in PROVIDERS.values() if provider.form_fields)


def providers_of(*kinds: Kind) -> list[Provider]:
    return [provider for provider in PROVIDERS.values() if provider.kind in kinds]


# Pydantic checks input against these names, and OpenAPI lists them. A type checker cannot.
if TYPE_CHECKING:
    PaperService = str
    KnowledgeBaseKind = str
    AddableService = str
else:
    PaperService = Literal[*(provider.name for provider in providers_of("papers"))]
    KnowledgeBaseKind = Literal[*(provider.name for provider in providers_of("knowledge_base"))]
    AddableService = Literal[*(provider.name for provider in ADDABLE)]
