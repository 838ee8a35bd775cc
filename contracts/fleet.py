"""The replicas that do the work, and the rules for how many there are."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Literal

from factdesk.contracts.roles import ROLES
from factdesk.contracts.states import Role
from factdesk.contracts.values import Value

Pool = Literal[Role, "inference"]
# `starting`: not yet able to work. `silent`: it does not answer. `left`: drained, and soon gone.
ReplicaState = Literal["starting", "ready", "silent", "draining", "left", "failed"]

POOLS: tuple[Pool, ...] = (*ROLES, "inference")
MAX_REPLICAS = 64
SHRINK_SECONDS = 60


class Replica(Value, frozen=True):
    name: str
    role: Pool
    release: str  # a digest of the version and the settings that it was started with
    state: ReplicaState
    busy: int = 0  # items or calls in hand
    host: str | None = None
    pid: int | None = None
    error: str | None = None


class Changes(Value, frozen=True):
    start: tuple[Pool, ...]
    drain: tuple[str, ...]


def changes(
    wanted: Mapping[Pool, int],
    release: str,
    replicas: Sequence[Replica],
    scarce: Collection[Pool] = (),
) -> Changes:
    """The next step towards the wanted counts of this release.

    An old replica leaves when a new one is ready in its place, so a release that cannot start
    stops nothing. In a `scarce` pool one leaves ahead, since it may hold the only GPU.
    """
    in_use = {r.release for r in replicas if r.role != "inference" and r.state != "left"}
    start: list[Pool] = []
    drain: list[Replica] = []
    for pool, count in wanted.items():
        staying = [r for r in replicas if r.role == pool and r.state not in ("draining", "left")]
        staying.sort(key=lambda r: (r.state != "ready", -r.busy, r.name))
        new = [r for r in staying if r.release == release]
        old = [r for r in staying if r.release != release]
        start += [pool] * (count - len(new))
        covered = sum(r.state == "ready" for r in new) + (pool in scarce)
        spare = old[max(count - covered, 0) :]
        if pool == "inference" and pool not in scarce:  # old roles may need the old models
            spare = [r for r in spare if r.release not in in_use]
        drain += new[count:] + spare
    return Changes(tuple(start), tuple(r.name for r in drain))


def scaled(count: int, load: int, at_once: int, least: int, most: int, unchanged: float) -> int:
    """Grows at once to fit the load; shrinks by one when `unchanged` for some seconds."""
    needed = math.ceil(load / at_once)
    if needed < count:
        needed = count - (unchanged >= SHRINK_SECONDS)
    return min(max(needed, least), most)
