"""The clients of the services that the settings turn on."""

import pkgutil
from typing import Any, cast

from factdesk.agents.settings.outside_sources import KnowledgeBase, OutsideSourceSettings
from factdesk.agents.sources.client import Client, ClientConfig
from factdesk.agents.sources.knowledge_bases.client import Retrieved
from factdesk.agents.sources.papers.client import PaperClient
from factdesk.agents.sources.registry import PROVIDERS, Provider
from factdesk.agents.sources.web.results import Result


def web_clients(settings: OutsideSourceSettings) -> list[Client[Result]]:
    return [client_of(provider, settings) for provider in settings.turned_on("web")]


def paper_clients(settings: OutsideSourceSettings) -> list[PaperClient]:
    clients = [client_of(provider, settings) for provider in settings.turned_on("papers")]
    return cast(list[PaperClient], clients)


def knowledge_base_client(name: str, base: KnowledgeBase) -> Client[Retrieved]:
    key_setting = f"knowledge_bases.{name}.key"
    config = ClientConfig(name, base.url, base.key, key_setting, dataset=base.dataset)
    return _make(PROVIDERS[base.kind], config)


def client_of(provider: Provider, settings: OutsideSourceSettings) -> Client[Any]:
    """The client of a web or paper service, whether or not it is turned on."""
    config = ClientConfig(
        provider.title,
        settings.url_of(provider),
        settings.key_of(provider),
        provider.variable("key"),
        settings.paper_pauses.get(provider.name),
    )
    return _make(provider, config)


def _make(provider: Provider, config: ClientConfig) -> Client[Any]:
    client: Client[Any] = pkgutil.resolve_name(f"{__package__}.{provider.client}")(config)
    return client
