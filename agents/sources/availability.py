"""Whether each outside service is set up and, on request, whether it answers."""

import asyncio
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from factdesk.agents.settings.outside_sources import OutsideSourceSettings
from factdesk.agents.sources.calls import send
from factdesk.agents.sources.client import Client
from factdesk.agents.sources.configured import client_of, knowledge_base_client
from factdesk.agents.sources.registry import Kind, Provider, providers_of
from factdesk.agents.sources.web.faults import Fault, TransientFault, outside
from factdesk.contracts.task import Task

PROBE = "climate"  # says nothing of anybody's research


@dataclass(frozen=True)
class Availability:
    kind: Kind
    name: str
    set_up: bool
    reachable: bool | None = None  # None unless it was tried
    mend: str = ""  # what is wrong and what to do; for one that works, perhaps some advice


async def availability(
    settings: OutsideSourceSettings, *, reach: bool = False, only: tuple[Kind, str] | None = None
) -> list[Availability]:
    """With `reach`, each service that is set up gets one search, which a paid one will bill.

    `only` keeps to the service of that kind and name.
    """

    async def tried(state: Availability, client: Client[Any], url_setting: str) -> Availability:
        if not (reach and state.set_up):
            return state
        try:
            await send(client.search(PROBE), settings.service_seconds)
        except Fault as fault:
            mend = str(fault)
            if isinstance(fault, TransientFault) and ";" not in mend:
                mend += f"; check that it is running, and that {url_setting} is right"
            return replace(state, reachable=False, mend=mend)
        return replace(state, reachable=True)

    wanted = [each for each in _services(settings) if only in (None, (each[0].kind, each[0].name))]
    return await asyncio.gather(*(tried(*each) for each in wanted))


def missing_for(task: Task, settings: OutsideSourceSettings) -> list[str]:
    """What must be set before the task's kinds of source can be searched. Calls nothing."""
    missing = [
        f"{name}: {outside('base_not_set_up')}"
        for name in task.knowledge_bases
        if name not in settings.knowledge_bases
    ]
    if task.web and not settings.turned_on("web"):
        missing.append(str(outside("web_not_set_up")))
    if (task.papers or task.starting_papers) and not settings.turned_on("papers"):
        missing.append(str(outside("papers_not_set_up")))
    return missing


def _services(settings: OutsideSourceSettings) -> Iterator[tuple[Availability, Client[Any], str]]:
    """Each service, with its client and the setting that holds its address."""
    for provider in providers_of("web", "papers"):
        set_up = provider in settings.turned_on(provider.kind)
        advice = _advice(provider, settings) if set_up else _how_to_turn_on(provider, settings)
        state = Availability(provider.kind, provider.title, set_up, mend=advice)
        yield state, client_of(provider, settings), provider.variable("url")
    for name, base in settings.knowledge_bases.items():
        state = Availability("knowledge_base", name, set_up=True)
        yield state, knowledge_base_client(name, base), f"knowledge_bases.{name}.url"


def _how_to_turn_on(provider: Provider, settings: OutsideSourceSettings) -> str:
    if lacking := settings.lacking_for(provider):
        return "set " + " and ".join(map(provider.variable, lacking))
    return f"add {provider.name} to FACTDESK_PAPER_SERVICES"


def _advice(provider: Provider, settings: OutsideSourceSettings) -> str:
    if provider.key == "optional" and not settings.key_of(provider):
        return f"it allows few calls without a key; set {provider.variable('key')}"
    proxied = {"http", "https", "all"} & urllib.request.getproxies_environment().keys()
    if provider.kind == "web" and proxied and not settings.fetch_proxy:
        return "pages ignore the proxy in the environment; set FACTDESK_FETCH_PROXY to use one"
    return ""
