"""A cluster as plain processes on loopback: PostgreSQL, NATS, two Ray nodes and two gateways.

with Topology(folder, FACTDESK_ITEMS_AT_ONCE="2") as cluster:
    first, second = cluster.gateways
    ann = cluster.user("ann")                  # a token, good on every gateway
    run = first.client(ann).begin(first.client(ann).library())
    cluster.node.kill(); cluster.node.start()  # so too `postgres`, `nats` and each gateway
    cluster.nats.start(wipe=True)
    cluster.kill_actor("searcher")
    second.client(ann).finish(*run)

Every Python process in it runs under the guard that refuses any contact beyond loopback.
"""

import asyncio
import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, aclosing, suppress
from pathlib import Path

import httpx
import psutil

from factdesk.agents.models.catalogue import DEFAULTS
from factdesk.agents.runtime.cluster import ALWAYS
from factdesk.agents.runtime.embedded_ray import ENVIRONMENT
from factdesk.gateway.services.accounts import Accounts
from factdesk.store.database import Database
from tests.fleet.processes import Nats, Program, free_port
from tests.fleet.wire import Wire
from tests.postgres import Postgres
from tests.stack.served import FACTDESK, PATIENCE, Client, environment, wait_for

HERE = Path(__file__).resolve().parent


class RayNode(Program):
    def __init__(self, kind, cluster, resources):
        script = HERE / "ray_node.py"
        command = [sys.executable, "-P", script, kind, cluster.ray_port, cluster.ray_files]
        # A node is told nothing of factdesk: its actors get their settings from a gateway.
        env = {name: v for name, v in cluster.env.items() if not name.startswith("FACTDESK_")}
        super().__init__([*command, json.dumps(resources)], cluster.folder / f"{kind}.log", env)

    def start(self):
        self.launch()
        self.wait_until(lambda: "the node is up" in self.log())


class Gateway(Program):
    """It keeps its address over a restart. Change `env` to restart it with other settings."""

    def __init__(self, name, cluster):
        port, self.home = free_port(), cluster.folder / name
        self.url = f"http://127.0.0.1:{port}"
        env = cluster.env | {"FACTDESK_HOME": str(self.home)}
        super().__init__([FACTDESK, "serve", "--port", port], cluster.folder / f"{name}.log", env)
        self._cluster = cluster

    def start(self):
        self.launch()
        self.wait_until(self.is_ready)

    def is_ready(self):
        with suppress(httpx.TransportError):
            return self._cluster.http.get(f"{self.url}/readyz").is_success
        return False

    def client(self, token=None):
        """The admin's, unless a token is given."""
        return Client(self.url, token or self._cluster.admin_token)


