"""What the files in deploy/ would start, with the variables filled in as each engine fills them."""

import os
import re
import socket
import subprocess
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import yaml

from factdesk.agents.settings import Settings
from factdesk.bus.program import fetch_program, find_program
from tests.stack.served import wait_for

DEPLOY = Path(__file__).parents[2] / "deploy"
COMPOSE = yaml.safe_load((DEPLOY / "compose.yaml").read_text())
KUSTOMIZATION = yaml.safe_load((DEPLOY / "kustomization.yaml").read_text())
RESOURCES = [
    resource
    for name in KUSTOMIZATION["resources"]
    for resource in yaml.safe_load_all((DEPLOY / name).read_text())
]
# Each starts as a number would, which nats-server's parser has to be kept from believing.
SECRETS = {
    name: f"{number}e5{'ab' * 30}"
    for number, name in enumerate(
        re.search(r"for name in (.*); do", (DEPLOY / "make-secrets").read_text())[1].split(), 10
    )
}


def variables_in(text):
    return dict(re.findall(r"^(\w+)=(.*)$", text, re.MULTILINE))


SHARED = variables_in((DEPLOY / "config" / "factdesk.env").read_text())


def compose_environment(name):
    service = COMPOSE["services"][name]
    files = {"config/factdesk.env": SHARED, ".env": SECRETS}
    found = {k: v for file in service.get("env_file", ()) for k, v in files[file].items()}
    for key, value in service["environment"].items():
        found[key] = re.sub(r"\$\{(\w+):\?.*?}", lambda named: SECRETS[named[1]], value)
    return found


@dataclass
class Pod:
    labels: dict
    spec: dict

    @property
    def container(self):
        (only,) = self.spec["containers"]
        return only

    def environment(self, name=""):
        sources, found = {"settings": SHARED, "secrets": SECRETS}, {}
        for source in self.container.get("envFrom", ()):
            found |= sources[(source.get("configMapRef") or source["secretRef"])["name"]]
        for entry in self.container["env"]:
            if "value" in entry:  # it can refer only to those before it
                value = re.sub(r"\$\((\w+)\)", lambda named: found[named[1]], entry["value"])
            elif secret := entry["valueFrom"].get("secretKeyRef"):
                value = sources[secret["name"]][secret["key"]]
            else:
                value = name
            found[entry["name"]] = value
        return found


def of_kind(*kinds):
    return [resource for resource in RESOURCES if resource["kind"] in kinds]


(RAY,) = of_kind("RayCluster")
RAY_GROUPS = [RAY["spec"]["headGroupSpec"], *RAY["spec"]["workerGroupSpecs"]]
PODS = {
    template["metadata"]["labels"]["app"]: Pod(template["metadata"]["labels"], template["spec"])
    for spec in [*(each["spec"] for each in of_kind("Deployment", "StatefulSet")), *RAY_GROUPS]
    for template in [spec["template"]]
}


def free_ports(count):
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def nats_server(folder, config, variables, port, route_port=0):
    """With the shipped configuration, moved to loopback and to a folder."""
    folder.mkdir()
    for path in (DEPLOY / "config").glob("nats*.conf"):
        text = path.read_text().replace('"/data"', f'"{folder}"')
        text = text.replace("0.0.0.0:4222", f"127.0.0.1:{port}")
        text = text.replace("0.0.0.0:6222", f"127.0.0.1:{route_port}")
        assert "0.0.0.0" not in text
        (folder / path.name).write_text(text)
    cache, log = Settings().cache, folder / "log"
    command = [find_program(cache) or fetch_program(cache), "--config", folder / Path(config).name]
    with (
        log.open("wb") as output,
        subprocess.Popen(command, env=os.environ | variables, stderr=output) as server,
    ):
        try:
            wait_for(lambda: listens(port) or server.poll() is not None, "nats-server")
            assert server.poll() is None, log.read_text()
            yield
        finally:
            server.kill()
