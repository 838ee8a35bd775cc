"""No container engine is needed: these hold the files to the code and to each other."""

import os
import re
import shutil
import subprocess
import tomllib
from urllib.parse import urlsplit

import pytest

from factdesk.agents.runtime.release import outside_nats
from factdesk.agents.settings import Settings
from factdesk.contracts.fleet import POOLS
from tests.deploy.plans import (
    COMPOSE,
    DEPLOY,
    KUSTOMIZATION,
    PODS,
    RAY,
    RAY_GROUPS,
    SECRETS,
    compose_environment,
    of_kind,
    variables_in,
)

TOP = DEPLOY.parent
DOCKERFILE = (DEPLOY / "Dockerfile").read_text()
SERVICES = COMPOSE["services"]
SHIPPED = [
    *(DEPLOY / name for name in ("Dockerfile", "compose.yaml", "make-secrets", "start-node")),
    *(DEPLOY / "config").iterdir(),
    *(DEPLOY / "kubernetes").iterdir(),
]


def settings_from(variables, monkeypatch):
    for name in [name for name in os.environ if name.startswith("FACTDESK_")]:
        monkeypatch.delenv(name)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    return Settings()


def test_every_variable_that_is_named_is_a_setting(monkeypatch):
    """A mistyped variable is ignored without a word."""
    texts = [path.read_text() for path in (*SHIPPED, TOP / "docs" / "how-to" / "deploy.md")]
    named = {name for text in texts for name in re.findall(r"FACTDESK_([A-Z_]+)", text)}
    assert {name.lower().partition("__")[0] for name in named} <= set(Settings.model_fields)
    examples = (DEPLOY / "config" / "factdesk.env").read_text().replace("# FACTDESK_", "FACTDESK_")
    assert settings_from(variables_in(examples), monkeypatch).autoscale["searcher"].max == 4


@pytest.mark.parametrize("engine", ["compose", "kubernetes"])
def test_a_gateway_is_told_of_services_that_exist(engine, monkeypatch):
    if engine == "compose":
        variables, hosts = compose_environment("gateway"), set(SERVICES)
    else:
        variables = PODS["gateway"].environment()
        hosts = {service["metadata"]["name"] for service in of_kind("Service")}
        hosts.add(f"{RAY['metadata']['name']}-head-svc")  # the operator makes it
        for each in of_kind("StatefulSet"):
            name, spec = each["metadata"]["name"], each["spec"]
            hosts |= {f"{name}-{n}.{spec['serviceName']}" for n in range(spec["replicas"])}
    settings = settings_from(variables, monkeypatch)
    nats = outside_nats(settings).options()
    urls = [settings.database, settings.searxng_url, f"//{variables['RAY_ADDRESS']}"]
    assert {urlsplit(url).hostname for url in urls + nats["servers"]} <= hosts
    assert urlsplit(settings.database).password == SECRETS["POSTGRES_PASSWORD"]
    assert nats["password"] == SECRETS["NATS_PASSWORD"]
    assert settings.nats_replicas == len(nats["servers"])
    assert all(settings.resources_of(pool).cpus for pool in POOLS)  # or it may land on a gateway


def test_compose_publishes_only_the_gateway_and_runs_nothing_as_root():
    published = {name: each["ports"] for name, each in SERVICES.items() if "ports" in each}
    assert published == {"gateway": ["${GATEWAY_ADDRESS:-127.0.0.1:8000}:8000"]}
    assert COMPOSE["networks"]["data"]["internal"]
    assert SERVICES["nats"]["networks"] == SERVICES["postgres"]["networks"] == ["data"]
    own = re.findall(r"^USER (.*)", DOCKERFILE, re.MULTILINE)[-1]
    for service in SERVICES.values():
        user = own if service["image"] == "factdesk" else service["user"]
        assert int(user.partition(":")[0]) > 0 and service["cap_drop"] == ["ALL"]
        assert not service.keys() & {"network_mode", "privileged", "cap_add"}


def test_on_kubernetes_outsiders_reach_only_the_gateways_port():
    def chosen(selector):
        wanted = selector.get("matchLabels", {}).items()
        return {name for name, pod in PODS.items() if wanted <= pod.labels.items()}

    policies, ways_in = [each["spec"] for each in of_kind("NetworkPolicy")], set()
    assert {"podSelector": {}, "policyTypes": ["Ingress"]} in policies
    for policy in policies:
        for rule in policy.get("ingress", ()):
            assert all(peer.keys() == {"podSelector"} for peer in rule.get("from", ()))
            peers = {name for peer in rule.get("from", ()) for name in chosen(peer["podSelector"])}
            ways_in |= {
                (peer, target, port["port"])
                for peer in (peers if rule.get("from") else ["anyone"])
                for target in chosen(policy["podSelector"])
                for port in rule.get("ports", [{"port": "any"}])
            }
    nodes = ("gateway", "ray-head", "ray-worker")
    used = [("nats", 4222), ("postgres", 5432), ("searxng", 8080), *((n, "any") for n in nodes)]
    assert ways_in == {
        ("anyone", "gateway", 8000),
        ("nats", "nats", 6222),
        *((node, *target) for node in nodes for target in used),
    }
    for service in of_kind("Service"):
        assert "type" not in service["spec"]
        assert chosen({"matchLabels": service["spec"]["selector"]}) == {service["metadata"]["name"]}
    assert RAY["spec"]["headGroupSpec"]["serviceType"] == "ClusterIP"


