"""Connections to PostgreSQL, on which values behave as they do on SQLite."""

import re
import socket
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import asyncpg
from sqlalchemy import event
from sqlalchemy.engine import ExceptionContext
from sqlalchemy.exc import DisconnectionError
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

from factdesk.contracts.errors import SetupNeeded
from factdesk.store.faults import unavailable

CONNECT_SECONDS = 10
STATEMENT_SECONDS = 300
SILENCE_MILLISECONDS = 30_000  # after which each end gives up the other, if no packet has come
PROBES = 4  # of an idle connection, within that time

# Text there cannot hold NUL, and a snapshot must keep its digest. These are noncharacters.
_ESCAPE, _NUL = "\ufdd0", "\ufdd1"
_ESCAPED = re.compile(f"{_ESCAPE}([{_ESCAPE}{_NUL}])")
_MISTAKES = (
    asyncpg.InvalidAuthorizationSpecificationError,
    asyncpg.InvalidCatalogNameError,
    asyncpg.InsufficientPrivilegeError,
    asyncpg.UndefinedObjectError,
    asyncpg.ClientConfigurationError,
    ValueError,
)
_BROKEN = (OSError, asyncpg.InternalClientError, asyncpg.PostgresConnectionError)


@dataclass(frozen=True, repr=False)
class Address:
    """A URL as `psql` takes it, with the parameters that are ours to heed taken out."""

    dsn: str
    connect_seconds: float
    statement_seconds: float
    silence_milliseconds: int
    kept: int | None  # the connections of each kind that a process keeps open

    @classmethod
    def of(cls, url: str) -> Self:
        parts = urlsplit(url)
        query = dict(parse_qsl(parts.query))
        connect = float(query.pop("connect_timeout", 0)) or CONNECT_SECONDS
        statement = float(query.pop("command_timeout", 0)) or STATEMENT_SECONDS
        silence = int(query.pop("tcp_user_timeout", 0)) or SILENCE_MILLISECONDS
        if not 0 < silence <= 86_400_000:
            raise ValueError("tcp_user_timeout must be in milliseconds, and at most a day")
        kept = query.pop("pool_size", None)
        if kept is not None and int(kept) < 1:
            raise ValueError("pool_size must be at least 1")
        query.setdefault("application_name", "factdesk")
        dsn = f"postgresql://{parts.netloc}{parts.path}?{urlencode(query, quote_via=quote)}"
        return cls(dsn, connect, statement, silence, None if kept is None else int(kept))

    async def connect(self) -> Any:
        try:
            connection = await asyncpg.connect(
                self.dsn, timeout=self.connect_seconds, command_timeout=self.statement_seconds
            )
            await _watch_for_silence(connection, self.silence_milliseconds)
            for name in ("text", "varchar"):
                await connection.set_type_codec(
                    name, schema="pg_catalog", encoder=encode, decoder=decode, format="binary"
                )
            # So that a sum is a number, and not a Decimal.
            await connection.set_type_codec(
                "numeric", schema="pg_catalog", encoder=str, decoder=_number
            )
        except _MISTAKES as error:
            raise SetupNeeded(f"cannot use FACTDESK_DATABASE_URL: {error}") from error
        except (*_BROKEN, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
            raise unavailable(error) from error
        return connection


async def _watch_for_silence(connection: Any, milliseconds: int) -> None:
    """A machine that dies, or a cut network, closes no socket. Only the kernels can tell that from
    a slow statement, so both are asked to: ours frees the caller, and the server's frees its locks.
    """
    pause = max(milliseconds // 1000 // (PROBES + 1), 1)
    ours = connection._transport.get_extra_info("socket")  # the driver has no option for these
    if ours.family in (socket.AF_INET, socket.AF_INET6):
        ours.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in (
            ("TCP_KEEPIDLE", pause),
            ("TCP_KEEPALIVE", pause),  # what macOS calls it
            ("TCP_KEEPINTVL", pause),
            ("TCP_KEEPCNT", PROBES),
            ("TCP_USER_TIMEOUT", milliseconds),
        ):
            if hasattr(socket, name):
                ours.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)
    await connection.execute(
        f"SET tcp_keepalives_idle = {pause}; SET tcp_keepalives_interval = {pause}; "
        f"SET tcp_keepalives_count = {PROBES}; SET tcp_user_timeout = {milliseconds}"
    )


def engine(address: Address, isolation: str, *, kept: int, most: int) -> AsyncEngine:
    kept = address.kept or kept
    made = create_async_engine(
        "postgresql+asyncpg://",
        async_creator=address.connect,
        isolation_level=isolation,
        hide_parameters=True,  # an error reaches the log, and a value may be a key
        pool_size=kept,
        max_overflow=max(most - kept, 0),
        pool_timeout=120,
    )
    event.listen(made.sync_engine, "checkout", _refuse_closed)
    event.listen(made.sync_engine, "handle_error", _notice_breakage)
    return made


def _refuse_closed(connection: Any, _record: object, _proxy: object) -> None:
    """The driver sees a restart close its socket, so no ping is needed to replace it."""
    if connection.driver_connection.is_closed():
        raise DisconnectionError


def _notice_breakage(context: ExceptionContext) -> Exception | None:
    """The driver lets a socket's errors through as they are."""
    if isinstance(context.original_exception, _BROKEN):
        context.is_disconnect = True
        return unavailable(context.original_exception)
    return None


def encode(text: str) -> bytes:
    return text.replace(_ESCAPE, _ESCAPE * 2).replace("\0", _ESCAPE + _NUL).encode()


def decode(stored: bytes) -> str:
    text = stored.decode()
    if _ESCAPE not in text:
        return text
    return _ESCAPED.sub(lambda found: "\0" if found[1] == _NUL else _ESCAPE, text)


def _number(text: str) -> int | float:
    return int(text) if text.lstrip("-").isdigit() else float(text)
