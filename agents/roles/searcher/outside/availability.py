"""Whether each outside service is set up and, on request, whether it answers."""

import urllib.request
from dataclasses import dataclass
from typing import Any, Literal

from factdesk.agents.roles.searcher.outside.context import together
from factdesk.agents.settings.outside_sources import OutsideSourceSettings
from factdesk.agents.sources.knowledge_bases.retrieval import retrieve
from factdesk.agents.sources.papers.paper import Years
from factdesk.agents.sources.papers.services import CLIENTS
from factdesk.agents.sources.web.engines import engines_of
from factdesk.agents.sources.web.faults import Fault, TransientFault, say
from factdesk.agents.sources.web.searxng import Searxng
from factdesk.agents.sources.web.serper import Serper
from factdesk.agents.sources.web.services import Call, send
from factdesk.contracts.task import Task

Kind = Literal["web", "papers", "knowledge_base"]

PROBE = "climate"  # says nothing of anybody's research


@dataclass(frozen=True)
class Availability:
    kind: Kind
    name: str
    set_up: bool
    reachable: bool | None = None  # None unless it was tried
    mend: str = ""  # what is wrong and what to do; for one that works, perhaps some advice


@dataclass(frozen=True)
class _Listed:
    kind: Kind
    call: Call[Any]
    set_up: bool
    setting: str  # the one that holds its address
    note: str = ""


async def availability(
    settings: OutsideSourceSettings, *, reach: bool = False
) -> list[Availability]:
    """With `reach`, each service that is set up gets one search, which a paid one will bill."""
    return await together(_state(each, settings, reach) for each in _listed(settings))


def missing_for(task: Task, settings: OutsideSourceSettings) -> list[str]:
    """What must be set before the task's kinds of source can be searched. Calls nothing."""
    missing = [
        f"{name}: {say('base_not_set_up', 'en')}"
        for name in task.knowledge_bases
        if name not in settings.knowledge_bases
    ]
    if task.web and not engines_of(settings):
        missing.append(say("web_not_set_up", "en"))
    if (task.papers or task.starting_papers) and not settings.paper_services:
        missing.append(say("papers_not_set_up", "en"))
    return missing


def _listed(settings: OutsideSourceSettings) -> list[_Listed]:
    proxied = {"http", "https", "all"} & urllib.request.getproxies_environment().keys()
    note = ""
    if proxied and not settings.fetch_proxy:
        note = "pages ignore the proxy in the environment; set FACTDESK_FETCH_PROXY to use one"
    listed = []
    for engine, set_up, needed, setting in (
        (Searxng(settings), bool(settings.searxng_url), "SEARXNG_URL", "SEARXNG_URL"),
        (Serper(settings), bool(settings.serper_key), "SERPER_KEY", "SERPER_URL"),
    ):
        said = note if set_up else f"set FACTDESK_{needed}"
        listed.append(_Listed("web", engine.search(PROBE), set_up, f"FACTDESK_{setting}", said))
    for name, client in CLIENTS.items():
        set_up = name in settings.paper_services
        call, prefix = client(settings).search(PROBE, Years()), f"FACTDESK_{name.upper()}"
        said = "" if set_up else f"add {name} to FACTDESK_PAPER_SERVICES"
        service = call.service
        if set_up and not service.key and service.key_header:
            said = f"it allows few calls without a key; set {prefix}_KEY"
        listed.append(_Listed("papers", call, set_up, f"{prefix}_URL", said))
    for base_name, base in settings.knowledge_bases.items():
        setting = f"knowledge_bases.{base_name}.url"
        listed.append(_Listed("knowledge_base", retrieve(base_name, base, PROBE), True, setting))
    return listed


async def _state(listed: _Listed, settings: OutsideSourceSettings, reach: bool) -> Availability:
    reachable, mend = None, listed.note
    if reach and listed.set_up:
        try:
            await send(listed.call, settings.service_seconds)
            reachable = True
        except Fault as fault:
            reachable, mend = False, str(fault)
            if isinstance(fault, TransientFault) and ";" not in mend:
                mend += f"; check that it is running, and that {listed.setting} is right"
    return Availability(listed.kind, listed.call.service.name, listed.set_up, reachable, mend)