@pytest.mark.parametrize("name", PODS)
def test_a_pod_is_confined_and_has_the_volumes_that_it_mounts(name):
    spec, container = PODS[name].spec, PODS[name].container
    assert spec["securityContext"]["runAsNonRoot"] and spec["securityContext"]["runAsUser"] > 0
    assert spec["securityContext"]["seccompProfile"] == {"type": "RuntimeDefault"}
    assert container["securityContext"]["capabilities"] == {"drop": ["ALL"]}
    assert container["securityContext"]["allowPrivilegeEscalation"] is False
    # Links would set variables such as SEARXNG_PORT, to values that their readers cannot parse.
    assert spec["enableServiceLinks"] is spec["automountServiceAccountToken"] is False
    volumes = {volume["name"] for volume in spec["volumes"]}
    for each in of_kind("StatefulSet"):
        if each["metadata"]["name"] == name:
            volumes |= {claim["metadata"]["name"] for claim in each["spec"]["volumeClaimTemplates"]}
    assert {mount["name"] for mount in container["volumeMounts"]} == volumes


def test_every_ray_node_has_the_token_and_none_starts_without_one(tmp_path):
    for name in ("gateway", "ray-head", "ray-worker"):
        for variables in (compose_environment(name), PODS[name].environment()):
            assert variables["RAY_AUTH_TOKEN"] == SECRETS["RAY_AUTH_TOKEN"]
    assert "RAY_AUTH_MODE=token" in DOCKERFILE
    # With nothing on the PATH, a script that lost this check still could not start Ray.
    bare = {"PATH": str(tmp_path), "HOME": str(tmp_path), "RAY_AUTH_TOKEN": ""}
    command = [shutil.which("bash"), DEPLOY / "start-node", "head"]
    refused = subprocess.run(command, env=bare, capture_output=True, text=True)
    assert refused.returncode and "RAY_AUTH_TOKEN" in refused.stderr


def test_no_secret_has_a_default_and_made_ones_are_private_and_kept(tmp_path):
    for path in SHIPPED:
        assert not re.search(r"\$\{\w*(PASSWORD|TOKEN|SECRET)(?!:\?)", path.read_text()), path
    everywhere = [*map(compose_environment, SERVICES), *(p.environment() for p in PODS.values())]
    for name, value in (pair for variables in everywhere for pair in variables.items()):
        if re.search("PASSWORD|TOKEN|SECRET|KEY", name):
            assert value.strip('"') in SECRETS.values(), name
    assert not of_kind("Secret") and ".env" in (DEPLOY / ".gitignore").read_text().split()

    script, file = shutil.copy(DEPLOY / "make-secrets", tmp_path), tmp_path / ".env"
    subprocess.run(script, check=True, capture_output=True)
    made = variables_in(file.read_text())
    assert made.keys() == SECRETS.keys() and len(set(made.values())) == len(made)
    assert all(re.fullmatch("[0-9a-f]{64}", value) for value in made.values())
    assert file.stat().st_mode & 0o077 == 0
    subprocess.run(script, check=True, capture_output=True)
    assert variables_in(file.read_text()) == made


def test_the_image_is_built_from_this_project_and_its_locked_ray():
    project = tomllib.loads((TOP / "pyproject.toml").read_text())
    let_in = set(re.findall(r"^!(.*)", (DEPLOY / "Dockerfile.dockerignore").read_text(), re.M))
    copied = set(re.findall(r"^COPY (?:--chmod=\d+ )?(\w\S*) ", DOCKERFILE, re.MULTILINE))
    folders = set(project["tool"]["setuptools"]["package-dir"].values())
    assert let_in == folders | copied | {"pyproject.toml", "LICENSE", project["project"]["readme"]}
    assert all((TOP / name).exists() for name in let_in)
    extras = re.search(r'"\.\[(.*)]"', DOCKERFILE)[1].split(",")
    assert set(extras) <= project["project"]["optional-dependencies"].keys()
    assert f"ray=={RAY['spec']['rayVersion']}" in (TOP / "requirements.lock").read_text().split()
    assert KUSTOMIZATION["images"][0]["newTag"] == project["project"]["version"]


def test_ray_start_has_the_options_that_kuberay_will_pass():
    from ray.scripts.scripts import start

    options = {name for option in start.params for name in option.opts}
    assert {f"--{name}" for group in RAY_GROUPS for name in group["rayStartParams"]} <= options


@pytest.mark.parametrize(
    "command", [("docker-compose", "config"), ("kubectl", "kustomize", ".")], ids=lambda c: c[0]
)
def test_the_engines_own_tool_takes_the_files_but_not_without_secrets(tmp_path, command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    copy = shutil.copytree(DEPLOY, tmp_path / "deploy", ignore=shutil.ignore_patterns(".env"))
    assert subprocess.run(command, cwd=copy, capture_output=True).returncode
    subprocess.run(copy / "make-secrets", check=True, capture_output=True)
    taken = subprocess.run(command, cwd=copy, capture_output=True, text=True)
    assert (taken.returncode, taken.stderr) == (0, "") and "ray-worker" in taken.stdout
