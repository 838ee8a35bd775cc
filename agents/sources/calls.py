"""A call to a service that the operator set up, and sending it once.

These addresses come from the settings and not from a page, so the guard does not apply to them.
"""

import json
import urllib.request
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Generic, TypeVar
from urllib.parse import quote, quote_plus, urlencode

import httpcore
import httpx
from pydantic import SecretStr

from factdesk.agents.sources.web.faults import Fault
from factdesk.agents.sources.web.http import (
    MEGABYTE,
    Caps,
    Reply,
    Request,
    basic_credentials,
    exchange,
)
from factdesk.agents.sources.web.urls import origin_of, parse
from factdesk.contracts.keys import SEALED
from factdesk.contracts.network import proxy_for
from factdesk.contracts.values import digest_of

T = TypeVar("T")

MAX_REPLY_BYTES = 10 * MEGABYTE
MAX_REDIRECTS = 3
SHORTEST_KEY = 6  # blanking a shorter one out of a reply would garble the rest


@dataclass(frozen=True)
class Service:
    name: str
    url: str = field(repr=False)
    key: SecretStr | None = None
    key_header: str = ""  # with "Authorization" it is sent as a bearer token
    pause: float = 0  # between two calls, from all actors together
    one_at_a_time: bool = False
    cached: bool = False  # results that are not empty serve other runs too


@dataclass(frozen=True)
class Call(Generic[T]):
    service: Service
    path: str
    item: type[T]
    read: Callable[[Reply], tuple[T, ...]]  # raises `Fault`: a failure is never "no results"
    parameters: Mapping[str, object] = field(default_factory=dict)
    body: Mapping[str, object] | None = None

    @property
    def identity(self) -> str:
        service = self.service
        return digest_of([service.name, service.url, self.path, self.parameters, self.body])


async def send(call: Call[T], seconds: float) -> tuple[T, ...]:
    """One attempt. A redirect is followed only within the service, so its key stays with it."""
    service = call.service
    key = service.key.get_secret_value().strip() if service.key else ""
    if key == SEALED:
        raise Fault("unreadable_key")
    base = parse(service.url)
    headers = {"Accept": "application/json, application/atom+xml"}
    if credentials := basic_credentials(base):
        headers["Authorization"] = credentials
    if key and service.key_header:
        is_bearer = service.key_header == "Authorization"
        headers[service.key_header] = f"Bearer {key}" if is_bearer else key
    body = None
    if call.body is not None:
        body, headers["Content-Type"] = json.dumps(call.body).encode(), "application/json"
    query = urlencode(call.parameters, errors="replace")
    url = parse(service.url + quote(call.path, safe="/:") + (f"?{query}" if query else ""))
    for _ in range(MAX_REDIRECTS + 1):
        reply = await exchange(
            Request(str(url), headers, body),
            Caps(seconds, MAX_REPLY_BYTES),
            network=None,
            proxy=_proxy_for(url),
        )
        if not reply.location:
            return call.read(_without(key, reply))
        url = parse(reply.location, str(url))
        if origin_of(str(url)) != origin_of(service.url):
            break
    raise Fault("redirected")


def _without(key: str, reply: Reply) -> Reply:
    """Services quote a key back in their errors, and those reach reports."""
    body = reply.body
    if len(key) >= SHORTEST_KEY:
        for spelling in (key, quote_plus(key), json.dumps(key)[1:-1]):
            body = body.replace(spelling.encode(), b"***")
    return Reply(reply.status, body, reply.headers)


def _proxy_for(url: httpx.URL) -> httpcore.Proxy | None:
    if not (named := proxy_for(str(url), urllib.request.getproxies())):
        return None
    try:
        proxy = httpx.Proxy(named)
    except (ValueError, httpx.InvalidURL):
        raise Fault("proxy_unsupported") from None
    return httpcore.Proxy(str(proxy.url), proxy.raw_auth)
