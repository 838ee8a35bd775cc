"""robots.txt, by RFC 9309."""

from collections.abc import Awaitable, Callable

from protego import Protego

from factdesk.agents.sources.web.faults import Fault
from factdesk.agents.sources.web.guard import Guard
from factdesk.agents.sources.web.http import AGENT, Caps, Request, exchange
from factdesk.agents.sources.web.urls import page_url

MAX_REDIRECTS = 5
MAX_BYTES = 512 * 1024
MAX_SECONDS = 10


async def fetch_rules(
    origin: str, guard: Guard, seconds: float, pay: Callable[[], Awaitable[None]]
) -> str:
    """The file's text; empty where there is none. After a `Fault`, nothing may be fetched."""
    url = f"{origin}/robots.txt"
    caps = Caps(min(seconds, MAX_SECONDS), MAX_BYTES, cut=True)
    for _ in range(MAX_REDIRECTS + 1):
        await pay()
        reply = await exchange(Request(url), caps, network=guard)
        if reply.status >= 500:
            raise Fault("page_status", status=reply.status)
        if not reply.location:
            # Half a rule would match more than the whole one.
            whole = reply.body if len(reply.body) < MAX_BYTES else reply.body.rpartition(b"\n")[0]
            return whole.decode("utf-8-sig", "replace") if reply.status < 300 else ""
        url = page_url(reply.location, url)
    return ""


def allows(rules: str, url: str) -> bool:
    return Protego.parse(rules).can_fetch(url, AGENT)
