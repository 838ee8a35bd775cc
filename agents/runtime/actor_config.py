"""What an actor is given, and what it answers when asked how it is."""

import os
import socket
from dataclasses import dataclass

from factdesk.agents.runtime import logs
from factdesk.agents.runtime.release import build
from factdesk.agents.settings import Settings
from factdesk.bus.access import Access
from factdesk.contracts.errors import SetupNeeded
from factdesk.contracts.fleet import ReplicaState

MODELS = "models"  # what the logs and the status route call the inference replicas
SHARED = "roles"  # the one actor that, on the embedded Ray, holds the first replica of every pool

# State, items in hand, host and process id. A later version's gateway drains this version's
# actors through `report`, so neither it nor this may change.
Report = tuple[ReplicaState, int, str, int]


@dataclass(frozen=True)
class ActorConfig:
    """All that an actor is given. It reads no settings, and no data, from its node."""

    settings: Settings
    nats: Access
    build: str
    beside_gateway: bool  # on the embedded Ray, which alone can log to the data folder

    def take_up(self, name: str) -> None:
        if self.build != build():
            raise SetupNeeded(
                f"{socket.gethostname()} has factdesk {build()}, and the gateway {self.build}"
            )
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        if self.beside_gateway:
            logs.log_to_file(self.settings.home, name)
        else:
            logs.log_to_stderr()
        if self.settings.log_format == "json":
            logs.log_as_json(name)


def report_of(state: ReplicaState, busy: int) -> Report:
    return state, busy, socket.gethostname(), os.getpid()


def is_shared(actor_name: str) -> bool:
    return actor_name.startswith(f"{SHARED}-")
