"""A Ray of our own: two servers on loopback that contact nothing, and lie still when idle.

It reaches into Ray's private modules, which is one reason that Ray is pinned to a minor release.
"""

import logging
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from unittest import mock

import psutil

OBJECT_STORE_BYTES = 80 * 1024 * 1024
LONGEST_TEMP_PATH = 20  # Ray makes sockets beneath it, and their paths must stay short
SELDOM = "10000"  # milliseconds
RAYLET_SECONDS = 30
LOOK_SECONDS = 0.01

ENVIRONMENT = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # makes the node's address 127.0.0.1
    "RAY_AUTH_MODE": "token",  # whoever reaches Ray's ports could otherwise run code
    "RAY_worker_niceness": "0",
    "RAY_worker_maximum_startup_concurrency": "4",  # with no CPUs declared, it would be 1
    "RAY_memory_monitor_refresh_ms": "0",  # a laptop's other programs are no reason to kill actors
    "RAY_EXPERIMENTAL_NOSET_CUDA_VISIBLE_DEVICES": "1",  # the `device` setting chooses
    "OMP_NUM_THREADS": "1",  # for numpy in the roles; the models' actor sets its own
    # Figures for a dashboard, which is not there.
    "RAY_enable_metrics_collection": "0",
    "RAY_enable_open_telemetry": "0",
    "RAY_event_stats": "0",
    "RAY_emit_main_service_metrics": "0",
    "RAY_task_events_report_interval_ms": "0",
    "RAY_debug_dump_period_milliseconds": "0",
    "RAY_start_python_gc_manager_thread": "0",
    # Ray would size these pools by the machine's cores.
    "RAY_num_server_call_thread": "1",
    "RAY_gcs_server_rpc_server_thread_num": "1",
    "RAY_gcs_server_rpc_client_thread_num": "1",
    "RAY_object_manager_rpc_threads_num": "1",
    "RAY_num_grpc_internal_threads": "1",
    "RAY_worker_num_grpc_internal_threads": "1",
}
# Timers of up to ten a second, for other nodes, an autoscaler, spare workers and large objects.
ONE_NODE = dict.fromkeys(
    (
        "RAY_raylet_report_resources_period_milliseconds",
        "RAY_gcs_pull_resource_loads_period_milliseconds",
        "RAY_ray_syncer_message_refresh_interval_ms",
        "RAY_raylet_check_gc_period_milliseconds",
        "RAY_kill_idle_workers_interval_ms",
        "RAY_object_manager_timer_freq_ms",
        "RAY_local_fs_monitor_interval_ms",
        "RAY_report_worker_backlog_interval_ms",
        "RAY_io_context_event_loop_lag_collection_interval_ms",
        "RAY_io_context_monitor_probe_interval_ms",
    ),
    SELDOM,
)
# Even with the dashboard and usage reports off, Ray's API server asks the cloud providers' metadata
# addresses where it runs. Nothing here needs that server, nor the autoscaler and the log
# forwarder, which only cost memory.
UNWANTED_SERVERS = ("start_api_server", "start_monitor", "start_log_monitor")
AGENT_COMMANDS = ("--dashboard_agent_command", "--runtime_env_agent_command")
AGENT_PORTS = (
    *("--metrics-agent-port", "--metrics_export_port"),
    *("--dashboard_agent_listen_port", "--runtime_env_agent_port"),
)
NO_PORT = -1  # as Ray's own agents report it; given 0, the raylet would wait for them to choose


class EmbeddedRay:
    """Ray's processes die with the thread that started them, so that must live until `stop`."""

    def __init__(self) -> None:
        self.environment = ENVIRONMENT | ONE_NODE | {"RAY_AUTH_TOKEN": secrets.token_hex(32)}
        self._folder: str | None = None
        self._raylet: psutil.Process | None = None

    def start(self) -> None:
        import ray
        from ray._private.worker import global_worker

        self._folder = _new_temp_folder()
        with servers_only(self._folder):
            ray.init(
                "local",
                num_cpus=0,  # otherwise Ray keeps idle workers ready
                num_gpus=0,
                include_dashboard=False,
                object_store_memory=OBJECT_STORE_BYTES,
                _temp_dir=self._folder,
                logging_level=logging.ERROR,
                log_to_driver=False,
            )
        [raylet] = global_worker.node.all_processes["raylet"]
        self._raylet = psutil.Process(raylet.process.pid)

    def stop(self) -> None:
        """The actors are killed, or they would hold the database for another second."""
        if not self._folder:
            return
        import ray

        actors: list[psutil.Process] = []
        with suppress(psutil.NoSuchProcess):
            actors = self._raylet.children(recursive=True) if self._raylet else []
        ray.shutdown()
        for process in actors:
            with suppress(psutil.NoSuchProcess):  # also raised if its id now belongs to another
                process.kill()
        shutil.rmtree(self._folder, ignore_errors=True)


@contextmanager
def servers_only(folder: str) -> Iterator[None]:
    """A node that is started meanwhile runs a raylet, a head also the GCS, and no more."""
    from ray._private import services
    from ray._private.node import Node

    start_process, start_raylet = services.start_ray_process, Node.start_raylet
    script = Path(__file__).with_name("idle_agent.py")
    agent = subprocess.list2cmdline([sys.executable, "-I", "-S", str(script), folder])
    replaced = dict.fromkeys(AGENT_COMMANDS, agent) | dict.fromkeys(AGENT_PORTS, str(NO_PORT))

    def start_without_agents(command: list[str], kind: str, **options: Any) -> Any:
        if kind == "raylet":
            command = [part for part in command if part.partition("=")[0] not in replaced]
            command += [f"{name}={value}" for name, value in replaced.items()]
        return start_process(command, kind, **options)

    def start_and_await_raylet(node: Any, *given: Any, **options: Any) -> None:
        """Ray would look once after 0.1 s, and then sleep for a second."""
        start_raylet(node, *given, **options)
        [raylet], deadline = node.all_processes["raylet"], time.monotonic() + RAYLET_SECONDS
        while raylet.process.poll() is None and time.monotonic() < deadline:
            if node.node_id in (id_.hex() for id_ in node.get_gcs_client().get_all_node_info()):
                return
            time.sleep(LOOK_SECONDS)

    with (
        mock.patch.object(Node, "start_raylet", start_and_await_raylet),
        mock.patch.multiple(Node, **dict.fromkeys(UNWANTED_SERVERS, mock.DEFAULT)),
        mock.patch.object(services, "start_ray_process", start_without_agents),
    ):
        yield


def _new_temp_folder() -> str:
    usual = tempfile.gettempdir()
    fits = os.name == "nt" or len(os.fsencode(usual)) <= LONGEST_TEMP_PATH
    return tempfile.mkdtemp(prefix="fd-", dir=usual if fits else "/tmp")
