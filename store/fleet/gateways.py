"""The gateways that are running, and which of them looks after the actors."""

import time
from collections.abc import Iterable

import msgspec
from msgspec.structs import asdict
from sqlalchemy import delete, func, select, update
from sqlalchemy.ext.asyncio import AsyncConnection

from factdesk.contracts.fleet import Replica
from factdesk.contracts.values import Value, text_digest
from factdesk.store.fleet.tables import gateways
from factdesk.store.tables import tokens
from factdesk.store.upserts import upsert
from factdesk.store.values import to_json

SILENT_SECONDS = 15  # a gateway that has not reported for this long is taken to be gone
FORGOTTEN_SECONDS = 3600

_REPLICAS = msgspec.json.Decoder(tuple[Replica, ...])


class Gateway(Value, frozen=True):
    id: str
    cluster: str
    release: str
    release_since: float  # since when its release has had a gateway
    version: str
    host: str
    pid: int
    started_at: float
    bus: bool = False
    replicas: tuple[Replica, ...] = ()


async def report(connection: AsyncConnection, gateway: Gateway) -> None:
    values = asdict(gateway) | {"replicas": to_json(gateway.replicas), "seen_at": time.time()}
    added = upsert(connection, gateways).values(values)
    await connection.execute(added.on_conflict_do_update(index_elements=["id"], set_=values))


async def leave(connection: AsyncConnection, gateway_id: str) -> None:
    """Marks a gateway as gone. Its row stays for a while, so that its release keeps its place."""
    gone = update(gateways).values(seen_at=time.time() - SILENT_SECONDS, replicas="[]")
    await connection.execute(gone.where(gateways.c.id == gateway_id))


async def release_since(connection: AsyncConnection, cluster: str, release: str) -> float | None:
    first = select(func.min(gateways.c.release_since))
    since: float | None = await connection.scalar(first.filter_by(cluster=cluster, release=release))
    return since


async def forget_the_gone(connection: AsyncConnection) -> None:
    long_ago = time.time() - FORGOTTEN_SECONDS
    await connection.execute(delete(gateways).where(gateways.c.seen_at < long_ago))


async def void_token(connection: AsyncConnection, token: str) -> None:
    """Voids one gateway's local token, and not those of the others."""
    await connection.execute(delete(tokens).filter_by(digest=text_digest(token), purpose="local"))


async def living(connection: AsyncConnection) -> list[Gateway]:
    rows = await connection.execute(
        select(*(gateways.c[name] for name in Gateway.__struct_fields__))
        .where(gateways.c.seen_at > time.time() - SILENT_SECONDS)
        .order_by(gateways.c.started_at, gateways.c.id)
    )
    return [
        Gateway(**{**row, "replicas": _REPLICAS.decode(row["replicas"])}) for row in rows.mappings()
    ]


def leaders(among: Iterable[Gateway]) -> list[Gateway]:
    """Returns each cluster's leader: the longest-serving gateway of the release that came last.

    Every gateway works this out alike from the same rows, and an old one that restarts in the
    middle of an upgrade keeps its release's place, so the lead does not go back and forth.
    """
    ranked = sorted(among, key=lambda g: (g.release_since, -g.started_at, g.id))
    return list({gateway.cluster: gateway for gateway in ranked}.values())
