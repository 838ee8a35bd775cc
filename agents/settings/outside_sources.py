"""Settings for the web, paper services and knowledge bases."""

import ipaddress
import re
from typing import Annotated, Literal, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    field_validator,
)
from pydantic_settings import NoDecode

from factdesk.agents.settings.forms import LISTED, BaseUrl, base_url
from factdesk.contracts.sources import Grade

PaperService = Literal["arxiv", "semantic_scholar", "openalex"]

_HOST_AND_PORT = re.compile(r"(?:[\w.-]+|\[[0-9a-f:.]+\])(?::\d{1,5})?")


def _allowed_host(entry: str) -> str:
    if not _HOST_AND_PORT.fullmatch(entry := entry.strip().lower()):
        try:
            ipaddress.ip_network(entry, strict=False)
        except ValueError:
            raise ValueError(
                "give hosts such as wiki.internal, 10.0.0.5:8080 or 10.0.0.0/24, not URLs"
            ) from None
    return entry


AllowedHost = Annotated[str, AfterValidator(_allowed_host)]


class KnowledgeBase(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    kind: Literal["dify", "ragflow", "fastgpt"]
    url: BaseUrl = Field(min_length=1)
    key: SecretStr
    dataset: str = Field(min_length=1)
    grade: Grade = "C"


class OutsideSourceSettings(BaseModel):
    searxng_url: BaseUrl = ""
    serper_url: BaseUrl = "https://google.serper.dev"
    serper_key: SecretStr | None = None
    service_seconds: float = Field(20, gt=0)  # for one call to any of these services

    fetch_allow: Annotated[tuple[AllowedHost, ...], NoDecode, LISTED] = ()
    fetch_proxy: SecretStr | None = None
    fetch_seconds: float = Field(30, gt=0)
    fetch_megabytes: float = Field(25, gt=0, le=100)
    grades: dict[str, Grade] = {}  # by domain, over the built-in table

    paper_services: Annotated[tuple[PaperService, ...], NoDecode, LISTED] = get_args(PaperService)
    arxiv_url: BaseUrl = "https://export.arxiv.org/api"
    arxiv_pdf_url: BaseUrl = "https://arxiv.org/pdf"
    semantic_scholar_url: BaseUrl = "https://api.semanticscholar.org/graph/v1"
    semantic_scholar_key: SecretStr | None = None
    openalex_url: BaseUrl = "https://api.openalex.org"
    openalex_key: SecretStr | None = None
    # Seconds between calls, in place of a public service's own limit: for a mirror.
    paper_pauses: dict[PaperService, Annotated[float, Field(ge=0, le=60)]] = {}

    knowledge_bases: dict[str, KnowledgeBase] = {}

    @field_validator("fetch_proxy")
    @classmethod
    def _http_proxy(cls, proxy: SecretStr | None) -> SecretStr | None:
        if proxy and not base_url(proxy.get_secret_value()).startswith("http://"):
            raise ValueError("give an HTTP proxy, as http://HOST:PORT")
        return proxy
