"""What an operator sees and does. All of it is in the database, so any process can answer."""

from collections.abc import Mapping
from contextlib import suppress

from factdesk.contracts.errors import BadInput, NotFound, WrongState
from factdesk.contracts.fleet import MAX_REPLICAS, POOLS, Pool, Replica
from factdesk.contracts.people import User
from factdesk.contracts.values import Value
from factdesk.gateway.services.access import require_admin
from factdesk.gateway.services.desk import Desk
from factdesk.store import records
from factdesk.store.fleet import dead_letters, gateways, pools, queues
from factdesk.store.fleet.dead_letters import DeadLetter
from factdesk.store.fleet.pools import Wanted
from factdesk.store.fleet.queues import Queue
from factdesk.store.values import iso_time

RETRIED_AT_ONCE = 500


class Autoscale(Value, frozen=True):
    min: int
    max: int


class PoolStatus(Value, frozen=True):
    role: Pool
    wanted: int
    ready: int
    queued: int
    working: int
    oldest_seconds: float | None  # the age of the oldest queued item
    dead_letters: int  # those that can be retried
    autoscale: Autoscale | None
    replicas: list[Replica]


class GatewayStatus(Value, frozen=True):
    id: str
    host: str
    pid: int
    version: str
    release: str
    leader: bool  # it starts and drains the replicas
    bus: bool
    started_at: str


class FleetStatus(Value, frozen=True):
    bus: bool  # some gateway reaches NATS
    runs_queued: int
    runs_running: int
    dead_letters: int
    roles: list[PoolStatus]
    gateways: list[GatewayStatus]


class Retried(Value, frozen=True):
    """A run goes on as a new run. A story review goes on as itself, and has only `review_id`."""

    record_id: str | None = None
    run_id: str | None = None
    failed_run_id: str | None = None
    kept_steps: int = 0
    review_id: str | None = None


class Fleet:
    def __init__(self, desk: Desk) -> None:
        self._db, self._settings = desk.db, desk.settings

    async def status(self, admin: User) -> FleetStatus:
        require_admin(admin)
        async with self._db.read() as connection:
            living = await gateways.living(connection)
            wanted = await pools.wanted(connection)
            waiting = await queues.by_role(connection)
            live = await queues.live_runs(connection)
            dead = await dead_letters.retryable_by_role(connection)
        leaders = gateways.leaders(living)

        def of_pool(pool: Pool) -> PoolStatus:
            replicas = [r for leader in leaders for r in leader.replicas if r.role == pool]
            calls = sum(r.busy for r in replicas) if pool == "inference" else 0
            queue = waiting.get(pool, Queue(working=calls))
            bounds = self._settings.autoscale.get(pool)
            return PoolStatus(
                role=pool,
                wanted=self._settings.replicas_of(pool, wanted.get(pool, Wanted()).replicas),
                ready=sum(r.state == "ready" for r in replicas),
                **queue._asdict(),
                dead_letters=dead.get(pool, 0),
                autoscale=Autoscale(bounds.min, bounds.max) if bounds else None,
                replicas=replicas,
            )

        return FleetStatus(
            bus=any(gateway.bus for gateway in living),
            runs_queued=live["queued"],
            runs_running=live["running"],
            dead_letters=sum(dead.values()),
            roles=[of_pool(pool) for pool in POOLS],
            gateways=[
                GatewayStatus(
                    g.id,
                    g.host,
                    g.pid,
                    g.version,
                    g.release,
                    g in leaders,
                    g.bus,
                    iso_time(g.started_at),
                )
                for g in living
            ],
        )

    async def scale(self, admin: User, counts: Mapping[str, int]) -> FleetStatus:
        """Notes what is wanted, all or nothing. The leading gateway brings it about."""
        require_admin(admin)
        if unknown := [name for name in counts if name not in POOLS]:
            raise BadInput(
                f"there is no role {unknown[0][:40]!r}; choose from {', '.join(POOLS)}",
                code="unknown_role",
            )
        async with self._db.write() as connection:
            for pool in (pool for pool in POOLS if pool in counts):
                bounds = self._settings.autoscale.get(pool)
                least, most = (bounds.min, bounds.max) if bounds else (1, MAX_REPLICAS)
                if not least <= counts[pool] <= most:
                    why = ", by the autoscale setting" if bounds else ""
                    raise BadInput(f"{pool} must have {least} to {most} replicas{why}")
                await pools.want(connection, pool, counts[pool])
        return await self.status(admin)

    async def dead_letters(
        self, admin: User, limit: int, cursor: str | None = None, *, retryable: bool = False
    ) -> tuple[list[DeadLetter], str | None]:
        require_admin(admin)
        async with self._db.read() as connection:
            found = await dead_letters.page(connection, limit + 1, cursor, retryable=retryable)
        return found[:limit], found[limit - 1].id if found[limit:] else None

    async def retry(self, admin: User, id_: str) -> Retried:
        """`id_` names a dead letter, its run, record or review. No quota is asked a second time."""
        require_admin(admin)
        async with self._db.write() as connection:
            letter = await dead_letters.find(connection, id_)
            if letter.record_id:
                await records.visible(connection, admin, letter.record_id, lock=True)
                letter = await dead_letters.find(connection, letter.id)  # as it is under the lock
            if letter.obstacle:
                raise WrongState(
                    f"{letter.id} cannot be retried: {letter.obstacle}", code="not_retryable"
                )
            if letter.run_id is None:
                await dead_letters.resume_review(connection, letter)
                return Retried(review_id=letter.subject)
            run_id, kept = await dead_letters.resume_run(connection, letter.run_id)
        return Retried(letter.record_id, run_id, letter.run_id, kept)

    async def retry_all(self, admin: User) -> list[Retried]:
        letters, _ = await self.dead_letters(admin, RETRIED_AT_ONCE, retryable=True)
        retried = []
        for id_ in dict.fromkeys(letter.run_id or letter.id for letter in reversed(letters)):
            with suppress(WrongState, NotFound):  # somebody else got to it first
                retried.append(await self.retry(admin, id_))
        return retried
