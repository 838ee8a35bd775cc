"""Starts a Ray of our own that contacts nothing, or joins the one that RAY_ADDRESS names."""

import asyncio
import logging
import os
import secrets
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

from factdesk.contracts.errors import SetupNeeded

OBJECT_STORE_BYTES = 80 * 1024 * 1024
LONGEST_TEMP_PATH = 20  # Ray makes sockets beneath it, and their paths must stay short

ALWAYS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",  # SIGTERM is an orderly stop, not a crash
    "HF_HUB_DISABLE_TELEMETRY": "1",
}
EMBEDDED = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # makes the node's address 127.0.0.1
    "RAY_AUTH_MODE": "token",  # whoever reaches Ray's ports could otherwise run code
    "RAY_worker_niceness": "0",
    "RAY_worker_maximum_startup_concurrency": "4",  # with no CPUs declared, it would be 1
    "RAY_memory_monitor_refresh_ms": "0",  # a laptop's other programs are no reason to kill actors
    "RAY_EXPERIMENTAL_NOSET_CUDA_VISIBLE_DEVICES": "1",  # the `device` setting chooses
    "OMP_NUM_THREADS": "1",  # for numpy in the roles; the models' actor sets its own
}
# Even with the dashboard and usage reports off, Ray's API server asks the cloud providers' metadata
# addresses where it runs. Nothing here needs that server, nor the autoscaler and the log
# forwarder, which only cost memory.
UNWANTED_SERVERS = ("start_api_server", "start_monitor", "start_log_monitor")


class Cluster:
    def __init__(self, namespace: str | None = None) -> None:
        """On an outside Ray, those who give one `namespace` see the same actors."""
        self.address = os.environ.get("RAY_ADDRESS")
        self._namespace = namespace
        self.shared_as: str | None = None  # once started: names that Ray and namespace
        self._reaper: subprocess.Popen[bytes] | None = None
        # Ray's processes die with the thread that started them, so this one lives until `stop`.
        self._thread = ThreadPoolExecutor(1, "ray")

    async def start(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._start)

    async def stop(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._stop)
        self._thread.shutdown()

    def _start(self) -> None:
        address = self.address
        os.environ.update(ALWAYS)  # Ray reads these when it is imported
        if not address:
            os.environ.update(EMBEDDED, RAY_AUTH_TOKEN=secrets.token_hex(32))
        import ray

        quiet = {"logging_level": logging.ERROR, "log_to_driver": False}
        if address:
            try:
                ray.init(address, namespace=self._namespace, **quiet)
            except (ConnectionError, RuntimeError, ValueError) as error:
                raise SetupNeeded(f"cannot join Ray at RAY_ADDRESS: {error}") from error
            if self._namespace:
                session = ray.get_runtime_context().get_session_name()
                self.shared_as = f"{session}/{self._namespace}"
            return
        from ray._private.node import Node

        folder = _new_temp_folder()
        with mock.patch.multiple(Node, **dict.fromkeys(UNWANTED_SERVERS, mock.DEFAULT)):
            ray.init(
                "local",
                num_cpus=0,  # otherwise Ray keeps idle workers ready
                num_gpus=0,
                include_dashboard=False,
                object_store_memory=OBJECT_STORE_BYTES,
                _temp_dir=folder,
                **quiet,
            )
        self._reaper = _start_reaper(folder)

    def _stop(self) -> None:
        import ray

        ray.shutdown()
        if self._reaper:
            self._reaper.communicate()


def _new_temp_folder() -> str:
    usual = tempfile.gettempdir()
    fits = os.name == "nt" or len(os.fsencode(usual)) <= LONGEST_TEMP_PATH
    return tempfile.mkdtemp(prefix="fd-", dir=usual if fits else "/tmp")


def _start_reaper(folder: str) -> "subprocess.Popen[bytes]":
    from ray._private.worker import global_worker

    [raylet] = global_worker.node.all_processes["raylet"]
    script = Path(__file__).with_name("reaper.py")
    return subprocess.Popen(
        [sys.executable, "-P", str(script), folder, str(raylet.process.pid)],
        stdin=subprocess.PIPE,
        start_new_session=True,
    )
