"""Which addresses a page may be fetched from. Pure rules: nothing here resolves or connects."""

import re
import socket
from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

Address = IPv4Address | IPv6Address

_GLOBAL_UNICAST = IPv6Network("2000::/3")
_NAT64 = IPv6Network("64:ff9b::/96")
_ISATAP = (b"\x00\x00\x5e\xfe", b"\x02\x00\x5e\xfe")
# What `is_global` lets through in one Python release or another.
_NOT_PUBLIC = tuple(
    ip_network(network)
    for network in (
        "192.0.0.0/24",  # protocol assignments
        "192.88.99.0/24",  # 6to4 relays
        "168.63.129.16/32",  # a public number that leads to the host of an Azure machine
        "2001::/23",  # protocol assignments, with Teredo
        "3fff::/20",  # documentation
    )
)
_NUMBER = re.compile(r"\d+|0x[0-9a-f]*", re.IGNORECASE)


def is_public(address: Address) -> bool:
    """An IPv6 address that carries an IPv4 one is as public as what it carries."""
    if isinstance(address, IPv6Address):
        last = IPv4Address(address.packed[12:])
        if address.scope_id or (address.packed[8:12] in _ISATAP and not is_public(last)):
            return False
        if address.ipv4_mapped or address in _NAT64:
            return is_public(last)
        if address.sixtofour:
            return is_public(address.sixtofour)
        if address not in _GLOBAL_UNICAST:
            return False
    listed = any(address in network for network in _NOT_PUBLIC)
    return address.is_global and not address.is_multicast and not listed


def literal(host: str) -> Address | None:
    """The address that a host spells, also as 2130706433 or 0x7f.1; None for a name.

    Raises ValueError for what ends in a number and is no address: resolvers differ on those.
    """
    host = host.removesuffix(".")
    if ":" in host:
        return ip_address(host)
    if not _NUMBER.fullmatch(host.rpartition(".")[2]):
        return None
    try:
        return IPv4Address(socket.inet_aton(host))
    except OSError:
        raise ValueError(f"{host} is not an address") from None


class AllowList:
    """Names, addresses and networks; the first two with or without a port."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._names: set[tuple[str, int | None]] = set()
        self._networks: list[tuple[IPv4Network | IPv6Network, int | None]] = []
        for entry in entries:
            host, port = _host_and_port(entry)
            try:
                self._networks.append((ip_network(host, strict=False), port))
            except ValueError:
                self._names.add((_name(host), port))

    def names(self, host: str, address: Address, port: int) -> bool:
        if not self._names.isdisjoint([(_name(host), None), (_name(host), port)]):
            return True
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        return any(address in network and only in (None, port) for network, only in self._networks)

    def permits(self, host: str, address: Address, port: int) -> bool:
        return is_public(address) or self.names(host, address, port)


def _host_and_port(entry: str) -> tuple[str, int | None]:
    host, _, port = entry.rpartition(":")
    if port.isdecimal() and (host.endswith("]") or (host and ":" not in host)):
        return host.strip("[]"), int(port)
    return entry.strip("[]"), None


def _name(host: str) -> str:
    return host.lower().removesuffix(".")
