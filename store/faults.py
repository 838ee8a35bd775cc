"""What a database's own errors mean to a caller. Any other is a fault in this program."""

import sqlite3

from sqlalchemy.exc import DBAPIError, SQLAlchemyError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from factdesk.contracts.errors import BadInput, FactdeskError, TryLater
from factdesk.contracts.values import one_line


class Unavailable(TryLater):
    """The transaction was undone, unless the connection broke at the very moment of its commit."""

    code = "database_unavailable"


class DiskFull(Unavailable):
    code = "disk_full"


_FULL = "the database's disk is full, so this change was not saved; free some space and try again"
_REFUSED = (
    "the database's disk refused a write, so this change was not saved; "
    "it may be full, or past a quota or a limit on the size of files"
)
_SQLITE_UNWRITTEN = (sqlite3.SQLITE_IOERR_WRITE, sqlite3.SQLITE_IOERR_SHMSIZE)
_SQLITE_UNUSABLE = (
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN),
    *(sqlite3.SQLITE_READONLY, sqlite3.SQLITE_NOMEM, sqlite3.SQLITE_PROTOCOL),
)
# SQLSTATE classes and codes: connection, resources, shutdown, the server's files, a standby, a
# transaction left idle, and a lock that never came.
_UNUSABLE = ("08", "53", "57", "58", "25006", "25P03", "55P03")
# A deadlock; or a row that another writer made or removed while this one looked.
_RACED = ("40", "23505", "23503")
_UNFIT = ("22000", "22001", "22003", "22021", "54000")  # a value that no column can hold


def explained(error: SQLAlchemyError | sqlite3.Error) -> FactdeskError | None:
    if isinstance(error, PoolTimeout):
        return Unavailable("the database is too busy: no connection came free")
    cause = error.orig if isinstance(error, DBAPIError) else error
    if isinstance(cause, sqlite3.Error):
        return _of_sqlite(cause)
    if not isinstance(error, DBAPIError):
        return None
    state = getattr(cause, "sqlstate", None) or ""
    if state == "53100":
        return DiskFull(_FULL)
    if error.connection_invalidated or state.startswith(_UNUSABLE):
        return unavailable(cause)
    if state.startswith(_RACED):
        return TryLater("another change was made at the same time; try again", code="raced")
    if state.startswith(_UNFIT):
        return BadInput("a number or a text is too large for the database", code="too_large")
    return None


def unavailable(cause: BaseException | None) -> Unavailable:
    reason = one_line(str(cause)) or type(cause).__name__
    return Unavailable(f"the database cannot be used: {reason}")


def _of_sqlite(cause: sqlite3.Error) -> FactdeskError | None:
    code = getattr(cause, "sqlite_errorcode", 0)
    if code == sqlite3.SQLITE_FULL:
        return DiskFull(_FULL)
    if code in _SQLITE_UNWRITTEN:
        return DiskFull(_REFUSED)
    return unavailable(cause) if code & 0xFF in _SQLITE_UNUSABLE else None
