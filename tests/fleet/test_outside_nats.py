"""A NATS that somebody else runs: its credentials, TLS and replicas, and its loss."""

import asyncio
import ipaddress
from datetime import UTC, datetime, timedelta

import nats as nats_py
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from factdesk.agents.runtime.release import outside_nats
from factdesk.agents.settings import Settings
from factdesk.bus import client, messages
from factdesk.bus.access import Access
from factdesk.bus.client import Bus, BusDown
from factdesk.contracts.errors import SetupNeeded
from factdesk.gateway import diagnosis
from tests.agents.runtime.scripted import FILES, scripted_bench, started, stated
from tests.fleet.crew import crew_of, eventually
from tests.fleet.processes import free_port
from tests.fleet.wire import Wire, needs_linux


def self_signed(folder, name):
    """The paths of a certificate for 127.0.0.1, which is its own authority, and of its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    who = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, name)])
    where = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    certificate = (
        x509.CertificateBuilder(
            who, who, key.public_key(), 1, now - timedelta(1), now + timedelta(1)
        )
        .add_extension(where, critical=False)
        .sign(key, hashes.SHA256())
    )
    pem, paths = serialization.Encoding.PEM, (folder / f"{name}.pem", folder / f"{name}.key")
    paths[0].write_bytes(certificate.public_bytes(pem))
    plain = (serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    paths[1].write_bytes(key.private_bytes(pem, *plain))
    return paths


async def refusal(access, reason=""):
    bus = Bus(access)
    connecting = asyncio.create_task(bus.stay_connected())
    try:
        await eventually(lambda: bus.last_error and reason in bus.last_error)
        await bus._note_error(ConnectionResetError("as the next try may end"))
        with pytest.raises(BusDown) as caught:
            await bus.prepare()
        return str(caught.value)
    finally:
        connecting.cancel()
        await bus.close()


async def test_a_wrong_password_is_told_and_not_shown(nats):
    told = await refusal(nats.url.replace(nats.PASSWORD, "mistaken"), "Authorization")
    assert "Authorization" in told and "mistaken" not in told


async def obeys_a_cancel(work, turns):
    task = asyncio.create_task(work)
    for _ in range(turns):
        await asyncio.sleep(0)
    task.cancel()
    await asyncio.wait([task], timeout=10)
    obeyed = task.cancelled()
    while task.cancel():
        await asyncio.wait([task], timeout=0.1)
    return obeyed


async def test_a_task_on_the_bus_can_be_cancelled_at_any_moment(nats):
    bus = Bus(nats.url)
    await bus.connect()
    await bus.prepare()

    async def pass_messages():
        while True:
            await bus.publish("planner", messages.Handoff("work", "run", "digest"))
            if delivery := await bus.receive("planner"):
                await delivery.acknowledge()

    try:
        for turns in range(60):
            assert await obeys_a_cancel(pass_messages(), turns), turns
    finally:
        await bus.close()


async def test_so_can_one_that_waits_for_a_server():
    for turns in range(20):
        waiting = Bus(f"nats://127.0.0.1:{free_port()}").stay_connected()
        assert await obeys_a_cancel(waiting, turns), turns


@pytest.fixture
def mutual_tls(tmp_path, start_nats):
    """A server's address and certificate, and the certificate and key that it asks of us."""
    (served, served_key), (ours, our_key) = (self_signed(tmp_path, n) for n in ("nats", "desk"))
    files = f'cert_file: "{served}", key_file: "{served_key}", ca_file: "{ours}"'
    url = start_nats(config=f"tls {{ {files}, verify: true }}").url.replace("nats:", "tls:")
    return url, served, ours, our_key


async def test_the_doctor_reaches_nats_with_the_tls_files(tmp_path, mutual_tls, monkeypatch):
    async def finding():
        settings = Settings(
            home=tmp_path, nats_url=url, nats_ca=served, nats_certificate=ours, nats_key=our_key
        )
        results = await diagnosis.diagnose(settings, outside=False)
        return next(result for result in results if result.subject == "NATS")

    url, served, ours, our_key = mutual_tls
    monkeypatch.setattr(diagnosis, "REACH_SECONDS", 60)
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    assert (await finding()).state == "ok"
    our_key.unlink()
    state, _, detail = await finding()
    assert state == "WRONG" and f"cannot read {our_key}" in detail


