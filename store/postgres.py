"""Connections to PostgreSQL, on which values behave as they do on SQLite."""

import re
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
STATEMENT_SECONDS = 300  # after which a server that has vanished without a word is given up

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
    kept: int | None  # the connections of each kind that a process keeps open

    @classmethod
    def of(cls, url: str) -> Self:
        parts = urlsplit(url)
        query = dict(parse_qsl(parts.query))
        connect = float(query.pop("connect_timeout", 0)) or CONNECT_SECONDS
        statement = float(query.pop("command_timeout", 0)) or STATEMENT_SECONDS
        kept = query.pop("pool_size", None)
        if kept is not None and int(kept) < 1:
            raise ValueError("pool_size must be at least 1")
        query.setdefault("application_name", "factdesk")
        dsn = f"postgresql://{parts.netloc}{parts.path}?{urlencode(query, quote_via=quote)}"
        return cls(dsn, connect, statement, None if kept is None else int(kept))

    async def connect(self) -> Any:
        try:
            connection = await asyncpg.connect(
                self.dsn, timeout=self.connect_seconds, command_timeout=self.statement_seconds
            )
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


def engine(address: Address, isolation: str, *, kept: int, most: int) -> AsyncEngine:
    kept = address.kept or kept
    made = create_async_engine(
        "postgresql+asyncpg://",
        async_creator=address.connect,
        isolation_level=isolation,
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
