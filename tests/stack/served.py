"""A real `factdesk serve`, with its Ray and NATS, driven from outside."""

import json
import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx
import psutil

EXAMPLES = Path(__file__).resolve().parents[2] / "examples" / "library"
QUESTION = (
    "When did the electric ferry Kittiwake enter service, "
    "and how many passengers did Neverport ferries carry in 2024?"
)
FACTDESK = str(Path(sys.executable).with_name("factdesk"))
PATIENCE = 300
NEVER = 10**12
# All is plain HTTP on loopback, and loading certificates would cost each client 30 ms.
PLAIN = {"trust_env": False, "verify": False}


def wait_for(condition, what, pause=0.05):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        if result := condition():
            return result
        time.sleep(pause)
    raise AssertionError(f"waited in vain for {what}")


def alive(processes):
    def runs(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return [process for process in processes if runs(process)]


def environment(folder, **settings):
    inherited = {
        name: value
        for name, value in os.environ.items()
        if name == "FACTDESK_THREADS" or not name.startswith(("FACTDESK_", "RAY_"))
    }
    return inherited | {
        "FACTDESK_HOME": str(folder / "数据 with spaces and a name too long for a socket's path"),
        "FACTDESK_LEASE_SECONDS": "6",
        "PYTHONPATH": str(Path(__file__).with_name("guard")),
        "NETWORK_GUARD_LOG": str(folder / "guard.log"),
        **settings,
    }


class Served:
    def __init__(self, folder, **settings):
        self.folder, self.env = folder, environment(folder, **settings)
        self.home = Path(self.env["FACTDESK_HOME"])
        self.command, self.process = [FACTDESK], None

    def cli(self, *arguments):
        return subprocess.run(
            [*self.command, *map(str, arguments)],
            env=self.env,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    def start(self):
        with (self.folder / "serve.log").open("ab") as log:
            command = [*self.command, "serve", "--port", "0"]
            self.process = psutil.Popen(command, env=self.env, stdout=log, stderr=log)
        wait_for(self.is_ready, "the server")
        self.admin = self.client(self.address()["token"])

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.terminate()
            self.process.wait(PATIENCE)

    def address(self):
        with suppress(FileNotFoundError):
            return json.loads((self.home / "server.json").read_text())

    def is_ready(self):
        assert self.process.poll() is None, (self.folder / "serve.log").read_text()
        address = self.address()
        if address and address["pid"] == self.process.pid:
            with suppress(httpx.TransportError):
                return httpx.get(f"{address['url']}/readyz", **PLAIN).is_success
        return False

    def client(self, token):
        return Client(self.address()["url"], token)

    def user(self, name, role="researcher"):
        return self.client(self.cli("user", "add", name, "--role", role).stdout.strip())

    def actor(self, name):
        def find():
            actors = self.admin.call("GET", "/status")["actors"]
            return next(actor["pid"] for actor in actors if actor["name"] == name)

        return psutil.Process(wait_for(find, f"the {name}'s actor"))

    def family(self):
        return self.process.children(recursive=True)

    def work(self, run_id):
        return self.rows("select * from work_items where run_id = ?", run_id)

    def rows(self, query, *values):
        with closing(sqlite3.connect(self.home / "factdesk.db", timeout=60)) as db:
            db.row_factory = sqlite3.Row
            return [dict(row) for row in db.execute(query, values)]

    def execute(self, script):
        path = self.home / "factdesk.db"
        with closing(sqlite3.connect(path, PATIENCE, isolation_level=None)) as db:
            db.executescript(f"begin immediate; {script}; commit")

    @contextmanager
    def trigger(self, name, rule, afterwards=""):
        self.execute(f"create trigger {name} {rule}")
        try:
            yield
        finally:
            self.execute(f"drop trigger {name}; {afterwards}")

    @contextmanager
    def models_held(self):
        """Calls to the local models wait, so a search stays in the middle of its work."""
        (self.folder / "hold").touch()
        try:
            yield
        finally:
            (self.folder / "hold").unlink()

    def held_back(self, record_id, role):
        """The record's runs stand still before this role's work, so the test sets their pace."""
        theirs = f"""select w.id from work_items w join runs r on r.id = w.run_id
            where w.role = '{role}' and r.record_id = '{record_id}'"""
        return self.trigger(
            f"hold_{role}",
            f"""after insert on outbox when new.work_id in ({theirs})
            begin update outbox set due_at = {NEVER} where id = new.id; end""",
            f"""update outbox set due_at = 0, sent_at = null
            where due_at = {NEVER} and work_id in ({theirs})""",
        )

    def wait_for_work(self, run_id, role, *statuses):
        def found():
            return [w for w in self.work(run_id) if w["role"] == role and w["status"] in statuses]

        return wait_for(found, f"work for the {role}")


class Client(httpx.Client):
    def __init__(self, url, token):
        super().__init__(
            base_url=f"{url}/api/v1",
            headers={"Authorization": f"Bearer {token}"},
            timeout=PATIENCE,
            limits=httpx.Limits(max_keepalive_connections=0),
            **PLAIN,
        )

    def call(self, method, path, **options):
        reply = self.request(method, path, **options)
        assert reply.is_success, reply.text
        return reply.json()

    def library(self, files=None):
        files = files or {path.name: path.read_bytes() for path in EXAMPLES.iterdir()}
        library_id = self.call("POST", "/libraries", json={"name": "examples"})["id"]
        self.upload(library_id, files)
        return library_id

    def upload(self, library_id, files):
        parts = [("file", named) for named in files.items()]
        return self.call("POST", f"/libraries/{library_id}/documents", files=parts)["items"]

    def create(self, library_id, question=QUESTION):
        task = {"question": question, "library_ids": [library_id]}
        return self.call("POST", "/records", json={"task": task})["id"]

    def begin(self, library_id, question=QUESTION):
        record_id = self.create(library_id, question)
        return record_id, self.call("POST", f"/records/{record_id}/run", json={})["run_id"]

    def events(self, record_id, run_id, **options):
        with self.stream("GET", f"/records/{record_id}/runs/{run_id}/events", **options) as reply:
            assert reply.status_code == 200, reply.read()
            pending = ""
            for text in reply.iter_text():
                *whole, pending = (pending + text).split("\n\n")
                for block in (block for block in whole if not block.startswith(":")):
                    fields = dict(line.split(": ", 1) for line in block.split("\n"))
                    yield int(fields["id"]), fields["event"], json.loads(fields["data"])

    def finish(self, record_id, run_id):
        """The run's events, once it has completed."""
        events = list(self.events(record_id, run_id))
        assert [number for number, _, _ in events] == list(range(1, len(events) + 1))
        assert events[-1][1] == "done" and events[-1][2]["status"] == "completed", events[-1]
        return events

    def stated(self, record_id):
        report = self.call("GET", f"/records/{record_id}/report")
        return [
            s["text"] for p in report["sections"] for s in p["sentences"] if s["kind"] == "claim"
        ]
