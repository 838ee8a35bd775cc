"""The only way by which a page's connection is opened.

A name is resolved once, here, and the connection is made to an address that passed. So a name
that changes its answer between the check and the connection gains nothing.
"""

import asyncio
import re
import socket
from collections.abc import Awaitable, Callable, Iterable, Sequence
from ipaddress import ip_address

import httpcore
import httpx

from factdesk.agents.sources.web.addresses import Address, AllowList, literal
from factdesk.agents.sources.web.faults import Fault, TransientFault
from factdesk.agents.sources.web.http import basic_credentials

Resolver = Callable[[str], Awaitable[Sequence[str]]]
Connector = Callable[[str, int], Awaitable[httpcore.AsyncNetworkStream]]

ADDRESSES_TRIED = 4
SECONDS_BEFORE_NEXT_ADDRESS = 4
PROXY_HEAD_BYTES = 16_384

_TUNNEL_OPEN = re.compile(rb"HTTP/1\.[01] 2\d\d\b")


async def system_resolver(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [str(entry[4][0]) for entry in found]


async def system_connector(host: str, port: int) -> httpcore.AsyncNetworkStream:
    return await httpcore.AnyIOBackend().connect_tcp(host, port)


class Guard(httpcore.AsyncNetworkBackend):
    def __init__(
        self,
        allowed: Iterable[str],
        proxy: str | None = None,
        resolve: Resolver = system_resolver,
        connect: Connector = system_connector,
    ) -> None:
        self._allowed = AllowList(allowed)
        self._proxy = httpx.URL(proxy) if proxy else None
        self._resolve, self._connect = resolve, connect

    async def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,  # noqa: ASYNC109 (the whole exchange has one deadline)
        local_address: str | None = None,
        socket_options: object = None,
    ) -> httpcore.AsyncNetworkStream:
        permitted = [a for a in await self._addresses(host) if self._allowed.permits(host, a, port)]
        if not permitted:
            raise Fault("private_address")
        *earlier, last = permitted[:ADDRESSES_TRIED]
        for address in earlier:
            try:
                async with asyncio.timeout(SECONDS_BEFORE_NEXT_ADDRESS):
                    return await self._open(host, address, port)
            except (httpcore.ConnectError, TimeoutError):
                continue
        return await self._open(host, last, port)

    async def _addresses(self, host: str) -> list[Address]:
        try:
            if spelled := literal(host):
                return [spelled]
            found = [ip_address(address) for address in await self._resolve(host)]
        except ValueError:
            raise Fault("bad_url") from None
        except OSError:
            found = []
        if not found:
            raise TransientFault("unknown_host")
        # IPv4 first: a machine with a broken IPv6 route would wait at every page.
        return sorted(dict.fromkeys(found), key=lambda address: address.version)

    async def _open(self, host: str, address: Address, port: int) -> httpcore.AsyncNetworkStream:
        # What the allow-list names is on our own network; through a proxy it would be the proxy's.
        if self._proxy and not self._allowed.names(host, address, port):
            return await self._tunnel(self._proxy, address, port)
        stream = await self._connect(str(address), port)
        peer = stream.get_extra_info("server_addr")
        if not peer or not self._allowed.permits(host, ip_address(peer[0]), port):
            await stream.aclose()
            raise Fault("private_address")
        return stream

    async def _tunnel(
        self, proxy: httpx.URL, address: Address, port: int
    ) -> httpcore.AsyncNetworkStream:
        """The proxy is given the address that passed, never the name, which it would resolve."""
        target = f"[{address}]:{port}" if address.version == 6 else f"{address}:{port}"
        lines = [f"CONNECT {target} HTTP/1.1", f"Host: {target}"]
        if credentials := basic_credentials(proxy):
            lines.append(f"Proxy-Authorization: {credentials}")
        stream = await self._connect(proxy.host, proxy.port or 80)
        try:
            await stream.write("\r\n".join([*lines, "", ""]).encode())
            head = b""
            while b"\r\n\r\n" not in head and len(head) < PROXY_HEAD_BYTES:
                if not (more := await stream.read(PROXY_HEAD_BYTES)):
                    break
                head += more
            if not _TUNNEL_OPEN.match(head):
                raise Fault("proxy_refused")
        except BaseException:
            await stream.aclose()
            raise
        return stream