class Topology:
    """`env` goes to every gateway, and through them to the actors.

    With `stand_ins`, word overlap takes the place of the local models. `resources` are the second
    node's, such as {"GPU": 1}. `postgres` holds that server's own settings. With `wired`, the
    ways to it and to NATS are `wires["postgres"]` and `wires["nats"]`, which can be cut.
    """

    def __init__(
        self,
        folder,
        *,
        gateways=2,
        stand_ins=True,
        resources=None,
        postgres=None,
        wired=False,
        **env,
    ):
        self.folder, self._wanted = Path(folder).absolute(), (gateways, resources or {}, wired)
        self.wires = {}
        self.folder.mkdir(parents=True, exist_ok=True)
        self._postgres_settings = {"max_connections": 400} | (postgres or {})
        self.ray_port = free_port()
        path = filter(None, [str(HERE / "site"), env.pop("PYTHONPATH", None)])
        self.env = environment(self.folder, PYTHONPATH=os.pathsep.join(path)) | ALWAYS | ENVIRONMENT
        self.env |= {
            "RAY_ADDRESS": f"127.0.0.1:{self.ray_port}",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "FACTDESK_HOME": str(self.folder / "commands"),
        }
        self.env |= (_stand_ins(self.folder) if stand_ins else {}) | env
        self._undo = ExitStack()

    def __enter__(self):
        try:
            self._start()
        except BaseException:
            self._undo.close()
            raise
        return self

    def __exit__(self, *_):
        self._undo.close()

    def _start(self):
        gateways, resources, wired = self._wanted
        self.http = self._undo.enter_context(httpx.Client(trust_env=False, timeout=PATIENCE))
        self.ray_files = tempfile.mkdtemp(prefix="fd-", dir="/tmp")  # its sockets need a short path
        self._undo.callback(shutil.rmtree, self.ray_files, ignore_errors=True)
        self.head = self._own(RayNode("head", self, {}))
        self.node = self._own(RayNode("node", self, resources))
        self.nats = self._own(Nats(self.folder))
        self.head.launch()
        self.nats.start()
        self.postgres = self._undo.enter_context(Postgres(**self._postgres_settings))
        self.database_url = self.postgres.database_now()
        self.env |= {"FACTDESK_DATABASE_URL": self.database_url, "FACTDESK_NATS_URL": self.nats.url}
        if wired:
            self._wire("postgres", self.postgres.port, "FACTDESK_DATABASE_URL")
            self._wire("nats", self.nats.port, "FACTDESK_NATS_URL")
        self.gateways = [self._own(Gateway(f"gateway-{n}", self)) for n in range(gateways)]
        self.head.wait_until(lambda: "the node is up" in self.head.log())
        for program in (self.node, *self.gateways):
            program.launch()
        self.node.wait_until(lambda: "the node is up" in self.node.log())
        self.admin_token = self.user("operator", "admin")
        self.wait_until_ready()

    def _wire(self, name, port, variable):
        self.wires[name] = self._undo.enter_context(Wire(port))
        self.env[variable] = self.wires[name].through(self.env[variable])

    def _own(self, program):
        self._undo.callback(program.kill)
        return program

    def wait_until_ready(self):
        """Every running gateway can take work, and every role has the replicas that it should."""
        for gateway in self.gateways:
            if gateway.is_launched:
                gateway.wait_until(gateway.is_ready)

        def is_settled():
            return all(
                [replica["state"] for replica in role["replicas"]] == ["ready"] * role["wanted"]
                for role in self.status()["roles"]
            )

        wait_for(is_settled, "the wanted replicas", pause=0.25)

    def client(self, token=None):
        """Of the first gateway that is running."""
        return next(gateway for gateway in self.gateways if gateway.is_running).client(token)

    def cli(self, *arguments):
        """From a machine of its own, as it were: a data folder that no gateway uses."""
        command = [FACTDESK, *map(str, arguments)]
        return subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True, timeout=PATIENCE
        )

    def user(self, name, role="researcher"):
        """Returns a token."""

        async def add():
            async with aclosing(Database(self.database_url)) as db:
                return await Accounts(db).add(name, role)

        return _now(add())

    def sql(self, statement):
        return _now(self.postgres.execute(statement, self.database_url))

    def status(self):
        headers = {"Authorization": f"Bearer {self.admin_token}"}
        url = next(gateway.url for gateway in self.gateways if gateway.is_running)
        return self.http.get(f"{url}/api/v1/fleet", headers=headers).raise_for_status().json()

    def scale(self, **replicas):
        """Returns at once; `wait_until_ready` waits for them."""
        self.client().call("PATCH", "/fleet", json={"replicas": replicas})

    def actors(self, role):
        """The processes of a role's replicas, or of `inference`, as the leader last saw them."""
        [pool] = [pool for pool in self.status()["roles"] if pool["role"] == role]
        pids = {replica["pid"] for replica in pool["replicas"]}
        return [p for node in (self.head, self.node) for p in node.processes() if p.pid in pids]

    def kill_actor(self, role, choose=lambda processes: processes[0]):
        """Waits for one that lives. Ray brings it back."""
        victim = choose(wait_for(lambda: self.actors(role), f"a {role}", pause=0.25))
        with suppress(psutil.NoSuchProcess):
            victim.kill()

    def processes(self):
        """All but PostgreSQL's."""
        programs = (self.head, self.node, self.nats, *self.gateways)
        return [process for program in programs for process in program.processes()]

    def actor_logs(self):
        files = sorted(Path(self.ray_files).glob("session_2*/logs/worker-*.err"))
        return "".join(file.read_text(errors="replace") for file in files)

    def refused_contacts(self):
        lines = (self.folder / "guard.log").read_text().splitlines()
        return [line for line in lines if line.startswith("refused")]


def _stand_ins(folder):
    """A folder that passes for a model, so that nothing is fetched."""
    model = folder / "word-overlap"
    model.mkdir(exist_ok=True)
    for name in ("config.json", "model.safetensors", "tokenizer.json"):
        (model / name).touch()
    names = json.dumps(dict.fromkeys(DEFAULTS, str(model)))
    return {"TOPOLOGY_STAND_INS": "1", "FACTDESK_MODELS": names}


def _now(work):
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()
