"""Servers on loopback that can be killed and started again, and never outlive their test."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
from contextlib import suppress

import psutil

from factdesk.agents.settings import Settings
from factdesk.bus import watchdog
from factdesk.bus.program import fetch_program, find_program
from tests.stack.served import alive, wait_for


def free_port():
    """Below the range that the system hands out, so it stays free while its server is down."""
    for _ in range(100):
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", 20_000 + secrets.randbelow(12_000)))
            return probe.getsockname()[1]
    raise OSError("found no free port")


class Program:
    """A command in a session of its own, by which all that it starts can be found."""

    def __init__(self, command, log, env=None):
        self.command, self.log_file, self.env = command, log, env
        self._watchdog, self._logged = None, 0

    @property
    def is_launched(self):
        """And not killed or stopped since, though it may have ended by itself."""
        return self._watchdog is not None

    @property
    def is_running(self):
        return self.is_launched and self._watchdog.poll() is None

    def launch(self):
        self.kill()
        with self.log_file.open("ab") as log:
            self._logged = log.tell()
            self._watchdog = subprocess.Popen(
                [sys.executable, "-I", "-S", watchdog.__file__, *map(str, self.command)],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=self.env,
                cwd=self.log_file.parent,
                start_new_session=True,
            )

    def wait_until(self, condition):
        def holds():
            assert self.is_running, f"{self.log_file.stem} has ended:\n{self.log()[-3000:]}"
            return condition()

        wait_for(holds, self.log_file.stem, pause=0.1)

    def log(self):
        """Since it was last launched."""
        return self.log_file.read_bytes()[self._logged :].decode(errors="replace")

    def processes(self):
        def is_ours(process):
            with suppress(OSError):
                return os.getsid(process.pid) == self._watchdog.pid

        return alive(filter(is_ours, psutil.process_iter())) if self._watchdog else []

    def stop(self):
        """By SIGTERM, with five seconds to obey it."""
        if self._watchdog:
            self._watchdog.stdin.close()
            self._watchdog.wait()
        self.kill()

    def kill(self):
        """By SIGKILL, with all that it has started."""

        def none_is_left():
            for process in (left := self.processes()):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            return not left

        if self._watchdog:
            wait_for(none_is_left, f"the end of {self.log_file.stem}")
            self._watchdog.stdin.close()
            self._watchdog.wait()
            self._watchdog = None


class Nats(Program):
    """With JetStream, behind a password. `config` is added to its configuration."""

    PASSWORD = secrets.token_hex(8)

    def __init__(self, folder, name="nats", config=""):
        cache = Settings().cache
        program = find_program(cache) or fetch_program(cache)
        super().__init__([program, "--config", f"{name}.conf"], folder / f"{name}.log")
        self.port, self.files = free_port(), folder / name
        self.url = f"nats://factdesk:{self.PASSWORD}@127.0.0.1:{self.port}"
        (folder / f"{name}.conf").write_text(
            f"server_name: {name}\nlisten: 127.0.0.1:{self.port}\n"
            f'authorization {{ user: factdesk, password: "{self.PASSWORD}" }}\n'
            f'jetstream {{ store_dir: "{name}" }}\n{config}\n'
        )

    def start(self, *, wipe=False):
        if wipe:
            self.kill()
            shutil.rmtree(self.files, ignore_errors=True)
        self.launch()
        self.wait_until(lambda: "Server is ready" in self.log())
