"""Fetching nats-server from a stand-in for the makers' release page."""

import hashlib
import io
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from factdesk.bus import program
from factdesk.contracts.errors import SetupNeeded

BODY = b"#!/bin/sh\necho stand-in\n"


@pytest.fixture
def release(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")  # no apt
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    folder, name = tmp_path / "site" / program.RELEASE, program.archive_name()
    folder.mkdir(parents=True)
    with tarfile.open(folder / name, "w:gz") as archive:
        member = tarfile.TarInfo(f"{name.removesuffix('.tar.gz')}/nats-server")
        member.size = len(BODY)
        archive.addfile(member, io.BytesIO(BODY))
    digest = hashlib.sha256((folder / name).read_bytes()).hexdigest()
    (folder / "SHA256SUMS").write_text(f"{'0' * 64}  other.zip\n{digest}  {name}\n")
    handler = partial(SimpleHTTPRequestHandler, directory=folder.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", folder / name
        server.shutdown()


def test_the_release_is_unpacked_into_the_cache(release, tmp_path):
    fetched = program.fetch_program(tmp_path / "cache", release[0])
    assert fetched.read_bytes() == BODY
    assert program.find_program(tmp_path / "cache", fetched) == fetched


def test_an_altered_release_is_refused_with_the_way_to_install(release, tmp_path):
    url, archive = release
    archive.write_bytes(archive.read_bytes() + b"!")
    with pytest.raises(SetupNeeded, match=r"no apt.*checksum.*apt install nats-server"):
        program.fetch_program(tmp_path / "cache", url)
    assert list((tmp_path / "cache" / "bin").iterdir()) == []
