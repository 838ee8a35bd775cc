"""The actors as Ray has them. Their names say what they are, so any process can find them."""

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, cast

import ray
from msgspec.structs import replace
from ray.exceptions import ActorDiedError, AuthenticationError, RayError

from factdesk.agents.runtime.actor_config import SHARED, Report, is_shared
from factdesk.contracts.errors import TryLater
from factdesk.contracts.fleet import POOLS, Pool, Replica

ANSWER_SECONDS = 2
FAILED_SECONDS = 15  # one that could not be built holds its place so long, before another is tried
SILENT_SECONDS = 60  # one that should leave and has not answered for so long has lost its leases


@dataclass
class _Known:
    handle: Any
    seen: Replica  # of the shared actor, what holds for all its replicas
    heard_at: float
    asking: "asyncio.Task[None] | None" = None
    must_leave: bool = False
    has_died: bool = False
    pools: dict[Pool, Report] = field(default_factory=dict)  # the shared actor's last answer


class Replicas:
    def __init__(self, pools: tuple[Pool, ...] = POOLS) -> None:
        self._pools = pools
        self._known: dict[str, _Known] = {}
        self._listing: asyncio.Task[None] | None = None

    async def observe(self) -> list[Replica]:
        """Asks each how it is. However many ask, and however long, one question is out at most."""
        if self._listing is None or self._listing.done():
            self._listing = asyncio.create_task(self._list())
        if done := (await asyncio.wait([self._listing], timeout=ANSWER_SECONDS))[0]:
            done.pop().result()
        asked = []
        for known in self._known.values():
            if known.seen.state != "failed":
                if known.asking is None or known.asking.done():
                    known.asking = asyncio.create_task(_ask(known))
                asked.append((known, known.asking))
        if asked:
            await asyncio.wait([asking for _, asking in asked], timeout=ANSWER_SECONDS)
        for known, asking in asked:
            if not asking.done():
                _not_heard(known)
        held = [each for name in sorted(self._known) for each in _held_by(self._known[name])]
        return [replica for replica in held if replica.role in self._pools]

    def handle(self, name: str) -> Any:
        """None if it has gone."""
        return self._known[name].handle if name in self._known else None

    def drain(self, name: str) -> None:
        """It hears of it with each later question, so a restart does not make it forget."""
        if known := self._known.get(name):
            known.must_leave = True

    async def remove_the_drained(self) -> list[str]:
        gone = [name for name, known in self._known.items() if _can_go(known)]
        for name in gone:
            if known := self._known.pop(name, None):
                await asyncio.to_thread(ray.kill, known.handle)
        return gone

    def close(self) -> None:
        for task in (self._listing, *(known.asking for known in self._known.values())):
            if task:
                task.cancel()

    async def _list(self) -> None:
        try:
            listed = set(await asyncio.to_thread(ray.util.list_named_actors))
        except AuthenticationError as error:
            cause = "Ray no longer knows this gateway, as after a new head; restart the gateway"
            raise TryLater(cause, code="not_ready") from error
        for name in listed - self._known.keys():
            if name.count("-") == 2 and name.partition("-")[0] in (SHARED, *self._pools):
                with suppress(ValueError):  # it has just gone
                    self._know(name, await asyncio.to_thread(ray.get_actor, name))
        for name, known in list(self._known.items()):
            shown = known.seen.state == "failed" and _silence(known) < FAILED_SECONDS
            if known.has_died and name not in listed and not shown:
                del self._known[name]

    def _know(self, name: str, handle: Any) -> _Known:
        pool, release, _ = name.split("-")
        seen = Replica(
            name, "inference" if pool == SHARED else cast(Pool, pool), release, "starting"
        )
        return self._known.setdefault(name, _Known(handle, seen, time.monotonic()))


async def _ask(known: _Known) -> None:
    try:
        if is_shared(known.seen.name):
            known.pools = await known.handle.reports.remote()
            report = known.pools["inference"]
        else:
            report = await known.handle.report.remote(known.must_leave)
    except RayError as error:
        known.has_died = isinstance(error, ActorDiedError)
        if isinstance(error, ActorDiedError) and error.actor_init_failed:
            cause = str(error).strip().rpartition("\n")[2]
            known.seen = replace(known.seen, state="failed", error=cause)
            known.heard_at = time.monotonic()
        else:
            _not_heard(known)
        return
    state, busy, host, pid = report
    known.seen = replace(known.seen, state=state, busy=busy, host=host, pid=pid)
    known.heard_at, known.has_died = time.monotonic(), False
    known.must_leave |= state in ("draining", "left")  # another gateway may have told it


def _not_heard(known: _Known) -> None:
    if known.seen.host:  # otherwise it has never answered, and is still starting
        known.seen = replace(known.seen, state="silent", pid=None)


def _held_by(known: _Known) -> list[Replica]:
    seen = known.seen
    if not is_shared(seen.name):
        return [_as_it_stands(known)]
    if not known.pools or seen.state in ("silent", "failed"):
        return [replace(seen, role=pool) for pool in POOLS]
    return [
        replace(seen, role=pool, state=state, busy=busy)
        for pool, (state, busy, *_) in known.pools.items()
    ]


def _as_it_stands(known: _Known) -> Replica:
    told = known.must_leave and known.seen.state != "left"
    return replace(known.seen, state="draining") if told else known.seen


def _can_go(known: _Known) -> bool:
    return known.seen.state == "left" or (known.must_leave and _silence(known) > SILENT_SECONDS)


def _silence(known: _Known) -> float:
    return time.monotonic() - known.heard_at
