"""One HTTP exchange, capped in size and time.

It is built on httpcore, which lets the guard open the connection, follows no redirect, keeps no
cookie and logs no URL.
"""

import asyncio
import base64
import ssl
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from string import punctuation
from urllib.parse import quote

import httpcore
import httpx

from factdesk.agents.sources.web.faults import Fault, TransientFault
from factdesk.agents.sources.web.urls import parse

AGENT = "factdesk"
MEGABYTE = 1024 * 1024
ERROR_BODY_BYTES = 65_536
REDIRECTS = (301, 302, 303, 307, 308)


@dataclass(frozen=True, repr=False)  # it may hold a key
class Request:
    url: str
    headers: Mapping[str, str] = field(default_factory=dict)
    body: bytes | None = None  # with one, it is a POST


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)  # names in lower case

    @property
    def location(self) -> str | None:
        if self.status not in REDIRECTS or not self.headers.get("location"):
            return None
        return quote(self.headers["location"].encode("latin-1"), safe=punctuation)


@dataclass(frozen=True)
class Caps:
    seconds: float
    size: int
    cut: bool = False  # a longer body is cut short, not refused


async def exchange(
    request: Request,
    caps: Caps,
    *,
    network: httpcore.AsyncNetworkBackend | None,
    proxy: httpcore.Proxy | None = None,
) -> Reply:
    """Raises `Fault`. The libraries' own messages are dropped, since they can quote a header."""
    url = parse(request.url)
    headers = {
        "Host": url.netloc.decode(),
        "User-Agent": f"Mozilla/5.0 (compatible; {AGENT})",
        "Accept-Encoding": "gzip",
        **request.headers,
    }
    target = httpcore.URL(
        scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path
    )
    tls = _tls() if url.scheme == "https" else None
    try:
        async with (
            asyncio.timeout(caps.seconds),
            httpcore.AsyncConnectionPool(tls, proxy, network_backend=network) as pool,
            pool.stream(
                "GET" if request.body is None else "POST",
                target,
                headers=[(name.encode(), value.encode()) for name, value in headers.items()],
                content=request.body,
            ) as response,
        ):
            said = {k.decode("latin-1").lower(): v.decode("latin-1") for k, v in response.headers}
            if response.status >= 300:
                caps = Caps(caps.seconds, ERROR_BODY_BYTES, cut=True)
            return Reply(response.status, await _body(response, said, caps), said)
    except (TimeoutError, httpcore.TimeoutException):
        raise TransientFault("timeout", seconds=caps.seconds) from None
    except UnicodeError:  # a host name that TLS cannot carry
        raise Fault("bad_url") from None
    except httpcore.ProxyError:
        raise Fault("proxy_refused") from None
    except httpcore.ConnectError as error:
        if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in error.args):
            raise Fault("bad_certificate") from None
        raise TransientFault("unreachable") from None
    except (httpcore.NetworkError, httpcore.ProtocolError, OSError, zlib.error):
        raise TransientFault("broken_off") from None


async def _body(response: httpcore.Response, headers: Mapping[str, str], caps: Caps) -> bytes:
    too_large = Fault("too_large", megabytes=round(caps.size / MEGABYTE, 2))
    declared = headers.get("content-length", "")
    if not caps.cut and declared.isdecimal() and int(declared) > caps.size:
        raise too_large
    coding = headers.get("content-encoding", "").strip().lower()
    if coding in ("br", "zstd", "compress"):  # never asked for
        raise Fault("broken_off")
    packed = coding in ("gzip", "x-gzip", "deflate")
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32) if packed else None
    body, received = bytearray(), 0
    async for piece in response.aiter_stream():
        received += len(piece)
        # Unpacked no further than the cap: a small download can hold gigabytes.
        body += unpacker.decompress(piece, caps.size + 1 - len(body)) if unpacker else piece
        if max(len(body), received) > caps.size:
            if caps.cut:
                return bytes(body[: caps.size])
            raise too_large
    if unpacker and received and not unpacker.eof:
        raise TransientFault("broken_off")
    return bytes(body)


def basic_credentials(url: httpx.URL) -> str | None:
    if not url.userinfo:
        return None
    return f"Basic {base64.b64encode(f'{url.username}:{url.password}'.encode()).decode()}"


@cache
def _tls() -> ssl.SSLContext:
    return httpx.create_ssl_context()
