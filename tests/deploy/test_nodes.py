"""Compose's own commands and variables, as plain processes.

`ray start` listens on the machine's real address, so this needs a network that has only loopback.
As root:

    unshare -nu sh -c 'hostname localhost; ip link set lo up; pytest tests/deploy/test_nodes.py'
"""

import os
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import pytest

from factdesk.agents.settings import Settings
from factdesk.gateway.cli.downloads import fetch_missing
from tests.deploy.plans import (
    COMPOSE,
    DEPLOY,
    compose_environment,
    free_ports,
    listens,
    nats_server,
)
from tests.stack.served import FACTDESK, PATIENCE, Client, alive, environment, wait_for

pytestmark = [
    pytest.mark.stack,
    pytest.mark.skipif(len(socket.if_nameindex()) > 1, reason="it needs a network of its own"),
    pytest.mark.skipif(socket.gethostname() != "localhost", reason="it needs a network of its own"),
]


@contextmanager
def container(service, folder, variables, *more):
    program, *arguments = COMPOSE["services"][service]["command"]
    arguments = [word.replace("0.0.0.0", "127.0.0.1") for word in arguments]
    log = folder / f"{service}.log"
    with log.open("ab") as output:
        process = psutil.Popen(
            [DEPLOY / program, *arguments, *more],
            env=variables,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )

    def runs():
        assert process.poll() is None, log.read_text()
        return True

    try:
        yield process, runs
    finally:
        family = process.children(recursive=True) if process.poll() is None else []
        with suppress(psutil.NoSuchProcess):
            process.terminate()
            process.wait(60)
        with suppress(ProcessLookupError):  # as a container takes its processes along
            os.killpg(process.pid, signal.SIGKILL)
        for left in alive(family):
            left.kill()


def test_the_nodes_make_a_report_and_a_gateway_ends_with_its_node(tmp_path, postgres):
    from huggingface_hub.constants import HF_HUB_CACHE

    fetch_missing(Settings())
    nats_port, ray_port, port = free_ports(3)
    (home := tmp_path / "home").mkdir()
    url, database = f"http://127.0.0.1:{port}", postgres.database_now(migrated=False)

    def variables(service, options=""):
        moved = {"ray-head:6379": ray_port, "nats:4222": nats_port}
        found = environment(tmp_path / service, NETWORK_GUARD_LOG=str(tmp_path / "guard.log"))
        for name, value in compose_environment(service).items():
            for place, number in moved.items():
                value = value.replace(place, f"127.0.0.1:{number}")
            found[name] = database if name == "FACTDESK_DATABASE_URL" else value
        return found | {
            "FACTDESK_SEARXNG_URL": "",
            "HOME": str(home),
            "HF_HUB_CACHE": HF_HUB_CACHE,
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "RAY_START_OPTIONS": options,
        }

    def is_ready():
        with suppress(httpx.TransportError):
            return httpx.get(f"{url}/readyz", trust_env=False).is_success

    with ExitStack() as running:
        start = running.enter_context
        start(nats_server(tmp_path / "nats", "nats.conf", compose_environment("nats"), nats_port))
        scratch = start(tempfile.TemporaryDirectory(prefix="fd-", dir="/tmp"))  # sockets are short
        heads = variables("ray-head", f"--port {ray_port} --temp-dir {scratch}")
        _, runs = start(container("ray-head", tmp_path, heads))
        wait_for(lambda: runs() and listens(ray_port), "the head")
        worker, _ = start(container("ray-worker", tmp_path, variables("ray-worker")))
        own = variables("gateway")
        gateway, runs = start(container("gateway", tmp_path, own, "--port", str(port)))
        wait_for(lambda: runs() and is_ready(), "the gateway")

        add = [FACTDESK, "user", "add", "ada", "--role", "admin"]
        admin = Client(url, subprocess.check_output(add, env=own, text=True).strip())
        record_id, run_id = admin.begin(admin.library())
        admin.finish(record_id, run_id)
        assert any("Kittiwake" in sentence for sentence in admin.stated(record_id))
        replicas = {actor["pid"] for actor in admin.call("GET", "/status")["actors"]}
        assert replicas and replicas <= {each.pid for each in worker.children(recursive=True)}

        family = gateway.children(recursive=True)
        next(each for each in family if each.name() == "raylet").kill()
        assert gateway.wait(PATIENCE) == 1 and not listens(port)
    assert "refused" not in (tmp_path / "guard.log").read_text()
    assert [path.name for path in home.iterdir()] == ["ray_bootstrap_config.yaml"]  # read-only