async def test_a_run_crosses_tls_with_certificates_on_both_sides(tmp_path, mutual_tls):
    url, served, ours, our_key = mutual_tls
    identity = {"nats_url": url, "nats_certificate": ours, "nats_key": our_key}
    assert "certificate" in await refusal(outside_nats(Settings(**identity, nats_ca=ours)))
    assert await refusal(outside_nats(Settings(nats_url=url, nats_ca=served)))
    access = outside_nats(Settings(**identity, nats_ca=served))
    for path in (served, ours, our_key):
        path.unlink()  # as on a Ray node, which has none of them
    async with scripted_bench(tmp_path / "home") as desk, crew_of(desk, access) as crew:
        assert await crew.ending(await started(desk)) == "completed"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"nats_url": "http://user:hunter2@127.0.0.1"}, "nats_url must be like"),
        ({"nats_url": "nats://user:hunter2@127.0.0.1:port"}, "nats_url must be like"),
        ({"nats_ca": "/no/such/file"}, "cannot read /no/such/file"),
        ({"nats_ca": __file__}, "nats_ca must name certificates"),
        ({"nats_certificate": __file__}, "nats_certificate and nats_key"),
    ],
)
def test_a_mistake_in_the_settings_is_named(given, cause):
    with pytest.raises(SetupNeeded, match=cause) as caught:
        outside_nats(Settings(**{"nats_url": "nats://127.0.0.1"} | given))
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("wipe", [False, True])
async def test_what_a_killed_server_held_is_announced_again(tmp_path, nats, wipe):
    async with (
        scripted_bench(tmp_path / "home") as desk,
        crew_of(desk, nats.url, without=["verifier"]) as crew,
    ):
        interrupted = await started(desk)
        await eventually(lambda: crew.bus.waiting("verifier"))
        nats.kill()
        await eventually(lambda: not crew.housekeeping.bus_is_ready)
        accepted_meanwhile = await started(desk)
        nats.start(wipe=wipe)
        crew.hire("verifier")
        for record in (interrupted, accepted_meanwhile):
            assert await crew.ending(record) == "completed"
            assert await stated(desk, record) == list(FILES.values())
            assert {step.attempts for step in await desk.history(record)} == {1}


@needs_linux
async def test_a_connection_that_has_fallen_silent_is_replaced(tmp_path, nats, monkeypatch):
    monkeypatch.setattr(client, "PING_SECONDS", 0.5)
    with Wire(nats.port) as wire:
        async with (
            scripted_bench(tmp_path / "home") as desk,
            crew_of(desk, wire.through(nats.url)) as crew,
        ):
            wire.cut()
            record = await started(desk)
            await eventually(lambda: not crew.bus.is_up)
            wire.mend()
            assert await crew.ending(record) == "completed"
            assert await stated(desk, record) == list(FILES.values())


async def test_a_replicated_stream_outlives_its_leader(tmp_path, start_nats):
    ports = {name: free_port() for name in ("one", "two", "three")}
    routes = ", ".join(f"nats://127.0.0.1:{port}" for port in ports.values())
    servers = {
        name: start_nats(
            name, f"cluster {{ name: trio, listen: 127.0.0.1:{port}, routes: [{routes}] }}"
        )
        for name, port in ports.items()
    }
    access = Access(",".join(server.url for server in servers.values()), replicas=3)
    async with (
        scripted_bench(tmp_path / "home") as desk,
        crew_of(desk, access, without=["verifier"]) as crew,
    ):
        record = await started(desk)
        await eventually(lambda: crew.bus.waiting("verifier"))
        async with await nats_py.connect(servers["one"].url) as onlooker:
            stream = await onlooker.jetstream().stream_info(messages.STREAM)
        assert stream.config.num_replicas == 3
        servers[stream.cluster.leader].kill()
        crew.hire("verifier")
        assert await crew.ending(record) == "completed"
