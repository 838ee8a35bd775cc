"""Models, services and first downloads behind a proxy. The proxy here answers itself."""

import asyncio
import hashlib
import json
import socket

import huggingface_hub
import pytest
from huggingface_hub import constants as hub

from factdesk.agents.models.files import fetch_model
from factdesk.agents.settings.outside_sources import OutsideSourceSettings
from factdesk.agents.sources.calls import send
from factdesk.agents.sources.configured import client_of
from factdesk.agents.sources.registry import PROVIDERS
from factdesk.bus import program
from factdesk.contracts.errors import SetupNeeded
from factdesk.contracts.network import proxy_for
from tests.agents.roles.writer.prose.jobs import chat_with
from tests.agents.roles.writer.prose.test_client import GOOD, ask
from tests.agents.sources.stand_ins import LOOPBACK, Said, Server, fence

ANSWER = {"choices": [{"message": {"content": GOOD}, "finish_reason": "stop"}]}


class SocksProxy(Server):
    """After the handshake it goes on as the server that was asked for: it never dials."""

    async def _exchange(self, reader, writer):
        await reader.readexactly((await reader.readexactly(2))[1])
        writer.write(b"\x05\x00")
        await reader.readexactly((await reader.readexactly(5))[4] + 2)
        writer.write(b"\x05\x00\x00\x01" + bytes(6))
        return await super()._exchange(reader, writer)


@pytest.fixture(autouse=True)
def _nothing_leaves():
    with fence() as refused:
        refuse = socket.getaddrinfo

        def own_address(host, port, *_):  # blocking clients look up even a numeric address
            found = (socket.AF_INET, socket.SOCK_STREAM, 0, "", (host, port))
            return [found] if host == LOOPBACK else refuse(host)

        socket.getaddrinfo = own_address  # the fence puts the real one back
        yield
    assert refused == []


@pytest.fixture(params=["socks5", "socks"])
async def proxy(request, monkeypatch):
    async with SocksProxy() as server:
        monkeypatch.setenv("all_proxy", server.url.replace("http", request.param))
        yield server


async def test_a_model_and_a_search_service_are_reached_through_socks(proxy):
    proxy.routes = {"/v1/chat/completions": ANSWER, "/search": {"results": []}}
    assert await ask(chat_with(proxy, url="http://models.test/v1")) == "yes"
    search = client_of(
        PROVIDERS["searxng"], OutsideSourceSettings(searxng_url="http://search.test")
    ).search("ferry")
    assert await send(search, 20) == ()
    assert [asked.headers["host"] for asked in proxy.asked] == ["models.test", "search.test"]


async def test_a_model_on_this_machine_is_not(proxy):
    async with Server({"*": ANSWER}) as near:
        assert await ask(chat_with(near)) == "yes"
    assert proxy.asked == []


@pytest.mark.parametrize(
    ("host", "direct"),
    [
        *((host, True) for host in ("192.168.1.20", "10.0.0.5", "100.64.0.7", "[fd00::1]")),
        *((host, True) for host in ("gpu-box", "mac.local", "host.docker.internal", "a.corp.test")),
        *((host, False) for host in ("models.test", "local.test", "8.8.8.8", "134744072")),
    ],
)
def test_the_local_network_needs_no_proxy(host, direct):
    proxies = {"all": "socks5://127.0.0.1:1", "no": ".corp.test"}
    assert (proxy_for(f"http://{host}:11434/v1", proxies) is None) == direct


async def test_the_nats_release_is_fetched_through_socks(proxy, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")  # no apt
    proxy.routes = {"*": Said("no archive")}
    with pytest.raises(SetupNeeded, match="checksum"):
        await asyncio.to_thread(program.fetch_program, tmp_path, "http://releases.test")
    assert [path.rpartition("/")[2] for path in proxy.paths] == [
        "SHA256SUMS",
        program.archive_name(),
    ]


async def test_a_model_comes_whole_from_a_mirror_that_offers_xet(proxy, tmp_path, monkeypatch):
    files, commit = ["config.json", "model.safetensors", "tokenizer.json"], "c" * 40

    def mirror(asked):
        if "/tree/" in asked.path:
            return json.dumps(
                [{"type": "file", "path": n, "size": 2, "oid": commit} for n in files]
            )
        if asked.path.startswith("/api/"):
            return {"id": "a/b", "sha": commit, "siblings": [{"rfilename": n} for n in files]}
        digest = hashlib.sha256(asked.path.encode()).hexdigest()
        headers = {"ETag": digest, "X-Repo-Commit": commit, "X-Xet-Hash": digest}
        return Said("{}", headers=headers | {"X-Xet-Refresh-Route": "http://mirror.test/xet"})

    def xet(**_):
        raise AssertionError("Xet was used")

    proxy.routes = {"*": mirror}
    template = "http://mirror.test/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(hub, "ENDPOINT", "http://mirror.test")
    monkeypatch.setattr(hub, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(hub, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(hub, "HF_HUB_DISABLE_XET", False)
    monkeypatch.setattr(hub, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.file_download.xet_get", xet)
    huggingface_hub.close_session()
    try:
        place = await asyncio.to_thread(fetch_model, "a/b", None)
    finally:
        huggingface_hub.close_session()
    assert (place / "model.safetensors").read_text() == "{}"
