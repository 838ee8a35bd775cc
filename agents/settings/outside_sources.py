"""Settings for the web, paper services and knowledge bases."""

import ipaddress
import re
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    create_model,
    field_validator,
)
from pydantic_settings import NoDecode

from factdesk.agents.settings.forms import LISTED, BaseUrl, base_url
from factdesk.agents.sources.registry import (
    Kind,
    KnowledgeBaseKind,
    PaperService,
    Provider,
    providers_of,
)
from factdesk.contracts.sources import Grade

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

    kind: KnowledgeBaseKind
    url: BaseUrl = Field(min_length=1)
    key: SecretStr
    dataset: str = Field(min_length=1)
    grade: Grade = "C"


def _provider_fields() -> dict[str, Any]:
    """`NAME_url` and `NAME_key`, for each web and paper service of the registry."""
    fields: dict[str, Any] = {}
    for provider in providers_of("web", "papers"):
        fields[f"{provider.name}_url"] = (BaseUrl, provider.url)
        if provider.key != "none":
            fields[f"{provider.name}_key"] = (SecretStr | None, None)
    return fields


if TYPE_CHECKING:
    ProviderSettings = BaseModel
else:
    ProviderSettings = create_model("ProviderSettings", **_provider_fields())


class OutsideSourceSettings(ProviderSettings):
    service_seconds: float = Field(20, gt=0)  # for one call to any of these services

    fetch_allow: Annotated[tuple[AllowedHost, ...], NoDecode, LISTED] = ()
    fetch_proxy: SecretStr | None = None
    fetch_seconds: float = Field(30, gt=0)
    fetch_megabytes: float = Field(25, gt=0, le=100)
    grades: dict[str, Grade] = Field({})  # by domain, over the built-in table

    paper_services: Annotated[tuple[PaperService, ...], NoDecode, LISTED] = tuple(
        provider.name for provider in providers_of("papers")
    )
    arxiv_pdf_url: BaseUrl = "https://arxiv.org/pdf"
    # Seconds between calls, in place of a public service's own limit: for a mirror.
    paper_pauses: dict[PaperService, Annotated[float, Field(ge=0, le=60)]] = Field({})

    knowledge_bases: dict[str, KnowledgeBase] = Field({})

    @field_validator("fetch_proxy")
    @classmethod
    def _http_proxy(cls, proxy: SecretStr | None) -> SecretStr | None:
        if proxy and not base_url(proxy.get_secret_value()).startswith("http://"):
            raise ValueError("give an HTTP proxy, as http://HOST:PORT")
        return proxy

    def url_of(self, provider: Provider) -> str:
        url: str = getattr(self, f"{provider.name}_url")
        return url

    def key_of(self, provider: Provider) -> SecretStr | None:
        return getattr(self, f"{provider.name}_key", None)

    def lacking_for(self, provider: Provider) -> list[str]:
        """Which of "url" and "key" must still be set before it can be called."""
        lacks_key = provider.key == "required" and not self.key_of(provider)
        return ["url"] * (not self.url_of(provider)) + ["key"] * lacks_key

    def turned_on(self, kind: Kind) -> list[Provider]:
        """The web or paper services that may be called, in the order in which they are asked."""
        return [
            provider
            for provider in providers_of(kind)
            if not self.lacking_for(provider)
            and (kind == "web" or provider.name in self.paper_services)
        ]
