"""Which hosts are on the user's own network, and which proxy leads to the others."""

from collections.abc import Mapping
from ipaddress import ip_address
from urllib.parse import urlsplit

# Reserved for private use, so no public name ends in them.
_PRIVATE_DOMAINS = (".localhost", ".local", ".internal", ".home.arpa", ".lan")


def is_local(url: str) -> bool:
    """This machine or a private network, as far as the address shows. No name is resolved."""
    host = (urlsplit(url).hostname or "").removesuffix(".")
    try:
        return not ip_address(host).is_global
    except ValueError:
        return (host[:1].isalpha() and "." not in host) or host.endswith(_PRIVATE_DOMAINS)


def proxy_for(url: str, proxies: Mapping[str, str]) -> str | None:
    """`proxies` is what `urllib.request.getproxies` gives. A proxy cannot reach a local host."""
    parts = urlsplit(url)
    named = proxies.get(parts.scheme) or proxies.get("all")
    if not named or is_local(url):
        return None
    from urllib import request  # slow to import, and seldom needed

    if request.proxy_bypass_environment(parts.netloc.rpartition("@")[2], proxies):  # type: ignore[attr-defined]
        return None
    return proxy_url(named)


def proxy_url(named: str) -> str:
    """Proxy tools also write `socks://`, or no scheme at all, which HTTP libraries refuse."""
    return named.replace("socks://", "socks5://", 1) if "://" in named else f"http://{named}"
