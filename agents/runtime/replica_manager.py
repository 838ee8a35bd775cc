"""A gateway's part in the fleet: it reports itself, and while it leads it keeps the replicas."""

import logging
import os
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import TYPE_CHECKING

from msgspec.structs import replace

from factdesk.agents.runtime.actor_config import ActorConfig, is_shared
from factdesk.agents.runtime.release import release_of
from factdesk.agents.runtime.worker import items_at_once
from factdesk.agents.settings.fleet import Resources
from factdesk.contracts.errors import TryLater
from factdesk.contracts.fleet import POOLS, Pool, Replica, changes, scaled
from factdesk.store.database import Database
from factdesk.store.fleet import gateways, pools, queues
from factdesk.store.fleet.gateways import Gateway
from factdesk.store.fleet.pools import Wanted
from factdesk.store.fleet.queues import Queue
from factdesk.store.values import new_id

if TYPE_CHECKING:
    from factdesk.agents.runtime.launcher import Launcher

log = logging.getLogger(__name__)

REPORT_SECONDS = 4


class ReplicaManager:
    """`cluster` names the Ray whose actors it shares with other gateways, if it does."""

    def __init__(
        self, db: Database, replicas: "Launcher", config: ActorConfig, cluster: str | None
    ) -> None:
        self._db, self._replicas, self._config = db, replicas, config
        self._settings, self._is_shared = config.settings, cluster is not None
        id_, now = new_id("gtw"), time.time()
        self._me = Gateway(
            id=id_,
            cluster=cluster or id_,
            release=release_of(config.settings, config.nats),
            release_since=now,
            version=version("factdesk"),
            host=socket.gethostname(),
            pid=os.getpid(),
            started_at=now,
        )
        self._reported_at: float | None = None
        self._unsure_until = 0.0
        self.is_leader = not self._is_shared
        self.is_settled = False  # nothing is starting, leaving or silent, as far as it has seen

    async def attend(self, bus_is_ready: bool) -> None:
        """One round. Each acts on what Ray and the database hold, so any gateway can take over."""
        seen = await self._replicas.observe()
        await self._report(seen, bus_is_ready)
        self.is_settled = all(replica.state == "ready" for replica in seen)
        self.is_leader = not self._is_shared or await self._leads()
        if self.is_leader:
            await self._reconcile(await self._wanted(seen), seen)

    async def retire(self) -> None:
        with suppress(TryLater):  # its silence will say the same
            async with self._db.write() as connection:
                await gateways.leave(connection, self._me.id)

    async def _leads(self) -> bool:
        async with self._db.read() as connection:
            living = await gateways.living(connection)
        leads = any(leader.id == self._me.id for leader in gateways.leaders(living))
        return leads and time.monotonic() > self._unsure_until

    async def _report(self, seen: Sequence[Replica], bus_is_ready: bool) -> None:
        me, last = replace(self._me, replicas=tuple(seen), bus=bus_is_ready), self._reported_at
        if last is not None and me == self._me and time.monotonic() - last < REPORT_SECONDS:
            return
        async with self._db.write(quietly=True) as connection:
            if last is None:
                await gateways.forget_the_gone(connection)
                since = await gateways.release_since(connection, me.cluster, me.release)
                me = replace(me, release_since=since or me.release_since)
            await gateways.report(connection, me)
        self._me, self._reported_at = me, time.monotonic()
        if last is not None and self._reported_at - last > gateways.SILENT_SECONDS - REPORT_SECONDS:
            # After the database has been away, the first one back sees all the others as gone.
            self._unsure_until = self._reported_at + 2 * REPORT_SECONDS

    async def _wanted(self, seen: Sequence[Replica]) -> dict[Pool, int]:
        settings = self._settings
        async with self._db.read() as connection:
            stored = await pools.wanted(connection)
            waiting = await queues.by_role(connection) if settings.autoscale else {}
        wanted = {p: settings.replicas_of(p, stored.get(p, Wanted()).replicas) for p in POOLS}
        for pool, bounds in settings.autoscale.items():
            calls = sum(r.busy for r in seen if r.role == pool == "inference")
            queue = waiting.get(pool, Queue(working=calls))
            count = scaled(
                wanted[pool],
                queue.queued + queue.working,
                items_at_once(settings, pool),
                bounds.min,
                bounds.max,
                time.time() - stored.get(pool, Wanted()).changed_at,
            )
            if count != wanted[pool]:
                log.info("scaling %s from %d to %d", pool, wanted[pool], count)
                wanted[pool] = count
                async with self._db.write() as connection:
                    await pools.want(connection, pool, count)
        return wanted

    async def _reconcile(self, wanted: dict[Pool, int], seen: Sequence[Replica]) -> None:
        release = self._me.release
        scarce = [pool for pool in POOLS if self._settings.resources_of(pool) != Resources()]
        if self._config.beside_gateway:  # the shared actor is one replica of each, and stays
            wanted = {pool: count - 1 for pool, count in wanted.items()}
            seen = [replica for replica in seen if not is_shared(replica.name)]
        step = changes(wanted, release, seen, scarce)
        self.is_settled &= not (step.start or step.drain)
        for pool in sorted(step.start, key=lambda pool: pool != "inference"):  # the slowest first
            await self._replicas.start(pool, release, self._config, detached=self._is_shared)
        for name in step.drain:
            log.info("draining %s", name)
            self._replicas.drain(name)
        for name in await self._replicas.remove_the_drained():
            log.info("%s has left", name)
