"""Makes actors. Those who only call them need `replicas` alone."""

import asyncio
import secrets

import ray

from factdesk.agents.runtime.actor_config import SHARED, ActorConfig
from factdesk.agents.runtime.actors import ModelActor, RoleActor, SharedActor
from factdesk.agents.runtime.replicas import Replicas
from factdesk.contracts.fleet import Pool

_ROLE, _MODELS, _SHARED = map(ray.remote, (RoleActor, ModelActor, SharedActor))


class Launcher(Replicas):
    async def start(self, pool: Pool, release: str, config: ActorConfig, *, detached: bool) -> None:
        options: dict[str, object] = {"lifetime": "detached"} if detached else {}
        if not config.beside_gateway:
            asked = config.settings.resources_of(pool)
            options |= {
                "num_cpus": asked.cpus,
                "num_gpus": asked.gpus,
                "memory": int(asked.memory_gb * 1024**3) or None,
                "resources": asked.custom,
                "scheduling_strategy": "SPREAD",
            }
        host, given = (_MODELS, (config,)) if pool == "inference" else (_ROLE, (pool, config))
        await self._launch(host, f"{pool}-{release}", options, *given)

    async def start_shared(self, release: str, config: ActorConfig) -> None:
        await self._launch(_SHARED, f"{SHARED}-{release}", {}, config)

    async def _launch(
        self, host: "ray.actor.ActorClass", kind: str, options: dict[str, object], *given: object
    ) -> None:
        name = f"{kind}-{secrets.token_hex(3)}"
        # Ray would keep a record of every call, which nobody reads and which only grows.
        usual = {"name": name, "num_cpus": 0, "max_restarts": -1, "enable_task_events": False}
        handle = await asyncio.to_thread(host.options(**usual | options).remote, *given)
        # Even if it was listed meanwhile: an actor that is not detached dies with this handle.
        self._know(name, handle).handle = handle
