"""Classification alone: no address here is ever resolved or dialled."""

from ipaddress import IPv4Address, IPv6Address, ip_address

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from factdesk.agents.settings import Settings
from factdesk.agents.sources.web.addresses import AllowList, is_public, literal

NOT_PUBLIC = """0.0.0.0 0.1.2.3 10.1.2.3 100.64.0.1 100.100.100.200 127.0.0.1 127.255.0.9
169.254.169.254 168.63.129.16 172.16.0.1 172.31.255.255 192.0.0.192 192.0.2.1 192.88.99.1
192.168.1.1 198.18.0.1 203.0.113.5 224.0.0.1 239.1.1.1 240.0.0.1 255.255.255.255
:: ::1 fe80::1 fe80::1%eth0 fec0::1 fc00::1 fd00:ec2::254 ff02::1 ff0e::1 100::1 2001:db8::1 3fff::1
::ffff:127.0.0.1 ::ffff:a9fe:a9fe ::127.0.0.1 ::8.8.8.8 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1
64:ff9b:1::8.8.8.8 2002:7f00:1:: 2002:c0a8:101::1 2001:0:4136:e378:8000:63bf:3fff:fdd2
2606:4700::5efe:10.0.0.1 2606:4700::1%eth0"""
PUBLIC = (
    "8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808 2002:808:808::"
)


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", PUBLIC.split())
def test_public(address):
    assert is_public(ip_address(address))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.sampled_from([0, 10, 100, 127, 169, 172, 192, 8, 224]), st.integers(0, 2**24 - 1))
def test_a_wrapped_address_is_as_public_as_what_it_wraps(first, rest):
    inner = IPv4Address(first << 24 | rest)
    wrapped = [f"::ffff:{inner}", f"64:ff9b::{inner}", 0x2002 << 112 | int(inner) << 80]
    assert {is_public(IPv6Address(each)) for each in wrapped} == {is_public(inner)}


@pytest.mark.parametrize(
    "host", ["2130706433", "0x7f000001", "0X7F.1", "0177.0.0.1", "127.1", "127.0.1", "127.0.0.1."]
)
def test_odd_spellings_are_read_as_the_address(host):
    assert literal(host) == IPv4Address("127.0.0.1")


@pytest.mark.parametrize("host", ["1.2.3.4.5", "256.1.1.1", "example.0x7f", "1:2"])
def test_what_only_looks_like_an_address_is_no_name_either(host):
    with pytest.raises(ValueError, match="address"):
        literal(host)


def test_names_are_not_addresses():
    assert [literal(host) for host in ("12371.cn", "127.0.0.1.example.test", "cafe")] == [None] * 3


@pytest.mark.parametrize(
    ("entry", "host", "address", "port", "permitted"),
    [
        ("wiki.internal", "WIKI.internal.", "10.0.0.5", 80, True),
        ("wiki.internal", "x.wiki.internal", "10.0.0.5", 80, False),
        ("wiki.internal", "10.0.0.5", "10.0.0.5", 80, False),
        ("wiki.internal:8080", "wiki.internal", "10.0.0.5", 8080, True),
        ("wiki.internal:8080", "wiki.internal", "10.0.0.5", 80, False),
        ("10.0.0.5", "any.test", "::ffff:10.0.0.5", 443, True),
        ("10.0.0.5", "any.test", "64:ff9b::10.0.0.5", 443, False),
        ("10.0.0.5", "10.0.0.6", "10.0.0.6", 80, False),
        ("10.0.0.0/24", "any.test", "10.0.0.200", 80, True),
        ("10.0.0.0/24", "any.test", "10.0.1.1", 80, False),
        ("::1", "::1", "::1", 80, True),
        ("[::1]:81", "::1", "::1", 81, True),
        ("[::1]:81", "::1", "::1", 80, False),
    ],
)
def test_the_allow_list(entry, host, address, port, permitted):
    assert AllowList([entry]).permits(host, ip_address(address), port) is permitted


def test_the_allow_list_comes_from_the_environment(monkeypatch):
    monkeypatch.setenv("FACTDESK_FETCH_ALLOW", "Wiki.internal, 10.0.0.0/24,,[::1]:81")
    assert Settings().fetch_allow == ("wiki.internal", "10.0.0.0/24", "[::1]:81")


@pytest.mark.parametrize(
    "bad",
    [
        {"fetch_allow": "http://wiki.internal"},
        {"fetch_allow": "*"},
        {"searxng_url": "localhost:8080"},
        {"fetch_proxy": "socks5://proxy.test"},
        {"paper_services": "arxiv,scholar"},
    ],
)
def test_a_setting_that_cannot_work_is_refused(bad):
    with pytest.raises(ValidationError):
        Settings(**bad)
