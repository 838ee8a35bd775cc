"""The guard, with a fake resolver and a connector that records and never dials."""

import socket

import httpcore
import pytest

from factdesk.agents.sources.web import robots
from factdesk.agents.sources.web.faults import Fault
from factdesk.agents.sources.web.guard import Guard
from factdesk.agents.sources.web.http import Caps, Request, exchange
from tests.agents.sources.stand_ins import Said, moved

PUBLIC, OTHER_PUBLIC = "93.184.216.34", "93.184.216.35"


class Scripted(httpcore.AsyncNetworkStream):
    def __init__(self, network, peer):
        self._network, self._peer = network, peer

    async def read(self, max_bytes, timeout=None):
        return self._network.replies.pop(0) if self._network.replies else b""

    async def write(self, buffer, timeout=None):
        self._network.sent += buffer

    async def start_tls(self, ssl_context, server_hostname=None, timeout=None):
        self._network.certified.append(server_hostname)
        return self

    async def aclose(self):
        pass

    def get_extra_info(self, info):
        return self._peer if info == "server_addr" else None


class Network:
    """Each look-up of a name takes its next answer."""

    def __init__(self, names=None, replies=(), peer=None, dead=()):
        self.names, self.peer, self.dead = names or {}, peer, dead
        self.replies = [r if isinstance(r, bytes) else r.encode() for r in replies or [Said("ok")]]
        self.looked_up, self.dialled, self.certified, self.sent = [], [], [], b""

    async def resolve(self, host):
        self.looked_up.append(host)
        if host not in self.names:
            raise socket.gaierror
        return self.names[host].pop(0)

    async def connect(self, address, port):
        self.dialled.append((address, port))
        if address in self.dead:
            raise httpcore.ConnectError
        return Scripted(self, (self.peer or address, port))

    def guard(self, allowed=(), proxy=None):
        return Guard(allowed, proxy, self.resolve, self.connect)

    async def get(self, url, **options):
        try:
            reply = await exchange(Request(url), Caps(5, 1000), network=self.guard(**options))
        except Fault as fault:
            return fault.code
        return reply.body.decode()


async def free():
    pass


@pytest.mark.parametrize(
    "host",
    [
        *("127.0.0.1", "2130706433", "0x7f.1", "127.1", "0", "10.0.0.1:8080", "127.0.0.1."),
        *("[::1]", "[::ffff:127.0.0.1]", "[64:ff9b::a00:1]", "[2002:a00:1::]", "a.test@10.0.0.1"),
    ],
)
async def test_a_private_address_is_not_dialled_however_it_is_spelled(host):
    network = Network()
    assert await network.get(f"http://{host}/") == "private_address"
    assert (network.dialled, network.looked_up) == ([], [])


@pytest.mark.parametrize(
    "url",
    [
        *("file:///notes.txt", "ftp://a.test/", "gopher://a.test/", "//a.test", "http://"),
        *("http://0177.0.0.1/", "http://1.2.3.4.5/", "http://１２７。０。０。１/", "http://[::1/"),
        *(
            "http://a.test:99999/",
            "http://a.test/\r\nHost: b.test",
            "http://xn--/",
            "http://\ud800/",
        ),
    ],
)
async def test_what_is_no_web_address_is_not_dialled(url):
    network = Network()
    assert await network.get(url) in ("bad_url", "private_address")
    assert network.dialled == []


async def test_a_name_that_leads_to_a_private_address_is_not_dialled():
    network = Network({"a.test": [["10.0.0.1", "::1"]]})
    assert (await network.get("http://a.test/"), network.dialled) == ("private_address", [])


async def test_only_the_public_addresses_of_a_name_are_tried():
    network = Network({"a.test": [["10.0.0.1", PUBLIC, "::1", OTHER_PUBLIC]]}, dead=[PUBLIC])
    assert await network.get("http://a.test/") == "ok"
    assert network.dialled == [(PUBLIC, 80), (OTHER_PUBLIC, 80)]


async def test_a_name_that_changes_its_answer_gains_nothing():
    network = Network({"a.test": [[PUBLIC], ["127.0.0.1"]]})
    assert await network.get("https://a.test/") == "ok"
    assert await network.get("https://a.test/") == "private_address"
    assert (network.dialled, network.certified) == ([(PUBLIC, 443)], ["a.test"])


async def test_nothing_is_sent_to_a_peer_that_turns_out_to_be_private():
    network = Network({"a.test": [[PUBLIC]]}, peer="10.0.0.1")
    assert (await network.get("http://a.test/"), network.sent) == ("private_address", b"")


async def test_an_unknown_name_and_a_dead_host_are_told_apart():
    network = Network({"a.test": [[PUBLIC]]}, dead=[PUBLIC])
    assert await network.get("http://b.test/") == "unknown_host"
    assert await network.get("http://a.test/") == "unreachable"


async def test_the_allow_list_opens_only_what_it_names():
    network = Network({"wiki.test": [["10.0.0.5"]], "b.test": [["10.0.0.5"]]})
    assert await network.get("http://wiki.test/", allowed=["wiki.test"]) == "ok"
    assert await network.get("http://b.test/", allowed=["wiki.test"]) == "private_address"


async def test_robots_txt_cannot_redirect_to_a_private_address():
    network = Network({"a.test": [[PUBLIC]]}, [moved("http://10.0.0.1/robots.txt")])
    with pytest.raises(Fault, match="not public"):
        await robots.fetch_rules("http://a.test", network.guard(), 5, free)
    assert network.dialled == [(PUBLIC, 80)]


async def test_a_proxy_is_given_the_checked_address_and_never_the_name():
    network = Network({"a.test": [[PUBLIC]]}, [b"HTTP/1.1 200 OK\r\n\r\n", Said("ok")])
    assert await network.get("https://a.test/", proxy="http://me:pw@proxy.test:3128") == "ok"
    tunnel, _, inside = network.sent.partition(b"\r\n\r\n")
    assert tunnel.startswith(f"CONNECT {PUBLIC}:443 ".encode())
    assert b"Basic bWU6cHc=" in tunnel and b"Basic" not in inside
    assert (network.dialled, network.certified) == ([("proxy.test", 3128)], ["a.test"])


async def test_a_proxy_opens_no_way_to_a_private_address():
    network = Network({"a.test": [["10.0.0.1"]], "wiki.test": [["10.0.0.5"]]})
    options = {"proxy": "http://proxy.test:3128", "allowed": ["wiki.test"]}
    assert await network.get("http://a.test/", **options) == "private_address"
    assert await network.get("http://unknown.test/", **options) == "unknown_host"
    assert await network.get("http://wiki.test/", **options) == "ok"
    assert network.dialled == [("10.0.0.5", 80)]


async def test_a_proxy_that_refuses_is_told():
    network = Network({"a.test": [[PUBLIC]]}, [Said(status=407)])
    assert await network.get("http://a.test/", proxy="http://proxy.test") == "proxy_refused"


async def test_the_environments_proxy_is_not_used_for_pages(monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://proxy.test:3128")
    network = Network({"a.test": [[PUBLIC]]})
    assert (await network.get("http://a.test/"), network.dialled) == ("ok", [(PUBLIC, 80)])
