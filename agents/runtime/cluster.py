"""Starts a Ray of our own, or joins the one that RAY_ADDRESS names."""

import asyncio
import logging
import os
from concurrent.futures import ThreadPoolExecutor

from factdesk.agents.runtime.embedded_ray import EmbeddedRay
from factdesk.contracts.errors import SetupNeeded

ALWAYS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "http://127.0.0.1:9",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_DISABLE_FAILURE_SIGNAL_HANDLER": "1",  # SIGTERM is an orderly stop, not a crash
    "HF_HUB_DISABLE_TELEMETRY": "1",
}


class Cluster:
    def __init__(self, namespace: str | None = None) -> None:
        """On an outside Ray, those who give one `namespace` see the same actors."""
        self.address = os.environ.get("RAY_ADDRESS")
        self._namespace = namespace
        self.shared_as: str | None = None  # once started: names that Ray and namespace
        self._embedded = None if self.address else EmbeddedRay()
        self._thread = ThreadPoolExecutor(1, "ray")  # the embedded Ray lives as long as it does

    def import_ray(self) -> None:
        """Ray reads its settings when it is imported, so nothing may import it before this."""
        os.environ.update(ALWAYS | (self._embedded.environment if self._embedded else {}))
        import ray  # noqa: F401

    async def start(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._start)

    async def stop(self) -> None:
        await asyncio.get_running_loop().run_in_executor(self._thread, self._stop)
        self._thread.shutdown()

    def _start(self) -> None:
        self.import_ray()
        if self._embedded:
            self._embedded.start()
            return
        import ray

        try:
            ray.init(
                self.address,
                namespace=self._namespace,
                logging_level=logging.ERROR,
                log_to_driver=False,
            )
        except (ConnectionError, RuntimeError, ValueError) as error:
            raise SetupNeeded(f"cannot join Ray at RAY_ADDRESS: {error}") from error
        if self._namespace:
            self.shared_as = f"{ray.get_runtime_context().get_session_name()}/{self._namespace}"

    def _stop(self) -> None:
        if self._embedded:
            self._embedded.stop()
        else:
            import ray

            ray.shutdown()
